import numpy as np
import pytest

from symbrowser import Query, Search, build_index, count_legend, open_collection
from symbrowser.core.geometry import Box
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.search.model import Example, Region, Remark
from tests.search.sheets import are_at, boxed, hit_on, indexed, lamps_and_motors, paper, stamp
from tests.support import symbol

PAGE, LAMPS, MOTORS = lamps_and_motors()


@pytest.fixture
def index(tmp_path):
    return indexed(tmp_path / "pages", PAGE)


@pytest.fixture
def review(index):
    return index.review(boxed(index, LAMPS[0], name="lamp"))


def judged(index, review, verdicts):
    return index.review(review.search.judged(verdicts))


def entry(name, image, **fields):
    return Search((Example(image),), name=name, **fields)


def test_the_threshold_moves_without_undoing_verdicts(index, review):
    review = judged(
        index, review, {hit_on(review, LAMPS[1]).region: False, hit_on(review, MOTORS[0]).region: True}
    )
    assert are_at(review.with_threshold(2).counted(), MOTORS[:1])
    assert not hit_on(review.with_threshold(-9), LAMPS[1]).counted


def test_a_threshold_holds_only_on_the_scale_that_it_was_set_on(review):
    assert review.with_threshold(2, "page-search").counted() == []
    assert are_at(review.with_threshold(2, "dtw").counted(), LAMPS)


def test_a_rejection_pushes_its_look_alikes_down_and_nothing_else(index, review):
    after = judged(index, review, {hit_on(review, MOTORS[0]).region: False})
    drop = [hit_on(review, box).score - hit_on(after, box).score for box in (*MOTORS[1:], *LAMPS)]
    assert min(drop[:2]) > 0.1 and drop[2:] == [0] * 4


def test_rejecting_one_copy_does_not_doom_the_others_when_the_example_is_a_little_unlike_them(index):
    review = index.review(entry("lamp", draw_symbol("lamp", 60, pen=4)))
    after = judged(index, review, {hit_on(review, LAMPS[1]).region: False})
    assert [hit_on(after, box).counted for box in LAMPS] == [True, False, True, True]


def test_an_accepted_hit_lifts_its_look_alikes_and_lowers_nothing(index, review):
    after = judged(index, review, {hit_on(review, MOTORS[0]).region: True})
    gain = [hit_on(after, box).score - hit_on(review, box).score for box in (*MOTORS[1:], *LAMPS)]
    assert min(gain[:2]) > 0.04 and gain[2:] == [0] * 4


def test_a_hit_added_by_hand_counts_until_it_is_withdrawn(index, review):
    region = Region(review.hit(0).region.page_id, Box(5, 380, 20, 20))
    added = judged(index, review, {region: True})
    assert are_at(added.counted(), [*LAMPS, region.box]) and added.hit(0).status == "added"
    assert are_at(judged(index, added, {region: None}).counted(), LAMPS)


def test_verdicts_on_pages_that_are_not_here_change_nothing(index, review):
    strays = {
        Region(7, LAMPS[1]): False,
        Region(7, MOTORS[0]): True,
        review.hit(0).region._replace(box=None): False,
    }
    assert judged(index, review, strays).best(9) == review.best(9)


def test_each_place_has_one_name_and_the_users_word_wins(tmp_path):
    page = paper(500, 160)
    boxes = [stamp(page, name, 90 + 160 * at, 80, 90) for at, name in enumerate(["diode", "led", "diode"])]
    index = indexed(tmp_path, page)
    diode, led = (entry(name, draw_symbol(name, 90), threshold=0.7) for name in ("diode", "led"))
    assert len(index.review(diode).counted()) == 3  # a light-emitting diode holds a whole diode
    counts = count_legend(index, [diode, led])
    assert counts.rows() == [["diode", 2, 2], ["led", 1, 1]]
    (lost,) = (hit for hit in counts.hits if (hit.name, hit.status) == ("diode", "other name"))
    assert are_at([lost], boxes[1:2], 0.4)
    led = led.judged({Region(lost.region.page_id, boxes[0]): True})
    (first,) = (hit for hit in count_legend(index, [diode, led]).marks if hit.box.x < 150)
    assert (first.name, first.status) == ("led", "accepted")


def test_a_hit_with_a_name_of_its_own_counts_under_that_in_the_list_and_the_table(index, review):
    motor = entry("motor", draw_symbol("motor", 70))
    remarks = {
        hit_on(review, LAMPS[1]).region: Remark("motor"),
        hit_on(review, LAMPS[2]).region: Remark("beacon", "red"),
        hit_on(review, LAMPS[3]).region: Remark(note="check on site"),
    }
    counts = count_legend(index, [review.search, motor], remarks=remarks)
    assert counts.totals == {"lamp": 2, "motor": 4, "beacon": 1}
    assert are_at(index.review(review.search, remarks).counted(), [LAMPS[0], LAMPS[3]])
    assert sorted(hit.note for hit in counts.marks if hit.note) == ["check on site", "red"]


def test_the_questions_are_the_unjudged_hits_nearest_the_threshold(index, review):
    search = judged(index, review, {hit_on(review, LAMPS[1]).region: True}).with_threshold(0.9).search
    counts = count_legend(index, [search])
    distances = [abs(hit.score - 0.9) for hit in counts.questions]
    assert distances == sorted(distances) and {hit.verdict for hit in counts.questions} == {None}
    assert {hit.counted for hit in counts.questions} == {True, False}


def test_cutouts_are_counted_by_the_same_rules(symbols_folder):
    index = build_index(open_collection(symbols_folder))
    legend = [entry(name, symbol(name, 9)) for name in ("lamp", "stairs")]
    counts = count_legend(index, legend)
    assert counts.rows() == [["lamp", 4], ["stairs", 4]] and counts.header == ["name", "total"]
    assert [hit.item.label for hit in counts.marks] == [hit.name for hit in counts.marks]
    remarks = {counts.marks[0].region: Remark("stairs")}
    assert count_legend(index, legend, remarks=remarks).totals == {"lamp": 3, "stairs": 5}


def test_the_scores_of_the_api_are_in_the_order_of_its_hits(symbols_folder):
    index = build_index(open_collection(symbols_folder))
    plain = index.search(symbol("earth"), top=99)
    query = Query((symbol("earth"),), verdicts={plain[1].digest: False, plain[20].digest: True})
    scores = index.scores(query)
    assert [scores[hit.position] for hit in index.search(query, 99)] == list(-np.sort(-scores))
