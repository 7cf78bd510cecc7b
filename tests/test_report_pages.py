"""Where the pages break, judged by where the words land."""

import io
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader
from test_report_engines import blank_figure, build

from nnet.report.engines.pages import Position, with_a_fair_last_page
from nnet.report.engines.typst import Float, next_to_float

PARAGRAPH = "Some words to fill a line or two of the page. " * 8 + "\n\n"
CLOSING = '<< m.reproducing({"data.csv": "0" * 64}) >>'


def words_by_page(files):
    """For each page, its pieces of text and how far down the text's area each lies, from 0 to 1."""
    pages = []

    def note(text, page, line, *font):
        depth = (720 - line[5] * page[3] - page[5]) / 648
        is_page_number = text.strip() == str(len(pages)) and depth > 0.97
        if text.strip() and not is_page_number:
            pages[-1].append((text, depth))

    for page in PdfReader(io.BytesIO(files["report.pdf"])).pages:
        pages.append([])
        page.extract_text(visitor_text=note)
    return pages


def figures_among_text(folder, engine, fixed):
    call = f'<% call m.figure("NAME", fixed={fixed}) %>NAME<% endcall %>\n'
    parts = (4, "tall", "small", 7, "tall2", 5, "tall3", 9)
    body = "".join(
        call.replace("NAME", part) if isinstance(part, str) else PARAGRAPH * part for part in parts
    )
    figures = [blank_figure(name, (5, 5.8)) for name in ("tall", "tall2", "tall3")]
    return words_by_page(build(folder, body, engine, [*figures, blank_figure("small", (2, 0.5))]))


def test_figures_float_in_order_and_leave_no_page_a_third_empty(engine, tmp_path):
    pages = figures_among_text(tmp_path, engine, "false")
    assert all(max(depth for _, depth in page) > 0.67 for page in pages[:-1])
    text = " ".join(text for page in pages for text, _ in sorted(page, key=lambda one: one[1]))
    assert re.findall(r"Figure\s*(\d)\s*:\s*(\w+)", text) == [
        *(("1", "tall"), ("2", "small"), ("3", "tall2"), ("4", "tall3"))
    ]


def test_a_fixed_figure_stays_where_it_is_written(tmp_path):
    first, *_ = figures_among_text(tmp_path, "typst", "true")
    assert max(depth for _, depth in first) < 0.5


def closing_pages(folder, engine, paragraphs):
    return words_by_page(build(folder, PARAGRAPH * paragraphs + CLOSING, engine))


@pytest.mark.parametrize("paragraphs", range(19, 24))
def test_the_closing_section_never_has_the_last_page_to_itself(tmp_path, paragraphs):
    assert any("Some words" in text for text, _ in closing_pages(tmp_path, "typst", paragraphs)[-1])


def test_nor_does_it_under_latex(tex, tmp_path):
    assert any("Some words" in text for text, _ in closing_pages(tmp_path, "latex", 20)[-1])


def test_the_fullest_last_page_is_taken_if_none_is_fair():
    assert with_a_fair_last_page(lambda stretch: (stretch, Position(2, 150 - stretch))) == -36


def test_a_figure_that_passes_a_page_of_floats_floats_too():
    floated = Float("image", Position(1, 400), Position(2, 72))
    passing = Float("image", Position(1, 715), Position(3, 72))
    assert next_to_float([floated, passing], [0], 0) == 1
    assert next_to_float([floated, replace(passing, top=Position(2, 400))], [0], 0) is None
