"""ARFF's tokens, and the declarations above @data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from ..errors import NnetError
from ..limits import check_size
from .messages import fault, quoted
from .source import text_lines

VALUE = re.compile(r"""[^\x00-\x20,%{}'"]++|'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""")
TOKEN = re.compile(rf"""{VALUE.pattern}|%.*|[{{}}'"]""")
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}(?<![dD][89a-fA-F]..)|[0-3]?[0-7]{1,2}|.)")
CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
DECLARATION = re.compile(r"^[ \t]*+@(?:relation|attribute|data)(?![^\s'\"%])", re.I | re.M)
TYPE = re.compile(r"(numeric|real|integer|string|date)(?:[ \[(].*)?", re.I)
ORDERS = {"dmy": "dmy", "mdy": "mdy", "ymd": "yymd"}
BRACES = ("{", "}")


class LineError(Exception):
    """A fault in one line. Whoever catches it knows the file and the line's number."""

    def __init__(self, problem: str, column: str | None = None) -> None:
        self.problem, self.column = problem, column

    def at(self, source: str, line: int) -> NnetError:
        return fault(source, self.problem, line, self.column)


@dataclass(frozen=True)
class Declaration:
    """`kind` is numeric, nominal, string or date. A date's format may state its `order`."""

    name: str
    kind: str
    categories: tuple[str, ...] = ()
    order: str | None = None


@dataclass(frozen=True)
class Header:
    """The rows begin at `data_offset` in the text, which is line number `data_line`."""

    declarations: tuple[Declaration, ...]
    data_offset: int
    data_line: int


def is_arff(text: str) -> bool:
    return "@" in text and DECLARATION.search(text) is not None


def tokenise(line: str) -> list[str]:
    """Values, still in their quotes, and braces. Commas, blanks and a comment fall away."""
    tokens = []
    for match in TOKEN.finditer(line):
        token = match[0]
        if token in ("'", '"'):
            raise LineError(f"a quote is never closed: {quoted(line[match.start() :])}")
        if token[0] != "%":
            tokens.append(token)
    return tokens


def unquote(token: str) -> str:
    return ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else CONTROLS.get(code, code)


def read_header(source: str, text: str) -> Header:
    declarations: list[Declaration] = []
    offset = 0
    for number, line in enumerate(text_lines(text), 1):
        offset += len(line) + 1
        try:
            if line.lstrip()[:9].lower() == "@relation" or not (tokens := tokenise(line)):
                continue
            keyword = tokens[0].lower()
            if keyword == "@attribute":
                declarations.append(_declaration(tokens[1:]))
                check_size(source, 0, len(declarations))
            elif keyword != "@data":
                raise LineError(f"expected @attribute or @data, found {quoted(line.strip())}")
            elif not declarations:
                raise LineError("no @attribute comes before @data")
            elif len(tokens) > 1:
                raise LineError(f"{quoted(tokens[1])} follows @data; start the rows on a new line")
            else:
                return Header(tuple(declarations), offset, number + 1)
        except LineError as error:
            raise error.at(source, number) from None
    raise fault(source, "the file ends before its @data line")


def _declaration(tokens: list[str]) -> Declaration:
    if len(tokens) < 2 or tokens[0] in BRACES:
        raise LineError("@attribute needs a name and a type")
    name, written = unquote(tokens[0]), " ".join(tokens[1:])
    if tokens[1] == "{":
        return Declaration(name, "nominal", _categories(name, tokens[2:]))
    if tokens[1].lower() == "relational":
        raise LineError("relational attributes are not supported; flatten the table", name)
    if not (match := TYPE.fullmatch(written)):
        raise LineError(
            f"the type {quoted(written)} is not numeric, string, date or a list in braces "
            "(a name with spaces needs quotes)",
            name,
        )
    kind = match[1].lower()
    if kind == "date":
        order = "".join(dict.fromkeys(re.findall("[yMd]", written[len(kind) :]))).lower()
        return Declaration(name, kind, order=ORDERS.get(order))
    return Declaration(name, kind if kind == "string" else "numeric")


def _categories(name: str, tokens: list[str]) -> tuple[str, ...]:
    """What follows the list, such as the attribute's weight, changes nothing."""
    values = list(takewhile("}".__ne__, tokens))
    if "{" in values or values == tokens:
        raise LineError("the list of values must end with one }", name)
    categories = tuple(map(unquote, values))
    if not categories:
        raise LineError("the list of values is empty", name)
    [(commonest, count)] = Counter(categories).most_common(1)
    if count > 1:
        raise LineError(
            f"{quoted(commonest)} is declared twice (a value with spaces needs quotes)", name
        )
    return categories
