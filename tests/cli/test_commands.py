import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pytest

import symbrowser
from symbrowser.cli.main import COMMANDS, main
from symbrowser.methods.registry import METHODS


@pytest.fixture
def run(capsys):
    def run(*words, status=0):
        assert main([str(word) for word in words]) == status
        return capsys.readouterr()

    return run


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_query_prints_what_the_api_returns_in_every_format(run, symbols_folder):
    image = symbols_folder / "diode" / "1.png"
    hits = symbrowser.build_index(symbrowser.open_collection(symbols_folder)).search(image, top=5)
    names = [hit.item.name for hit in hits]

    def printed(style):
        return run("query", symbols_folder, "--top", 5, image, "--format", style).out

    rows = rows_of(printed("csv"))
    assert list(rows[0]) == ["query", "rank", "item", "label", "score"]
    assert [(row["item"], int(row["rank"]), row["label"]) for row in rows] == [
        (hit.item.name, hit.rank, hit.item.label) for hit in hits
    ]
    assert [float(row["score"]) for row in rows] == pytest.approx([hit.score for hit in hits], abs=1e-6)
    assert [row["item"] for row in json.loads(printed("json"))] == names
    assert [line.split()[2] for line in printed("trec").splitlines()] == names
    assert [line.split()[2] for line in printed("table").splitlines()[1:]] == names


def test_typed_words_are_found(run, words_folder):
    rows = rows_of(
        run("query", words_folder, "--text", "company", "--text", "and", "--top", 1, "--format", "csv").out
    )
    assert [(row["query"], row["label"]) for row in rows] == [("company", "company"), ("and", "and")]


def test_skipped_files_and_the_guessed_kind_go_to_standard_error(run, symbols_folder, tmp_path):
    folder = shutil.copytree(symbols_folder, tmp_path / "c")
    (folder / "lamp" / "bad.png").write_bytes(b"not an image")
    printed = run("index", folder, "--format", "json")
    assert json.loads(printed.out) == [
        {"method": "dense-shape", "kind": "symbols", "items": 28, "skipped": 1, "labels": "folders"}
    ]
    assert "Skipped lamp/bad.png" in printed.err
    assert "look like symbols" in printed.err


def test_a_sample_can_be_trained_on_enriched_and_evaluated(run, symbols_folder, tmp_path):
    run("sample", "symbols", tmp_path / "sample", "--count", 30)
    run("train", tmp_path / "sample", "--method", "scip-ksvd", "--set", "atoms=128", "-o", tmp_path / "first")
    run("train", symbols_folder, "--dictionary", tmp_path / "first", "-o", tmp_path / "second")
    assert symbrowser.load_dictionary(tmp_path / "second").images == 58
    figures = json.loads(
        run("evaluate", symbols_folder, "--dictionary", tmp_path / "second", "--format", "json").out
    )
    assert figures["queries"] == 28
    assert figures["map"] > 0.6


def test_methods_lists_them_all_with_their_parameters(run):
    rows = rows_of(run("methods", "--format", "csv").out)
    assert {row["method"] for row in rows} == set(METHODS)
    paper = {row["parameter"]: row["default"] for row in rows if row["method"] == "scip-ksvd"}
    assert [paper[name] for name in ("angles", "radii", "atoms", "epsilon")] == ["12", "4", "512", "0.1"]


def test_the_cache_is_shown_and_cleared(run, symbols_folder):
    run("index", symbols_folder)
    assert not run("cache").out.startswith("0.0 MB")
    assert run("cache", "--clear").out.startswith("0.0 MB")


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("qurey {}", 2, "neither a command nor a collection"),
        ("query {}", 2, "no query"),
        ("query {} {}/lamp/0.png --top 0", 2, "1 or more"),
        ("index {} --method hog", 2, "scip-ksvd"),
        ("index {} --set colour=red", 2, "no parameter 'colour'"),
        ("index {} --set atoms", 2, "NAME=VALUE"),
        ("index {} --method dtw --kind symbols", 2, "method for words"),
        ("train {} --method gfd -o unwritten", 2, "no dictionary"),
        ("train {} -o {}/no/such/folder", 2, "no folder"),
        ("index {}/missing", 1, "missing"),
        ("query {} {}/missing.png", 1, "missing.png"),
        ("index {} --dictionary {}/lamp/0.png", 1, "not a dictionary"),
    ],
)
def test_a_failure_is_one_line_that_names_its_cause(run, symbols_folder, words, status, cause):
    printed = run(*(word.format(symbols_folder) for word in words.split()), status=status)
    assert printed.out == ""
    assert len(printed.err.splitlines()) == 1
    assert cause in printed.err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: symbrowser {command}" in capsys.readouterr().out


def test_the_whole_api_loads_without_qt():
    script = "import sys; from symbrowser import *; assert 'PySide6' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_a_missing_display_gets_a_remedy_not_an_abort(environment):
    others = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    done = subprocess.run(
        [sys.executable, "-m", "symbrowser"],
        env=others | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert "desktop" in done.stderr
