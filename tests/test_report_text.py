"""Wording, templates, CSV and figures: everything short of making a PDF."""

import csv
import io
import math

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas
from pypdf import PdfReader

from nnet.core.errors import NnetError
from nnet.experiments.statistics import Estimate, roc
from nnet.report import latex, wording
from nnet.report.figures import to_csv
from nnet.report.plots import Series, amount_axis, confusion_plot, error_plot, roc_plot


@pytest.fixture
def render(tmp_path):
    def fill(source, **context):
        (tmp_path / "mine.tex").write_text(source, encoding="utf-8")
        return latex.render(tmp_path / "mine.tex", context)

    return fill


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode())))


def drawn_text(figure):
    return PdfReader(io.BytesIO(figure.render()["pdf"])).pages[0].extract_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (wording.number(1234.56, 1), "1,234.6"),
        (wording.number(-0.25, 2), "\N{MINUS SIGN}0.25"),
        (wording.number(-0.0001, 2, signed=True), "0.00"),
        (wording.points(0.04, signed=True), "+4.0"),
        (wording.percent(0.1234), "12.3%"),
        (wording.whole_percent(0.996), "99.6%"),
        (wording.whole_percent(0.0001), "under 0.1%"),
        (wording.whole_percent(1), "100%"),
        (wording.amount(12345.6), "12,346"),
        (wording.amount(0.099999), "0.100"),
        (wording.amount(-14.5, unit="$"), "\N{MINUS SIGN}$14.50"),
        (wording.amount(7.0, unit="kg"), "7\xa0kg"),
        (wording.amount(1.234e-9), "1.23e-09"),
        (wording.percent(math.nan), "n/a"),
        (wording.percent_interval(Estimate(0.2, 0.1, 0.3)), "10.0% to 30.0%"),
        (wording.interval(Estimate(1.0)), "n/a"),
        (wording.p_value(0.0312), "0.031"),
        (wording.p_value(1e-9), "<\xa00.001"),
        (wording.counted(1, "seed"), "1\xa0seed"),
        (wording.counted(2, "class", "classes"), "2\xa0classes"),
        (wording.listing([1]), "1"),
        (wording.listing([1, 2, 3]), "1, 2 and 3"),
        (wording.shorten("abcdefghij", 5), "ab…ij"),
    ],
)
def test_wording(text, expected):
    assert text == expected


def test_values_are_escaped_once_however_they_arrive(render):
    source = (
        r"<% macro bold(x) %>\textbf{<< x >>}<% endmacro %>"
        r"<% set held %>\emph{<< name >>}<% endset %>"
        r"<< name >> << bold(name) >> << bold(held) >> << name ~ '&' >> << '$x$'|safe >>"
    )
    assert render(source, name="a_b") == r"a\_b \textbf{a\_b} \textbf{\emph{a\_b}} a\_b\& $x$"


def test_a_template_includes_its_neighbours_and_ours(render, tmp_path):
    (tmp_path / "part.tex").write_text("<< 0.5|percent >>")
    source = render('<% include "preamble.tex" %><% include "part.tex" %>')
    assert r"\documentclass" in source
    assert source.endswith(r"50.0\%")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("<< nothing >>", "'nothing' is undefined"),
        ("<< nothing|percent >>", "'nothing' is undefined"),
        ("<% if %>", "Expected an expression"),
        ("<< 1|nonsense >>", "nonsense"),
        ("<< 1 / zero >>", "division by zero"),
        ('<% include "absent.tex" %>', "no template named absent.tex"),
        ("<< zero.__class__ >>", "unsafe"),
        ('<% import "macros.tex" as m %><< m.table("t", "l", ["a", "b"], []) >>', "2 columns"),
    ],
)
def test_a_mistake_in_a_template_is_one_line_with_its_place(render, mistake, cause):
    with pytest.raises(NnetError, match=rf"^\S*mine.tex, line 2: .*{cause}.*\Z"):
        render(f"fine\n{mistake}\n", zero=0)


def test_control_characters_are_spelt_out(render):
    source = render("中 << name >>", name="e\u0301\0\ufffd")
    assert source == "中 é{[}U+0000{]}{[}U+FFFD{]}"


def test_a_missing_template_is_named(tmp_path):
    with pytest.raises(NnetError, match="no such template"):
        latex.render(tmp_path / "hw3.tex", {})


def test_only_columns_that_would_overflow_wrap():
    assert latex.column_types("lr", [["name", 1]]) == "lr"
    assert latex.column_types("lr", [["name" * 50, 1]]).endswith(r"\linewidth}r")


def test_csv_holds_no_formulas_and_keeps_numbers():
    row = ["+A1", "-x", "@sum", " =1", "-1.5", -2, np.float64(0.1), math.nan, 'é,"']
    assert read_csv(to_csv(["=1+1"], [row])) == [
        ["'=1+1"],
        ["'+A1", "'-x", "'@sum", "' =1", "-1.5", "-2", "0.1", "", 'é,"'],
    ]


@pytest.mark.parametrize("scale", ["linear", "log", "categorical"])
def test_error_plot_keeps_its_points_and_its_names(scale):
    series = [Series.of(r"_a$\b$", [[0.1, 0.3], [0.5], []])]
    figure = error_plot("plot", "Rate", [0.1, 1, 10], series, scale)
    rows = read_csv(figure.render()["csv"])[1:]
    assert [row[1:3] for row in rows] == [["0.1", "0.2"], ["1", "0.5"], ["10", ""]]
    assert float(rows[0][3]) == pytest.approx(math.sqrt(0.02))
    assert r"_a$\b$" in drawn_text(figure)


def test_a_users_matplotlib_settings_change_nothing():
    figure = roc_plot("roc", {"ours": roc([0, 1, 0, 1], [1, 2, 3, 4])})
    with matplotlib.rc_context({"text.color": "red", "savefig.bbox": "tight"}):
        restyled = figure.render()
    assert restyled == figure.render()


def test_confusion_plot_tells_long_similar_names_apart():
    classes = [f"{'long' * 9}{index}{'name' * 9}" for index in range(26)]
    figure = confusion_plot("confusion", np.eye(26, dtype=int), classes)
    assert "(26)" in drawn_text(figure)
    assert figure.rows[1] == (classes[0], classes[1], 0)


def test_tick_labels_are_short_and_leave_one_another_room():
    axes = Canvas().subplots()
    axes.set(xlim=(0, 4e7), ylim=(1990, 2020))
    amount_axis(axes.xaxis), amount_axis(axes.yaxis)
    assert [one.get_text() for one in axes.get_xticklabels()] == ["0", "10M", "20M", "30M", "40M"]
    assert "2000" in [one.get_text() for one in axes.get_yticklabels()]
    canvas = Canvas()
    error_plot("plot", "Epochs", range(1, 11), [Series.of("a", [[0, 0.1]] * 10)]).draw(canvas)
    names = [one.get_text() for one in canvas.axes[0].get_xticklabels()]
    assert (names[:3], names[-2:]) == (["1", "2", "3"], ["", "10"])
    assert canvas.axes[0].get_ylim()[0] == 0
