import shlex

import pytest

from symbrowser import open_collection
from symbrowser.core.errors import Cancelled
from symbrowser.evaluation import bench
from symbrowser.evaluation.bench import Bench, Protocol
from symbrowser.evaluation.studies import run_study
from symbrowser.methods.papers import visual_words
from tests.support import Listener, save_image, symbol, write_symbols

SMALL = {"atoms": 32, "iterations": 1}


@pytest.fixture
def collection(symbols_folder):
    return open_collection(symbols_folder)


def spy_on(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **options: calls.append(args) or real(*args, **options))
    return calls


def filled(report):
    return [len(cell.samples) for row in report.tables[0].cells for cell in row]


def test_no_image_is_on_both_sides_of_a_split(tmp_path):
    write_symbols(tmp_path, ["diode", "lamp"], 10)
    save_image(tmp_path / "lamp" / "copy.png", symbol("lamp", 0))
    made = Bench(open_collection(tmp_path), Protocol(), Listener())
    for split in made.splits:
        queries = [probe.position for probe in split.trial.probes]
        assert len(queries) == 3 and sorted([*queries, *split.training]) == list(range(20))
    assert len({tuple(split.training) for split in made.splits}) > 5
    assert "copies" in made.progress.notes[0]


def test_nothing_is_learned_from_queries_or_described_twice(collection, monkeypatch):
    described = spy_on(monkeypatch, visual_words, "scip")
    trained, indexed = (spy_on(monkeypatch, bench, name) for name in ("train_on", "fit_matcher"))
    judged = spy_on(monkeypatch, Bench, "judge")
    protocol = Protocol(methods=("scip-ksvd", "scip-kmeans"), settings=SMALL, repeats=2)
    assert filled(list(run_study("compare", collection, protocol))[-1]) == [2] * 8
    assert len(described) == 28
    for (_, learned), (_, gallery, *_), (made, method, _, trial) in zip(
        trained, indexed, judged, strict=True
    ):
        queries = made._features(method, [probe.position for probe in trial.probes])
        assert len(gallery) == 24 and not set(map(id, queries)) & set(map(id, learned + gallery))


def test_the_sweep_has_a_full_table_after_one_repeat(collection, monkeypatch):
    described = spy_on(monkeypatch, visual_words, "scip")
    reports = list(run_study("parameters", collection, Protocol(settings=SMALL, repeats=2)))
    assert filled(reports[14]) == [1] * 15 and "Unfinished" in reports[14].notes[0]
    assert filled(reports[-1]) == [2] * 15 and "Unfinished" not in reports[-1].notes[0]
    assert len(described) == 3 * 28
    assert len({cell.mean for row in reports[-1].tables[0].cells for cell in row}) > 3


def test_the_full_sweep_is_the_papers_66_settings(collection):
    assert len(filled(next(run_study("parameters", collection, Protocol(settings=SMALL, full=True))))) == 66


def test_unseen_classes_stay_out_of_the_dictionary(collection, monkeypatch):
    trained, judged = spy_on(monkeypatch, Bench, "dictionary"), spy_on(monkeypatch, Bench, "judge")
    list(run_study("unseen", collection, Protocol(methods=("scip-ksvd",), settings=SMALL, repeats=1)))
    overlaps = [
        bool({made.items[number].label for number in subset} & {probe.label for probe in trial.probes})
        for (made, _, _, subset), (*_, trial) in zip(trained, judged, strict=True)
    ]
    sizes = [len(call[-1]) for call in trained]
    assert overlaps == [False] * 4 + [True]
    assert sizes[:3] == [sizes[3] * share // 4 for share in (1, 2, 3)]


def test_robustness_degrades_the_queries_and_can_be_reproduced(command, symbols_folder, tmp_path):
    options = "--method", "gfd", "--repeats", 2, "--seed", 3, "-o", tmp_path / "out.svg"
    report = command("experiment", "robustness", symbols_folder, *options, "--format", "json")
    turned, distorted = (
        report["tables"][f"AUC-PR by {name}"]["gfd"] for name in ("rotation (degrees)", "distortion")
    )
    assert turned["0"]["samples"] == distorted["0"]["samples"]
    assert distorted["1"]["mean"] < turned["90"]["mean"] == pytest.approx(turned["0"]["mean"], abs=0.05)
    assert command(*shlex.split(report["command"])[1:], "--format", "json") == report


def test_compression_sets_three_feature_sets_beside_dtw(command, words_folder):
    options = "--repeats", 1, "--set", "gaussians=16", "--format", "json"
    table = command("experiment", "compression", words_folder, *options)["tables"][
        "AUC-PR by compression factor"
    ]
    assert len(table) == 3 and list(table["lgh"]) == ["0.1", "0.2", "0.4", "0.7", "1", "DTW"]
    assert table["lgh"]["DTW"]["mean"] > 0.5 < table["lgh"]["0.4"]["mean"]


def test_own_vectors_join_the_comparison(command, collection, tmp_path):
    labels = sorted({item.label for item in collection.items})
    lines = [
        ",".join([item.name, *(str(int(item.label == label)) for label in labels)])
        for item in collection.items
    ]
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    poor = "--method", "gfd", "--set", "radial=1", "--set", "angular=1"
    options = *poor, "--vectors", tmp_path / "mine.csv", "--format", "json"
    scores = command("experiment", "compare", collection.path, *options)["tables"]["Scores"]
    assert scores["mine.csv"]["AUC-PR"] == {"mean": 1, "samples": [1] * 10, "best": True, "mark": ""}
    assert scores["gfd"]["AUC-PR"]["mark"] == "(-)"


def test_a_study_can_be_cancelled(collection):
    with pytest.raises(Cancelled):
        next(run_study("compare", collection, Protocol(), Listener("Running the study")))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["compression", "--kind", "symbols"], "not for symbols"),
        (["parameters", "--set", "epsilon=0.3"], "chooses"),
        (["unseen", "--method", "gfd"], "no dictionary"),
        (["compare", "--method", "gfd", "--method", "dtw"], "not a method for symbols"),
        (["compare", "--method", "gfd", "--set", "atoms=9"], "'atoms'"),
    ],
)
def test_options_that_would_be_ignored_are_refused(command, symbols_folder, words, cause):
    assert cause in command("experiment", *words, symbols_folder, status=2)
