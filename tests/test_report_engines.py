"""Both ways of making a PDF, and the web page, judged by the text that comes out."""

import io
import re
import subprocess
import unicodedata
from datetime import date
from html.parser import HTMLParser

import pytest
from pypdf import PdfReader

from nnet.core.errors import NnetError
from nnet.report import fonts
from nnet.report.document import Options, build_document
from nnet.report.engines import lualatex, pandoc
from nnet.report.figures import Figure, label

NAMES = [
    "_ % & # $ ^ ~ { } \\",
    r"\input{secret}",
    "=1+1",
    "= heading",
    "- item",
    "1. first",
    "/ term: text",
    "[x]* @ref <label> // #f()",
    "a--b 'c' \"d\" !`e`...",
    "Zoë Ωμέγα Жук ≤",
    "long_name" * 20,
    "<script>alert(1)</script>",
    '<img src="x.png"> &amp;',
]
SCRIPTS = "年龄 ひらがな कमल" if all(map(fonts.system_font, "年ひक")) else ""
"""Empty on a machine without fonts for them."""
NO_FONT = "\U0010fffd"
EVERYTHING = r"""
\date{Some day}<< m.title("Title") >>
\subsection*{Part}
See Table~\ref{tab:short}, Table~\ref{tab:long} and Figure~\ref{fig:plot}, << m.p(0.0001) >>.
<% call m.table("short", "ll", ["Name", "End"], named) %>Names<% endcall %>
<% call m.table("long", "lr", ["Heading", "Square"], numbered) %>Squares<% endcall %>
<% call m.figure("plot", "plot") %>Twice<% endcall %>
<< foreign >>
\colorbox{yellow}{Lit}\footnote{Below}
\textcolor{red}{Crimson} on \today: $a \odot b \otimes c \cap d$

\begin{tabular}{lll}
\multicolumn{2}{c}{Wide} & x \\ \cmidrule(lr){1-2}
one & two & three \\ \cline{2-3}
\multicolumn{2}{c}{four} & five \\
\end{tabular}
<< m.reproducing({"my_data.csv": "0123456789abcdef" * 4}) >>
"""


def build(folder, body, engine, figures=(), html=False, **context):
    template = folder / "mine.tex"
    template.write_text(
        '<% import "macros.tex" as m with context %><% include "preamble.tex" %>\n'
        rf"\begin{{document}}{body} \end{{document}}",
        encoding="utf-8",
    )
    options = Options("Ann & Bo", engine, template, "nnet study --out my_dir")
    return build_document("report", "unused", context, figures, options, html)


def blank_figure(name, size, words=""):
    return Figure(name, lambda canvas: canvas.text(0, 0.5, label(words)), ["x"], [], size)


def build_everything(folder, engine):
    return build(
        folder,
        EVERYTHING,
        engine,
        [blank_figure("plot", (3, 2), f"Ωé {SCRIPTS[:2]}图\a" if SCRIPTS else "Ωé\a")],
        html=True,
        foreign=f"a{NO_FONT}b {SCRIPTS}",
        named=[[name, "|"] for name in NAMES],
        numbered=[[f"row{n}x", n * n] for n in range(120)],
    )


def squeezed(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def files(engine, tmp_path_factory):
    return build_everything(tmp_path_factory.mktemp("report"), engine)


@pytest.fixture(scope="module")
def text(files):
    pages = PdfReader(io.BytesIO(files["report.pdf"])).pages
    return squeezed("".join(page.extract_text() for page in pages))


def test_a_report_is_its_pdf_its_source_and_its_figures(files):
    figures = {f"figures/report/plot.{kind}" for kind in ("pdf", "png", "csv")}
    assert set(files) == {"report.pdf", "report.tex", "report.html", *figures}


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text(text, name):
    assert squeezed(name) in text


def test_references_author_and_closing_section(text):
    for expected in ("Table 1, Table 2 and Figure 1", "Ann & Bo", "--out my_dir", "0123456789abc"):
        assert squeezed(expected) in text


@pytest.mark.skipif(not SCRIPTS, reason="no fonts for Chinese, Japanese and Hindi are installed")
def test_other_scripts_use_the_systems_fonts(files, text):
    assert squeezed(SCRIPTS) in unicodedata.normalize("NFC", text)
    (figure,) = PdfReader(io.BytesIO(files["figures/report/plot.pdf"])).pages
    used = {font["/BaseFont"] for font in figure["/Resources"]["/Font"].values()}
    assert "年龄图" in squeezed(figure.extract_text())
    assert not any("LastResort" in name for name in used)


def test_dates_colours_symbols_and_partial_rules(files, text):
    today = date.today()
    for expected in "Some day", f"on {today:%B} {today.day}, {today.year}", "Wide x one two three":
        assert squeezed(expected) in text
    assert all(words in text for words in ("threefourfive", "Lit", "Below"))
    assert set("⊙⊗∩") <= set(text)
    pages = PdfReader(io.BytesIO(files["report.pdf"])).pages
    assert any(re.search(rb"1 0 0 (rg|scn)", page.get_contents().get_data()) for page in pages)


class WebPage(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_web_page_keeps_names_as_text_and_fetches_nothing(files):
    page = WebPage(files["report.html"])
    expected = ["Table 1, Table 2 and Figure 1", "Figure 1: Twice", f"a{NO_FONT}b", "Some day"]
    assert all(text in page.text.replace("\xa0", " ") for text in (*NAMES, *expected))
    addresses = [one[key] for _, one in page.tags for key in ("src", "href") if key in one]
    assert all(address.startswith(("data:", "#")) for address in addresses)
    tags = [tag for tag, _ in page.tags]
    assert (tags.count("img"), tags.count("script")) == (2, 0)
    assert [one.get("class") for _, one in page.tags].count("ruled") == 3


def test_what_only_latex_can_typeset_costs_only_the_web_page(tex, tmp_path, caplog):
    body = r"\fbox{shell\directlua{tex.print(status.shell_escape)}}"
    (tmp_path / "latexmk").mkdir()
    (tmp_path / "latexmk" / "latexmkrc").write_text("die 'read';")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path))
        files = build(tmp_path, body, "latex", html=True)
    assert set(files) == {"report.pdf", "report.tex"}
    assert "no report.html" in caplog.text
    # And latexmk has read no rc file, and given the template no shell.
    assert "shell0" in PdfReader(io.BytesIO(files["report.pdf"])).pages[0].extract_text()


def test_a_long_table_breaks_and_repeats_its_heading(text):
    assert all(f"row{n}x" in text for n in range(120))
    assert text.count("HeadingSquare") >= 3
    assert "HeadingSquareHeadingSquare" not in text


def test_a_rebuild_gives_the_same_bytes_and_one_notice(files, text, engine, tmp_path, caplog):
    assert build_everything(tmp_path, engine) == files
    (notice,) = (record.getMessage() for record in caplog.records if record.name == "nnet")
    assert "U+0007, U+10FFFD" in notice
    assert "a[U+10FFFD]b" in text


def test_an_unknown_command_is_an_error_and_not_a_gap(engine, tmp_path):
    with pytest.raises(NnetError, match=r"^.*report\.tex.*\\mystery.*\Z"):
        build(tmp_path, r"\mystery{words}", engine)


@pytest.mark.parametrize(
    "body",
    [
        *(r"\resizebox{1in}{!}{words}", r"\input{absent}", r"\ref{absent}", r"$\mystery$", "{"),
        *(r"\textcolor{mine}{words}", r"\begin{itemize}\item[label] words\end{itemize}"),
        r"\begin{equation}x\label{e}\end{equation} \eqref{e}",
    ],
)
def test_the_default_engine_refuses_what_it_would_lose(tmp_path, body):
    with pytest.raises(NnetError, match=r"^report\.tex.*\Z"):
        build(tmp_path, body, "typst")


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("installed", "cause"),
    [
        ([], "latexmk is not installed"),
        (["latexmk"], "lualatex is not installed"),
        (["latexmk", "lualatex"], "luaotfload.*texlive-luatex"),
    ],
)
def test_a_missing_part_of_tex_is_named(tmp_path, monkeypatch, installed, cause):
    for name in installed:
        program(tmp_path / name, "echo '! module luaotfload-main not found'; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NnetError, match=cause):
        lualatex.check.__wrapped__()
    assert build(tmp_path, "words", "typst")["report.pdf"].startswith(b"%PDF")


def test_a_pandoc_for_another_processor_gives_way_to_the_users(tmp_path, monkeypatch):
    program(tmp_path / "files" / "pandoc", "")
    (tmp_path / "files" / "pandoc").write_bytes(b"\xcf\xfa\xed\xfe")
    monkeypatch.setattr(pandoc, "files", lambda package: tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    program(tmp_path / "pandoc", "echo pandoc 2.17")
    with pytest.raises(NnetError, match="brew install pandoc"):
        pandoc.find_pandoc.__wrapped__()
    program(tmp_path / "pandoc", "echo pandoc 3.10")
    assert pandoc.find_pandoc.__wrapped__() == "pandoc"


def test_an_unknown_engine_is_refused():
    with pytest.raises(NnetError, match="typst or latex"):
        Options(engine="word")


@pytest.mark.parametrize("flavour", ["lualatex", "pdflatex"])
def test_the_source_compiles_by_itself(tex, tmp_path, flavour):
    source = build(tmp_path, "<< name >> << -1|number >>", "typst", name=f"Zoë {NAMES[0]}")
    (tmp_path / "report.tex").write_bytes(source["report.tex"])
    command = [flavour, "-interaction=nonstopmode", "report.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert "Zoë" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
