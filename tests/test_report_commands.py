"""What the report commands share: checks before training, the rebuild command and the stamp."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, HEART, ROOT, assert_refused

from nnet.cli import hw3, hw5, rebuilding, reports, study, template
from nnet.cli.rebuilding import shown_command, stamp_of
from nnet.core.errors import NnetError
from nnet.report import latex


@pytest.mark.parametrize(
    ("command", "arguments"), [(hw3, []), (hw5, ["--quick"]), (study, [str(HEART[0])])]
)
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "no such template"),
        ("\n<% if %>", "line 2"),
        ("<< 1|mystery >>", "mystery"),
        ('<% include "part.tex" %>', "no template named absent.tex"),
    ],
)
def test_a_faulty_template_stops_a_report_before_training(
    command, arguments, source, cause, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(reports, "_runner")
    Path("part.tex").write_text('<% import "absent.tex" as absent %>')
    if source:
        Path("mine.tex").write_text(source)
    with pytest.raises(NnetError, match=cause):
        command.run([*arguments, "--template", "mine.tex"])


def test_missing_tex_stops_a_report_before_training(nnet, empty_cache, tmp_path):
    done = nnet("hw3", "--engine", "latex", "--out", tmp_path, env={"PATH": str(tmp_path)})
    assert_refused(done, "latexmk")
    assert not (empty_cache / "runs").exists()


@pytest.mark.parametrize("flags", [[], ["--images"], ["--hw3"], ["--hw5"]])
def test_a_written_template_needs_no_file_beside_it(flags, tmp_path):
    template.run([*flags, str(tmp_path / "mine.tex")])
    latex.check_template(tmp_path / "mine.tex")
    assert not latex.INCLUDED_PART.search((tmp_path / "mine.tex").read_text())


def test_parts_written_out_in_place_give_the_same_text(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "one.tex").write_text("<< x >>\n<% set x = 2 %>\n<< x >>\n")
    whole = tmp_path / "whole.tex"
    whole.write_text('<% set x = 1 %>\n<% include "parts/one.tex" %>\n<< x >>\n')
    (tmp_path / "joined.tex").write_text(latex.in_one_piece(whole))
    assert latex.render(whole, {}) == "1\n2\n1\n"
    (tmp_path / "parts" / "one.tex").unlink()
    assert latex.render(tmp_path / "joined.tex", {}) == "1\n2\n1\n"


def test_the_rebuild_command_holds_no_absolute_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inside, outside = tmp_path / "data" / "a.csv", Path("/home/ann/b.csv")
    command = ["study", str(inside), f"--test={outside}", "--target", "/day"]
    shown = shown_command(command, {inside, outside})
    assert shown == "nnet study data/a.csv --test=b.csv --target /day"


@pytest.mark.parametrize("word", ["\U0010fffd'x\\", "a  b", "tab\there", "e\u0301", "it's $HOME"])
def test_a_shell_reads_the_rebuild_command_as_it_was_typed(word):
    shown = shown_command([word], ())
    assert shown.isascii()
    assert "U+" not in shown
    echo = subprocess.check_output(["bash", "-c", shown.replace("nnet", "printf %s", 1)])
    assert echo.decode() == word


def test_the_stamp_covers_a_folders_names_and_contents(tmp_path):
    (tmp_path / "cat").mkdir()
    (tmp_path / "cat" / "1.png").write_text("a")
    stamps = [stamp_of([], [tmp_path])]
    (tmp_path / ".DS_Store").write_text("")
    assert stamp_of([], [tmp_path]) == stamps[0]
    (tmp_path / "cat" / "1.png").write_text("b")
    stamps.append(stamp_of([], [tmp_path]))
    (tmp_path / "cat").rename(tmp_path / "dog")
    assert len({"", *stamps, stamp_of([], [tmp_path])}) == 4


def test_the_stamp_covers_scipy_and_all_the_source(monkeypatch):
    before, version = stamp_of([], []), rebuilding.version
    monkeypatch.setattr(rebuilding, "version", lambda name: version(name) * (name != "scipy"))
    assert stamp_of([], []) != before
    wanted = {ROOT / "api/__init__.py", ROOT / "report/hw3/hw3.tex", ROOT / "core/cores.py"}
    assert wanted <= set(rebuilding.source_files())


@pytest.mark.parametrize(("closed", "epochs", "status"), [(1, "1", 0), (2, "many", 1)])
def test_a_closed_stream_gives_no_traceback_and_no_mixed_output(closed, epochs, status):
    command = [COMMAND, "0.1", "0", epochs, *HEART]
    done = subprocess.run(command, capture_output=True, preexec_fn=lambda: os.close(closed))
    assert (done.returncode, done.stdout, done.stderr) == (status, b"", b"")


def test_a_name_that_stdout_cannot_encode_is_spelt_out(nnet, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("x,y\n" + "1,学\n2,b\n" * 3, encoding="utf-8")
    done = nnet(0.1, 0, 1, table, table, "--class-names", env={"PYTHONIOENCODING": "ascii"})
    assert r"\u5b66" in done.stdout
