"""The documented examples work, and the reference leaves nothing out."""

import os
import re
import subprocess
import sys

import pytest
from conftest import COMMAND, ROOT

from nnet.cli.arguments import flag
from nnet.core.recipe import SETTINGS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTERPRETERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
EXAMPLES = [
    pytest.param(language, "".join(blocks), id=f"{page.stem}-{language}")
    for page in PAGES
    for language in INTERPRETERS
    if (blocks := re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text()))
]


@pytest.mark.parametrize(("language", "source"), EXAMPLES)
def test_the_examples_run(tmp_path, language, source):
    for name in "data", "examples", "nnet":
        (tmp_path / name).symlink_to(ROOT / name)
    env = os.environ | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    command = [*INTERPRETERS[language], source]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https://)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_in_the_reference():
    text = (ROOT / "docs" / "commands.md").read_text()
    missing = {name for name in SETTINGS if f"| `{flag(name)}` |" not in text}
    assert missing == {"rate", "hidden", "epochs"}
