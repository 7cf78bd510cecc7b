"""The default engine. It needs no TeX, and a font of the system only for other scripts."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import typst

from ...core.errors import NnetError
from .. import fonts
from ..latex import TEMPLATES
from . import pandoc
from .pages import MARGIN, TEXT_HEIGHT, Position, with_a_fair_last_page
from .programs import one_line

LARGEST_GAP = TEXT_HEIGHT / 6


@dataclass(frozen=True)
class Float:
    """A figure or table that may move: where the text before it ends, and where it is."""

    kind: str
    anchor: Position
    top: Position


def typeset(source: Path) -> bytes:
    text, folder = source.read_text(encoding="utf-8"), source.parent
    converted = source.with_suffix(".typ")
    page = f"--template={TEMPLATES / 'page.typ'}"
    converted.write_text(pandoc.convert(text, source.name, folder, "typst", page), encoding="utf-8")
    fallbacks = sorted(set(filter(None, map(fonts.system_font, set(text)))))
    folders = [fonts.FOLDER, *sorted({font.path.parent for font in fallbacks})]
    found = typst.Fonts(include_system_fonts=False, font_paths=list(folders))

    def inputs(stretch: float, floated: list[int]) -> dict[str, str]:
        families = [font.family for font in fallbacks]
        return {"layout": json.dumps({"stretch": stretch, "floated": floated, "fonts": families})}

    def lay_out(stretch: float) -> tuple[dict[str, str], Position]:
        floated: list[int] = []
        while True:
            layout = inputs(stretch, floated)
            answer = typst.query(
                converted, "<positions>", "value", True, font_paths=found, sys_inputs=layout
            )
            floats, end = json.loads(answer)
            placed = [
                Float(kind, Position(*anchor), Position(*top)) for kind, anchor, top in floats
            ]
            if (number := next_to_float(placed, floated, stretch)) is None:
                return layout, Position(*end)
            floated.append(number)

    with _blaming(source):
        layout = with_a_fair_last_page(lay_out)
        return typst.compile(converted, font_paths=found, sys_inputs=layout)


def next_to_float(floats: Sequence[Float], floated: Sequence[int], stretch: float) -> int | None:
    """The first that leaves a gap by moving to the next page, or overtakes one of its kind.

    Typst's own floats never stay where they are written, so only these become floats.
    """
    for number, one in enumerate(floats):
        gap = MARGIN + TEXT_HEIGHT + stretch - one.anchor.y
        pages_on = one.top.page - one.anchor.page  # It may pass a page that has only floats.
        leaves_gap = pages_on > 1 or (pages_on == 1 and gap > LARGEST_GAP)
        earlier = (other for other in floats[:number] if other.kind == one.kind)
        overtakes = any(other.top.page > one.top.page for other in earlier)
        if number not in floated and (leaves_gap or overtakes):
            return number
    return None


def as_svg(pictures: Sequence[str], folder: Path) -> list[bytes]:
    """Each of these PDF files of `folder`. This is far quicker than drawing them again."""
    source = folder / "pictures.typ"
    pages = (f"#page(image({json.dumps(picture)}))" for picture in pictures)
    source.write_text("#set page(width: auto, height: auto, margin: 0pt)\n" + "".join(pages))
    with _blaming(source):
        drawn = typst.compile(source, format="svg", font_paths=typst.Fonts(False, False))
    return (drawn if isinstance(drawn, list) else [drawn])[: len(pictures)]


@contextmanager
def _blaming(source: Path) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        message = getattr(error, "message", str(error)).replace(f"{source.parent}{os.sep}", "")
        raise NnetError(f"{source.name}: Typst failed: {one_line(message)}") from None
