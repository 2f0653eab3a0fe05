"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.making import ROOT

USAGE = (ROOT / "docs/usage.md").read_text("utf-8")


@pytest.mark.parametrize("line", re.findall(r"^nearsight (.+)$", USAGE, re.MULTILINE))
def test_a_command(command, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, output, errors = command(*shlex.split(line))
    assert (status, bool(output)) == (0, True), errors


def test_the_library_example(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command(*shlex.split(re.search(r"^nearsight (train .+)$", USAGE, re.MULTILINE)[1]))
    [code] = re.findall(r"```python\n(.*?)```", USAGE, re.DOTALL)
    names = {}
    exec(code.replace("nearsight.core", "core"), names)
    assert names["distances"].shape == (1000, 10)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
