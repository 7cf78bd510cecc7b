"""Crashes, full disks, rivals and users' own files never cost a report or give a wrong one."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import HEART, assert_refused, contents

from nnet.core.errors import NnetError
from nnet.report.outputs import OutputFolder

HW3 = ["hw3", "--seeds", 2, "--hidden", 0, "--epochs", "1,2"]
OLD = {"report.pdf": b"old pdf", "model.npz": b"old model", "figures/gone.png": b"old"}
NEW = {"report.pdf": b"new pdf", "model.npz": b"new model", "figures/added.png": b"new"}
PUBLISH_AND_DIE = """
import os, sys
from pathlib import Path
from nnet.report.outputs import OutputFolder
countdown = int(sys.argv[2])
def kill_at_a_file_operation(event, arguments):
    global countdown
    countdown -= event in ("open", "os.rename", "os.remove", "os.mkdir")
    if countdown == 0 and event != "os.kill":
        os.kill(os.getpid(), 9)
sys.addaudithook(kill_at_a_file_operation)
OutputFolder(Path(sys.argv[1]), "report").publish(%r, "new")
"""


def visible(folder):
    return {name: content for name, content in contents(folder).items() if ".nnet-" not in name}


def test_a_kill_at_every_step_of_publishing_leaves_whole_files(tmp_path):
    for step in itertools.count(1):
        folder = OutputFolder(tmp_path / str(step), "report")
        folder.publish(OLD, "old")
        command = [sys.executable, "-c", PUBLISH_AND_DIE % NEW, folder.path, str(step)]
        code = subprocess.run(command).returncode
        if code == 0:
            break
        assert code == -signal.SIGKILL
        left = visible(folder.path)
        assert {"report.pdf", "model.npz"} <= left.keys()
        assert all(content in (OLD.get(name), NEW.get(name)) for name, content in left.items())
        assert left == OLD or not folder.is_current("old")
        assert left == NEW or not folder.is_current("new")
        folder.publish(NEW, "new")
        assert visible(folder.path) == NEW
    assert step > 10


def full_after(size):
    """Writes past this size fail, as they do on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("room", [100, 30_000])
def test_a_full_disk_leaves_the_earlier_report(nnet, tmp_path, room):
    OutputFolder(tmp_path, "hw3").publish(OLD, "old")
    before = contents(tmp_path)
    done = nnet(*HW3, "--rate", 1 / room, "--out", tmp_path, preexec_fn=full_after(room))
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("nnet: error: ")
    assert "Traceback" not in done.stderr
    assert contents(tmp_path) == before


def test_a_disk_that_fills_while_publishing_changes_nothing(tmp_path, monkeypatch):
    OutputFolder(tmp_path, "report").publish(OLD, "old")
    before, writes = contents(tmp_path), itertools.count()

    def sync(descriptor):
        if next(writes) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="No space"):
        OutputFolder(tmp_path, "report").publish(NEW, "new")
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_model(nnet, tmp_path):
    nnet(0.1, 0, 1, *HEART, "--save", tmp_path / "model.npz")
    before = contents(tmp_path)
    done = nnet(0.1, 9, 1, *HEART, "--save", tmp_path / "model.npz", preexec_fn=full_after(500))
    assert done.returncode == 1
    assert "model.npz" in done.stderr
    assert contents(tmp_path) == before


def test_two_reports_can_share_a_cache(nnet, empty_cache, tmp_path):
    with ThreadPoolExecutor() as pool:
        done = pool.map(lambda name: nnet(*HW3, "--out", tmp_path / name), "ab")
    assert [one.returncode for one in done] == [0, 0]
    shutil.rmtree(empty_cache / "runs")
    nnet(*HW3, "--out", tmp_path / "alone")
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == contents(tmp_path / "alone")


@pytest.mark.parametrize("name", ["report.pdf", "report.html", "model.npz", "runs.csv"])
def test_a_users_file_of_the_same_name_stops_the_study(nnet, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert_refused(nnet("study", HEART[0], "--out", tmp_path), name, "--out")
    assert contents(tmp_path) == {name: b"mine"}


def test_edited_and_foreign_files_are_neither_replaced_nor_removed(tmp_path):
    folder = OutputFolder(tmp_path, "report")
    folder.publish(OLD)
    for name in "report.pdf", "figures/gone.png", "figures/own.png":
        (tmp_path / name).write_text("mine")
    with pytest.raises(NnetError, match="has been changed"):
        folder.publish(NEW)
    folder.publish({})
    assert list(visible(tmp_path).values()) == [b"mine"] * 3


def test_a_private_or_linked_output_stays_so(tmp_path):
    folder = OutputFolder(tmp_path / "out", "report")
    folder.publish(OLD)
    pdf, link, target = folder.path / "report.pdf", folder.path / "model.npz", tmp_path / "served"
    link.rename(target)
    link.symlink_to(target)
    pdf.chmod(0o600)
    target.chmod(0o640)
    folder.publish(NEW)
    assert link.is_symlink()
    assert target.read_bytes() == NEW["model.npz"]
    assert [path.stat().st_mode & 0o777 for path in (pdf, target)] == [0o600, 0o640]


def test_a_report_is_rebuilt_when_its_input_changes_and_only_then(nnet, tmp_path):
    for path in HEART[0].parent.glob("*.arff"):
        shutil.copy(path, tmp_path)
    table, source = tmp_path / HEART[0].name, tmp_path / "hw3.tex"
    command = [*HW3, "--data", tmp_path, "--out", tmp_path]
    assert "wrote" in nnet(*command).stderr
    assert "up to date" in nnet(*command).stderr
    before, times = source.read_text(), table.stat()
    table.write_text(table.read_text().replace(",negative\n", ",positive\n", 5))
    os.utime(table, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "wrote" in nnet(*command).stderr
    assert source.read_text() != before
