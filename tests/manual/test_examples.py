"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

import symbrowser
from symbrowser.cli.main import main
from symbrowser.core.resources import resource
from symbrowser.gui.window.manual import manual_pages
from symbrowser.methods import registry

PAGES = [*sorted(resource("help").glob("*.md")), Path(__file__).parents[2] / "README.md"]


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", resource("help", page).read_text("utf-8"), re.DOTALL)
    assert found
    return "".join(found)


@pytest.mark.parametrize("page", ["command.md", "projects.md"])
def test_the_commands_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for line in examples(page, "sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0, (line, capsys.readouterr().err)


def test_the_api_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(examples("api.md", "python"), {})
    assert capsys.readouterr().out.startswith("1 diode/2-sketched.png diode")


def test_a_new_method_is_one_file_and_one_row(monkeypatch, symbols_folder):
    module = ModuleType("symbrowser.methods.pixels")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(examples("architecture.md", "python"), vars(module))
    monkeypatch.setitem(
        registry.METHODS, "pixels", registry.Entry("pixels", "symbols", "Pixels", "pixels.Pixels")
    )
    index = symbrowser.build_index(symbrowser.open_collection(symbols_folder), "pixels", settings={"side": 8})
    assert symbrowser.evaluate(index).map > 0.6


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"]\(([^):#]+)[#)]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_contents_list_every_page():
    assert set(manual_pages()) == {page.name for page in PAGES}
