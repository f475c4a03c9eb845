import csv
import json
import shlex
import shutil
from statistics import mean

import numpy as np
import pytest
import pytrec_eval
from PIL import Image

from symbrowser import build_index, evaluate, open_collection
from symbrowser.export.figures import save_ranking_figure
from tests.support import COPIES, SYMBOL_CLASSES, WORD_CLASSES, save_image, symbol, write_symbols

QUICK = ("--method", "r-signature")
NAMES = [f"{name}/{copy}.png" for name in SYMBOL_CLASSES for copy in range(COPIES)]
PERFECT = np.repeat(np.eye(len(SYMBOL_CLASSES)), COPIES, axis=0) + 0.25


def test_an_outside_evaluator_gets_our_figures(command, symbols_folder, tmp_path):
    poor = "--method", "gfd", "--set", "radial=1", "--set", "angular=2"
    ours = command("evaluate", symbols_folder, *poor, "-o", tmp_path / "a.run", "-o", tmp_path / "a.qrels")
    run = pytrec_eval.parse_run((tmp_path / "a.run").read_text().splitlines())
    qrels = pytrec_eval.parse_qrel((tmp_path / "a.qrels").read_text().splitlines())
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"map", "P_5"}).evaluate(run).values()
    assert ours["map"] == pytest.approx(mean(query["map"] for query in theirs)) and ours["map"] < 1
    assert ours["p_at_5"] == pytest.approx(mean(query["P_5"] for query in theirs))
    assert all(query not in hits and len(set(hits.values())) == len(NAMES) - 1 for query, hits in run.items())


def test_rankings_are_those_that_search_gives(symbols_folder):
    index = build_index(open_collection(symbols_folder), "gfd")
    for outcome in evaluate(index, max_queries=3).outcomes:
        hits = index.search(outcome.probe.item.load(), top=99)
        assert outcome.ranking.tolist() == [hit.position for hit in hits[1:]]


def test_a_class_of_one_is_left_out_and_said_to_be(tmp_path):
    write_symbols(write_symbols(tmp_path, ["diode", "lamp"], 3), ["earth"], 1)
    evaluation = evaluate(build_index(open_collection(tmp_path), "gfd"))
    assert (evaluation.queries, evaluation.left_out) == (6, 1) and 0 < evaluation.map <= 1
    assert "1 query left out" in evaluation.notes[0]


def test_ties_and_samples_ignore_names(command, tmp_path):
    results = []
    for folder, order in (("a", SYMBOL_CLASSES), ("b", SYMBOL_CLASSES[::-1])):
        lines = []
        for number, name in enumerate(order):
            for copy in range(COPIES):
                save_image(tmp_path / folder / f"class{number}" / f"{copy}.png", symbol(name, copy))
                lines.append(f"class{number}/{copy}.png,1,1\n")
        (tmp_path / "same.csv").write_text("".join(lines))
        printed = command(
            "evaluate", tmp_path / folder, *QUICK, "--vectors", tmp_path / "same.csv", "--max-queries", 20
        )
        assert (printed["queries"], printed["sampled_from"]) == (20, 28)
        results.append(printed["others"]["same.csv"]["map"])
    assert results[0] == results[1] < 0.35


def test_queries_may_be_another_collection(command, symbols_folder, tmp_path):
    for name, label in (("diode", "diode"), ("stairs", "stairs"), ("lamp", "unknown")):
        save_image(tmp_path / label / "q.png", symbol(name, 99))
    printed = command("evaluate", symbols_folder, "--method", "gfd", "--queries", tmp_path)
    assert (printed["queries"], printed["left_out"], printed["p_at_1"]) == (2, 1, 1)


def test_labels_may_be_typed(command, words_folder, symbols_folder, tmp_path):
    folder = shutil.copytree(words_folder, tmp_path / "words")
    (folder / "and").rename(folder / "an")
    printed = command("evaluate", folder, "--method", "dtw", "--typed", "-o", tmp_path / "typed.svg")
    assert (printed["queries"], printed["left_out"]) == (len(WORD_CLASSES) - 1, 1) and printed["map"] > 0.5
    assert "method for words" in command("evaluate", symbols_folder, *QUICK, "--typed", status=2)


def test_a_collection_without_classes_is_refused(command, tmp_path):
    assert "Label the images" in command("evaluate", write_symbols(tmp_path, copies=1), *QUICK, status=1)


def lines_of(separator=",", names=NAMES, decimal="."):
    rows = [
        [name, *(str(value).replace(".", decimal) for value in row)]
        for name, row in zip(names, PERFECT, strict=False)
    ]
    return "".join(separator.join(row) + "\r\n" for row in rows[::-1])


@pytest.mark.parametrize(
    "text",
    [
        lines_of(),
        "\ufeffname,a,b,c,d,e,f,g\n" + lines_of() + "\n,,,\n",
        ",0,1,2,3,4,5,6\n"
        + lines_of(names=['"C:\\data\\' + name.replace("/", "\\") + '"' for name in NAMES]),
        lines_of(";", decimal=","),
        lines_of("\t", [name.removesuffix(".png") for name in NAMES]),
    ],
    ids=["plain", "spreadsheet", "data frame on Windows", "decimal commas", "tabs and no suffix"],
)
def test_own_vectors_as_people_save_them(command, symbols_folder, tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8", newline="")
    printed = command("evaluate", symbols_folder, *QUICK, "--vectors", tmp_path / "mine.csv")
    assert printed["others"]["mine.csv"]["map"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines_of(names=NAMES[:-1]), "no vector for transformer/3.png"),
        (lines_of() * 2, "two vectors"),
        (lines_of() + "x.png,1\n", "line 29"),
        (lines_of().replace("1.25", "nan"), "not finite"),
        ("", "no vector"),
    ],
    ids=["missing", "twice", "ragged", "nan", "empty"],
)
def test_bad_vectors_are_refused_with_the_cause(command, symbols_folder, tmp_path, text, cause):
    (tmp_path / "mine.csv").write_text(text, newline="")
    assert cause in command("evaluate", symbols_folder, *QUICK, "--vectors", tmp_path / "mine.csv", status=1)


def test_an_array_needs_its_names_and_is_never_unpickled(command, symbols_folder, tmp_path):
    words = "evaluate", symbols_folder, *QUICK, "--vectors", tmp_path / "mine.npy"
    np.save(tmp_path / "mine.npy", PERFECT[::-1])
    assert "mine.txt" in command(*words, status=1)
    (tmp_path / "mine.txt").write_text("\n".join(NAMES[::-1]))
    assert command(*words)["others"]["mine.npy"]["map"] == 1
    np.save(tmp_path / "mine.npy", np.array([{}]))
    assert "cannot be read" in command(*words, status=1)


def test_exports_keep_names_as_text_and_say_how_to_reproduce_them(command, tmp_path):
    folder = write_symbols(tmp_path / "my symbols", ["diode", "lamp"], 2)
    for name, label in (("diode", "=1+1"), ("lamp", "<b>$a_&$ København")):
        (folder / name).rename(folder / label)
    paths = {suffix: tmp_path / f"out.{suffix}" for suffix in ("csv", "json", "tex", "html", "pdf")}
    targets = [word for path in paths.values() for word in ("-o", path)]
    printed = command("evaluate", folder, "--method", "gfd", "--set", "radial=2", "--seed", 5, *targets)

    rows = list(csv.DictReader(paths["csv"].read_text("utf-8-sig").splitlines()))
    assert float(rows[0]["mean"]) == printed["map"] and "'=1+1" in {row["row"] for row in rows}
    assert r"\textless{}b\textgreater{}\$a\_\&\$ København &" in paths["tex"].read_text("utf-8")
    page = paths["html"].read_text("utf-8")
    assert "&lt;b&gt;$a_&amp;$" in page and page.count("src=") == page.count('src="data:') == 3
    assert b"--seed 5" in paths["pdf"].read_bytes()
    stored = json.loads(paths["json"].read_text("utf-8"))
    again = command(*shlex.split(stored["command"])[1:])
    assert (again["map"], again["seed"], again["parameters"]["gfd"]["radial"]) == (printed["map"], 5, 2)


@pytest.mark.parametrize(("name", "cause"), [("out.docx", ".html"), ("nowhere/out.csv", "no folder")])
def test_a_bad_export_is_refused_before_the_work(command, tmp_path, name, cause):
    assert cause in command("evaluate", tmp_path / "never opened", "-o", tmp_path / name, status=2)


def test_a_ranking_figure_marks_wrong_hits(tmp_path):
    def reddest(right):
        save_ranking_figure(tmp_path / "hits.png", symbol("lamp"), [(symbol("diode"), "$1", right)])
        with Image.open(tmp_path / "hits.png") as picture:
            pixels = np.asarray(picture, int)
        return (pixels[..., 0] - pixels[..., 1]).max()

    assert reddest(False) > 100 > reddest(True)
