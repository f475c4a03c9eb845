import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from symbrowser.spotting.searches import Place, Search, forget_pages, resumed, save_search, saved_searches

from symbrowser.collection.boxes import Annotation, read_boxes
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import UsageError
from symbrowser.core.geometry import Box
from symbrowser.evaluation.annotated import count_accuracy, evaluate_spotting, judge_review
from symbrowser.export.hits import export_marks
from symbrowser.export.marked_pages import colour_for
from symbrowser.samples.catalogue import write_sample
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.search.counting import count_legend, marks_of
from symbrowser.search.legends import own_searches
from symbrowser.search.model import Query
from symbrowser.search.pages import index_pages
from tests.spotting.sheets import are_at, indexed, iou, lamps_and_motors, paper, stamp

PAGE, LAMPS, MOTORS = lamps_and_motors()


@pytest.fixture
def index(tmp_path):
    return indexed(tmp_path / "pages", PAGE)


@pytest.fixture
def review(index):
    return index.review(index.boxed(0, LAMPS[0]))


def spot_on(review, box):
    return next(spot for spot in review.spots if iou(spot.box, box) > 0.5)


def judged(index, review, verdicts):
    return index.reviewed(review.search.judged(verdicts), review.found)


def test_the_threshold_moves_without_undoing_verdicts(index, review):
    review = judged(
        index, review, {spot_on(review, LAMPS[1]).place: False, spot_on(review, MOTORS[0]).place: True}
    )
    assert are_at(review.with_threshold(2).counted(), MOTORS[:1])
    assert not review.with_threshold(-9).counts(spot_on(review, LAMPS[1]))


def test_a_rejection_pushes_its_look_alikes_down_and_nothing_else(index, review):
    after = judged(index, review, {spot_on(review, MOTORS[0]).place: False})
    drop = [spot_on(review, box).score - spot_on(after, box).score for box in (*MOTORS[1:], *LAMPS)]
    assert min(drop[:2]) > 0.1 and drop[2:] == [0] * 4


def test_a_hit_added_by_hand_counts_until_it_is_withdrawn(index, review):
    place = Place(int(index.digests[0]), Box(5, 380, 20, 20))
    added = judged(index, review, {place: True})
    assert are_at(added.counted(), [*LAMPS, place.box]) and added.status(added.spots[0]) == "added"
    assert are_at(judged(index, added, {place: None}).counted(), LAMPS)


def test_a_review_survives_moving_and_renaming_the_pages(index, review, tmp_path):
    search = replace(review.search, name="lamp", threshold=0.85).judged(
        {spot_on(review, LAMPS[3]).place: False}
    )
    save_search(search, index.digests)
    (tmp_path / "København").mkdir()
    (tmp_path / "pages" / "1.png").rename(tmp_path / "København" / "fol. 2r א.PNG")
    moved = index_pages(open_collection(tmp_path / "København"), kind="symbols")
    (saved,) = saved_searches(moved.digests)
    assert (saved.name, saved.threshold, saved.source) == ("lamp", 0.85, search.source)
    assert are_at(moved.review(saved).counted(), LAMPS[:3])
    assert resumed(moved.boxed(0, LAMPS[0])).verdicts == search.verdicts
    assert saved_searches([1]) == []
    forget_pages(moved.digests.tolist())
    assert saved_searches(moved.digests) == [] and not resumed(moved.boxed(0, LAMPS[0])).verdicts


def test_each_place_has_one_name_and_the_users_word_wins(tmp_path):
    page = paper(500, 160)
    boxes = [stamp(page, name, 90 + 160 * at, 80, 90) for at, name in enumerate(["diode", "led", "diode"])]
    index = indexed(tmp_path, page)
    diode, led = (Search(Query((draw_symbol(name, 90),)), name, threshold=0.7) for name in ("diode", "led"))
    assert len(index.review(diode).counted()) == 3  # a light-emitting diode holds a whole diode
    assert count_legend(index, [diode, led]).rows() == [["diode", 2, 2], ["led", 1, 1]]
    led = led.judged({Place(int(index.digests[0]), boxes[0]): True})
    assert count_legend(index, [diode, led]).rows() == [["diode", 1, 1], ["led", 2, 2]]


def test_the_sample_is_counted_exactly_from_its_own_legend(tmp_path):
    write_sample("drawings", tmp_path, count=1)
    collection = open_collection(tmp_path)
    index = index_pages(collection)
    legend, _ = own_searches(collection, index.digests)
    assert count_accuracy(count_legend(index, legend), read_boxes(collection)) == (1, 1)


def test_every_export_shows_the_verdicts_on_screen(index, review, tmp_path):
    review = judged(
        index, review, {spot_on(review, LAMPS[1]).place: False, spot_on(review, LAMPS[2]).place: True}
    )
    for suffix in ("csv", "json", "zip", "pdf"):
        export_marks(tmp_path / f"hits.{suffix}", index, marks_of(review, "=Λαμπ", review.marked()))
    kept = review.counted()

    rows = list(csv.DictReader((tmp_path / "hits.csv").read_text("utf-8-sig").splitlines()))
    assert sorted((row["status"], row["counted"]) for row in rows) == [
        ("accepted", "yes"), ("automatic", "yes"), ("automatic", "yes"), ("rejected", "no"),
    ]  # fmt: skip
    assert {row["name"] for row in rows} == {"'=Λαμπ"}

    coco = json.loads((tmp_path / "hits.json").read_text())
    assert coco["images"] == [{"id": 1, "file_name": "1.png", "width": 640, "height": 420}]
    (tmp_path / "hits.json").rename(tmp_path / "pages" / "hits.json")
    assert set(read_boxes(index.collection)) == {Annotation("1.png", spot.box, "=Λαμπ") for spot in kept}

    with zipfile.ZipFile(tmp_path / "hits.zip") as crops:
        assert len(crops.namelist()) == 3

    with pypdfium2.PdfDocument(tmp_path / "hits.pdf") as document:
        page = document[0]
        picture = page.render(640 / page.get_width(), rev_byteorder=True).to_numpy()[..., :3].astype(int)
        assert page.get_textpage().get_text_range().count("=Λαμπ") == 3
    coloured = np.abs(picture - colour_for(0)).sum(axis=2) < 90
    outlined = [
        coloured[box.y + box.height - 4 : box.y + box.height + 4, box.x + box.width // 2].any()
        for box in LAMPS
    ]
    assert outlined == [True, False, True, True]

    with pytest.raises(UsageError, match=r"\.csv"):
        export_marks(tmp_path / "hits.xls", index, [])


def test_average_precision_leaves_out_the_query_and_charges_for_what_is_never_found(index, review):
    order = [
        next(at for at, box in enumerate(LAMPS) if iou(spot.box, box) > 0.5) for spot in review.spots[:4]
    ]
    others = [at for at in order if at]
    truth = [
        Annotation("1.png", box, "lamp")
        for box in (LAMPS[0], LAMPS[others[0]], LAMPS[others[2]], Box(0, 400, 9, 9))
    ]
    judgement = judge_review(index, review, truth)
    assert judgement.right[order.index(0)] is None
    assert judgement.curve.average_precision == pytest.approx((1 / 1 + 2 / 3 + 0) / 3)


def test_a_clean_page_is_evaluated_as_perfect(index):
    truth = [
        Annotation("1.png", box, name)
        for name, boxes in (("lamp", LAMPS), ("motor", MOTORS))
        for box in boxes
    ]
    evaluation = evaluate_spotting(index, truth)
    assert (evaluation.map, evaluation.precision, evaluation.recall, evaluation.queries) == (1, 1, 1, 2)
