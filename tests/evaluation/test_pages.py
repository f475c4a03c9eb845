import json
from statistics import mean

import pytest
import pytrec_eval

from symbrowser import evaluate_spotting, open_project, read_boxes, write_sample
from symbrowser.collection.boxes import Annotation
from symbrowser.core.geometry import Box
from symbrowser.evaluation.judgement import judge_pages
from tests.search.sheets import LETTER, boxed, hit_on, indexed, iou, lamps_and_motors, letter
from tests.support import save_image

PAGE, LAMPS, MOTORS = lamps_and_motors()
TRUTH = [
    Annotation("1.png", box, name) for name, boxes in (("lamp", LAMPS), ("motor", MOTORS)) for box in boxes
]


def annotate(folder, truth):
    rows = (",".join(map(str, (page, label, *box))) for page, box, label in truth)
    (folder / "boxes.csv").write_text("\n".join(["image,label,x,y,width,height", *rows]))
    return folder


def test_average_precision_leaves_out_the_query_and_charges_for_what_is_never_found(tmp_path):
    index = indexed(tmp_path, PAGE)
    review = index.review(boxed(index, LAMPS[0]))
    others = sorted(LAMPS[1:], key=lambda box: hit_on(review, box).rank)
    truth = [Annotation("1.png", box, "lamp") for box in (LAMPS[0], others[0], others[2], Box(0, 400, 9, 9))]
    judgement = judge_pages(review, truth)
    assert judgement.left_out[hit_on(review, LAMPS[0]).rank - 1]
    assert judgement.curve.average_precision == pytest.approx((1 / 1 + 2 / 3 + 0) / 3)


def test_a_clean_page_is_evaluated_as_perfect(tmp_path):
    evaluation = evaluate_spotting(indexed(tmp_path, PAGE), TRUTH)
    assert (evaluation.map, evaluation.precision, evaluation.recall, evaluation.queries) == (1, 1, 1, 7)


def test_an_outside_evaluator_gets_the_commands_figures_on_pages(command, tmp_path):
    save_image(tmp_path / "pages" / "1.png", PAGE)
    mislabelled = [
        TRUTH[0]._replace(label="motor"),
        *TRUTH[1:],
        Annotation("1.png", Box(0, 400, 9, 9), "lamp"),
    ]
    exports = [word for suffix in ("run", "qrels", "html") for word in ("-o", tmp_path / f"a.{suffix}")]
    ours = command("evaluate", annotate(tmp_path / "pages", mislabelled), "--kind", "symbols", *exports)
    run = pytrec_eval.parse_run((tmp_path / "a.run").read_text().splitlines())
    qrels = pytrec_eval.parse_qrel((tmp_path / "a.qrels").read_text().splitlines())
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(run).values()
    assert ours["map"] == pytest.approx(mean(query["map"] for query in theirs)) and 0.3 < ours["map"] < 0.9
    assert (ours["queries"], ours["items"]) == (7, 8)  # the box with no ink cannot be a query


def test_word_methods_are_compared_on_pages_and_the_report_names_their_dictionaries(command, tmp_path):
    truth = []
    for seed in (0, 1):
        page, words = letter(LETTER, seed)
        save_image(tmp_path / f"{seed}.png", page)
        truth += [Annotation(f"{seed}.png", box, text) for text, box in words]
    ours = command(
        "evaluate", annotate(tmp_path, truth), "--pages", "--typed", "--also", "dtw", "--max-queries", 3
    )
    assert ours["map"] > 0.8 and ours["others"]["dtw"]["map"] > 0.3
    dictionary = open_project(tmp_path).index(pages=True, kind="words").cutouts.dictionary
    assert ours["dictionaries"]["reader"].startswith(dictionary.key[:12])
    assert "--pages" in json.dumps(ours["command"])


def test_the_sample_is_counted_exactly_from_its_own_legend(tmp_path):
    write_sample("drawings", tmp_path, count=1)
    project = open_project(tmp_path)
    project.index()
    marks, truth = project.count().marks, read_boxes(project.collection)
    assert len(marks) == len(truth)
    assert all(any(hit.name == label and iou(hit.box, box) > 0.5 for hit in marks) for _, box, label in truth)
