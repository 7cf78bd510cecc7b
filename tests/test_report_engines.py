"""Both ways of making a PDF, judged by the text that comes out."""

import io
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from nnet.core.errors import NnetError
from nnet.report.document import Options, build_document
from nnet.report.plots import Series, error_plot

needs_tex = pytest.mark.skipif(not shutil.which("latexmk"), reason="TeX Live is not installed")
ENGINES = ["typst", pytest.param("latex", marks=needs_tex)]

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
]
EVERYTHING = r"""
<< m.title("Title") >>
See Table~\ref{tab:short}, Table~\ref{tab:long} and Figure~\ref{fig:plot}, << m.p(0.0001) >>.
<% call m.table("short", "ll", ["Name", "End"], named) %>Names<% endcall %>
<% call m.table("long", "lr", ["Heading", "Square"], numbered) %>Squares<% endcall %>
<% call m.figure("plot", "plot") %>Twice<% endcall %>
<< "a中b" >>
<< m.reproducing({"my_data.csv": "0123456789abcdef" * 4}) >>
"""


def build(folder, body, engine, figures=(), **context):
    template = folder / "mine.tex"
    template.write_text(
        '<% import "macros.tex" as m with context %><% include "preamble.tex" %>\n'
        rf"\begin{{document}}{body} \end{{document}}",
        encoding="utf-8",
    )
    options = Options("Ann & Bo", engine, template, "nnet study --out my_dir")
    return build_document("report", "unused", context, figures, options)


def build_everything(folder, engine):
    series = [Series("Ωé文", [0.1, 0.2], [0.01, 0.01])]
    return build(
        folder,
        EVERYTHING,
        engine,
        [error_plot("plot", "Rate", [1, 2], series, size=(3, 2))],
        named=[[name, "|"] for name in NAMES],
        numbered=[[f"row{n}x", n * n] for n in range(120)],
    )


def squeezed(text):
    return "".join(text.split())


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def files(engine, tmp_path_factory):
    return build_everything(tmp_path_factory.mktemp("report"), engine)


@pytest.fixture(scope="module")
def text(files):
    pages = PdfReader(io.BytesIO(files["report.pdf"])).pages
    return squeezed("".join(page.extract_text() for page in pages))


def test_a_report_is_its_pdf_its_source_and_its_figures(files):
    figures = {f"figures/report/plot.{kind}" for kind in ("pdf", "png", "csv")}
    assert set(files) == {"report.pdf", "report.tex", *figures}


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text(text, name):
    assert squeezed(name) in text


def test_references_author_and_closing_section(text):
    for expected in ("Table 1, Table 2 and Figure 1", "Ann & Bo", "--out my_dir", "0123456789abc"):
        assert squeezed(expected) in text


def test_a_long_table_breaks_and_repeats_its_heading(text):
    assert all(f"row{n}x" in text for n in range(120))
    assert text.count("HeadingSquare") >= 3
    assert "HeadingSquareHeadingSquare" not in text


def test_a_rebuild_gives_the_same_bytes_and_one_notice(files, text, engine, tmp_path, caplog):
    assert build_everything(tmp_path, engine) == files
    (notice,) = (record.getMessage() for record in caplog.records if record.name == "nnet")
    assert "U+4E2D, U+6587" in notice
    assert "a[U+4E2D]b" in text


def test_an_unknown_command_is_an_error_and_not_a_gap(engine, tmp_path):
    with pytest.raises(NnetError, match=r"^.*report\.tex.*\\mystery.*\Z"):
        build(tmp_path, r"\mystery{words}", engine)


@pytest.mark.parametrize(
    "body", [r"\resizebox{1in}{!}{words}", r"\input{absent}", r"\ref{absent}", r"$\mystery$", "{"]
)
def test_the_default_engine_refuses_what_it_would_lose(tmp_path, body):
    with pytest.raises(NnetError, match=r"^report\.tex.*\Z"):
        build(tmp_path, body, "typst")


def test_only_the_latex_engine_needs_tex(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert build(tmp_path, "words", "typst")["report.pdf"].startswith(b"%PDF")
    with pytest.raises(NnetError, match="latexmk is not installed"):
        build(tmp_path, "words", "latex")


def test_an_unknown_engine_is_refused():
    with pytest.raises(NnetError, match="typst or latex"):
        Options(engine="word")


@needs_tex
def test_latexmk_reads_no_rc_file_and_has_no_shell(tmp_path, monkeypatch):
    (tmp_path / "latexmk").mkdir()
    (tmp_path / "latexmk" / "latexmkrc").write_text("die 'read';")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    pdf = build(tmp_path, r"shell\directlua{tex.print(status.shell_escape)}", "latex")["report.pdf"]
    assert "shell0" in PdfReader(io.BytesIO(pdf)).pages[0].extract_text()


@needs_tex
@pytest.mark.parametrize("flavour", ["-lualatex", "-pdf"])
def test_the_source_compiles_by_itself(tmp_path, flavour):
    source = build(tmp_path, "<< name >> << -1|number >>", "typst", name=f"Zoë {NAMES[0]}")
    (tmp_path / "report.tex").write_bytes(source["report.tex"])
    command = ["latexmk", "-norc", flavour, "-interaction=nonstopmode", "report.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert "Zoë" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
