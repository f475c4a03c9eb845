import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbrowser.core.errors import Cancelled, SymbrowserError, UsageError
from symbrowser.core.geometry import Box
from symbrowser.core.method import Pose, Sizes
from symbrowser.features import page_edges
from symbrowser.features.page_edges import edges_of, ink_of
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.search.candidates import Candidates, one_per_place
from symbrowser.search.model import Query, Search
from symbrowser.search.symbols import sweep
from symbrowser.search.symbols.scoring import automatic_threshold
from symbrowser.search.symbols.template import make_template, pose_of, rotation
from symbrowser.search.symbols.verification import fit
from symbrowser.synthesis.degradation import add_kanungo_noise
from tests.search.sheets import are_at, boxed, indexed, iou, lamps_and_motors, paper, paste, stamp, write
from tests.support import Listener


def test_edge_points_lie_on_a_disc_and_point_into_it(monkeypatch):
    monkeypatch.setattr(page_edges, "_BAND_ROWS", 37)
    y, x = np.mgrid[:200, :200] + 0.5
    ink = (255 * np.clip(60.5 - np.hypot(x - 90.3, y - 100.7), 0, 1)).astype(np.uint8)
    found = edges_of(ink, 1)
    x, y, direction = (found.points - (2 * 90.3, 2 * 100.7, 0)).T
    assert np.abs(np.hypot(x, y) - 120).max() < 0.4
    assert np.cos(direction - np.arctan2(-y, -x)).min() > 0.99
    assert len(x) == pytest.approx(8 * 60 / np.sqrt(2), abs=8)  # one for each row or column that it crosses
    row = found.points[found.rows[100] : found.rows[101]]
    assert (row[:, 1] // 2).tolist() == [100, 100]


def test_ink_is_the_same_on_grey_paper_under_a_shadow_and_a_black_wall_stays_ink():
    page, _, _ = lamps_and_motors()
    page[:, :30] = 0
    shaded = ((0.2 + 0.8 * page / 255) * np.linspace(170, 230, page.shape[1])).astype(np.uint8)
    assert np.mean((ink_of(shaded) > 127) != (page < 128)) < 0.003


@settings(max_examples=15)
@given(st.floats(-180, 180), st.floats(0.7, 1.5), st.booleans())
def test_fitting_recovers_a_planted_pose(degrees, scale, mirrored):
    template, page = make_template(draw_symbol("amplifier", 60)), paper(200, 200)
    stamp(page, "amplifier", 100, 100, 60 * scale, angle=degrees, mirrored=mirrored)
    guess = rotation(np.radians(6 - degrees)) @ np.diag([-1 if mirrored else 1, 1]) @ rotation(template.angle)
    found = edges_of(ink_of(page), 0)
    found.points.flags.writeable = found.rows.flags.writeable = False
    guess *= template.size * scale * 1.08
    hull = template.hull @ guess.T
    centre = 100 - (hull.min(axis=0) + hull.max(axis=0)) / 2
    fits = fit(template, found, [np.column_stack([guess, centre])[None]], 0)
    pose = pose_of(template, fits.frames)
    assert pose.mirrored[0] == mirrored
    assert np.cos(pose.angle[0] + np.radians(degrees)) > np.cos(np.radians(3))
    assert pose.scale[0] == pytest.approx(scale, rel=0.06)


def test_a_symbol_is_found_at_any_angle_mirrored_and_from_a_third_to_three_times_its_size(tmp_path):
    page = paper(900, 560)
    poses = [(90, 90, 90, 0, False), (240, 90, 90, 37, False), (390, 90, 90, 205, True)]
    poses += [(540, 90, 30, 90, False), (700, 110, 150, 310, False), (250, 370, 270, 15, True)]
    boxes = [
        stamp(page, "amplifier", x, y, size, angle=angle, mirrored=flip) for x, y, size, angle, flip in poses
    ]
    stamp(page, "loudspeaker", 600, 380, 90)
    stamp(page, "and-gate", 780, 380, 90)
    assert are_at(indexed(tmp_path, page).search(draw_symbol("amplifier", 90), top=6), boxes)


def test_a_symbol_is_found_on_a_wire_a_wall_and_text_and_in_a_noisy_scan(tmp_path):
    page, lamps, _ = lamps_and_motors()
    cv2.line(page, (0, 100), (50, 100), 0, 2)
    cv2.line(page, (170, 20), (290, 200), 0, 2)
    page[lamps[2].y - 12 : lamps[2].y + 1, 300:470] = 0
    write(page, "H12 230V", 535, 128)
    index = indexed(tmp_path, page, add_kanungo_noise(page, 0.3, np.random.default_rng(0)))
    hits = index.search(draw_symbol("lamp", 70), top=8)
    assert all(are_at([hit for hit in hits if hit.position == at], lamps) for at in (0, 1))


def test_an_edge_buried_in_a_wall_costs_less_than_one_that_is_missing(tmp_path):
    page = paper(500, 220)
    walled, open_topped = stamp(page, "double-bed", 120, 120, 130), stamp(page, "double-bed", 380, 120, 130)
    page[20 : walled.y + 3, 10:240] = 0
    page[: open_topped.y + 4, 260:] = 255
    first, second = indexed(tmp_path, page).search(draw_symbol("double-bed", 130), top=2)
    assert iou(first.box, walled) > 0.9 and first.score > max(second.score, 0.9)


@pytest.mark.parametrize(
    ("pose", "found"), [(Pose(), [0, 1, 2]), (Pose(rotation=False), [0, 2]), (Pose(mirror=False), [0, 1])]
)
def test_the_pose_switches_are_honoured(tmp_path, pose, found):
    page, letter = paper(480, 160), paper(70, 90)
    cv2.polylines(letter, [np.array([(4, 86), (4, 4), (66, 4), (66, 20), (4, 45), (40, 45)])], False, 0, 3)
    pictures = (letter, np.rot90(letter), letter[:, ::-1])
    boxes = [paste(page, picture, 80 + 160 * at, 80) for at, picture in enumerate(pictures)]
    hits = indexed(tmp_path, page).search(Query((letter,), pose=pose))
    assert are_at(hits, [boxes[at] for at in found])


@pytest.mark.parametrize(
    ("sizes", "found"),
    [(Sizes(), [0, 1, 2]), (Sizes(0.9, 1.1), [1]), (Sizes(1.5, 3), [2]), (Sizes(0.4, 1), [0, 1])],
)
def test_only_the_sizes_asked_for_are_found(tmp_path, sizes, found):
    page = paper(520, 220)
    boxes = [stamp(page, "lamp", x, 110, size) for x, size in ((50, 45), (170, 90), (380, 180))]
    hits = indexed(tmp_path, page).search(Query((draw_symbol("lamp", 90),), sizes=sizes), top=len(found) + 1)
    assert are_at([hit for hit in hits if hit.score > 0.8], [boxes[at] for at in found])


def test_each_of_several_examples_finds_its_own_and_explains_it(tmp_path):
    page = paper(640, 300)
    lamps = [stamp(page, "lamp", 80 + 150 * at, 70) for at in range(3)]
    sofas = [stamp(page, "sofa", 120 + 200 * at, 210, 110) for at in range(2)]
    index = indexed(tmp_path, page)
    review = index.review(Search.of(Query((draw_symbol("lamp", 70), draw_symbol("sofa", 110)))))
    assert are_at(review.counted(), lamps + sofas)
    for number in range(5):
        overlay = index.explain(review, number)[0]
        assert np.corrcoef(overlay.query.ravel(), overlay.hit.ravel())[0, 1] > 0.85


def test_a_sheet_of_300_identical_symbols_counts_300(tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "_BAND_CELLS", 20_000)  # some of them then straddle two bands
    page, picture = paper(1280, 800), draw_symbol("lamp", 48)
    for at in range(300):
        paste(page, picture, 40 + 63 * (at % 20), 35 + 52 * (at // 20))
    assert len(indexed(tmp_path, page).search(picture)) == 300


def test_five_drains_are_five_whether_boxed_on_the_plan_or_in_the_legend(tmp_path):
    page = paper(900, 420)
    drains = [stamp(page, "shower", 70 + 110 * at, 80 + 60 * at, 50) for at in range(5)]
    entries = {}
    for row, name in enumerate(["toilet", "shower", "sofa"]):
        entries[name] = stamp(page, name, 700, 70 + 80 * row, 56)
        write(page, name.upper(), 760, 76 + 80 * row)
    index = indexed(tmp_path, page)
    for box in (drains[2], entries["shower"]):
        review = index.review(boxed(index, box))
        assert are_at(review.counted(), drains)
        assert review.hit(5).status == "in legend"


def test_a_labelled_column_of_one_symbol_is_no_legend(tmp_path):
    page = paper()
    lamps = [stamp(page, "lamp", 100, 70 + 70 * row) for row in range(5)]
    for row in range(5):
        write(page, f"LAMP {row}", 160, 76 + 70 * row)
    assert are_at(indexed(tmp_path, page).search(draw_symbol("lamp", 70)), lamps)


def test_a_tiny_circle_on_a_sheet_of_the_letter_o_warns_and_counts_nothing(tmp_path):
    page, circle = paper(300, 120), paper(10, 10)
    cv2.circle(circle, (5, 5), 3, 0, 1, cv2.LINE_AA)
    for row in range(4):
        write(page, "O O o O O o O O o O O", 10, 25 + 25 * row, 0.45)
    index, listener = indexed(tmp_path, page), Listener()
    assert index.search(circle, progress=listener) == []
    assert "pixels across" in listener.notes[0]
    assert index.search(circle, top=5)


def test_a_symbol_that_is_not_there_counts_nothing(tmp_path):
    assert indexed(tmp_path, lamps_and_motors()[0]).search(draw_symbol("spiral-stairs", 70)) == []


def test_hits_stream_page_by_page_and_do_not_depend_on_the_threads(tmp_path, monkeypatch):
    page, _, _ = lamps_and_motors()
    index, query = indexed(tmp_path, page, page[::-1].copy()), Query((draw_symbol("lamp", 70),))
    results = []
    for threads in "13":
        monkeypatch.setenv("SYMBROWSER_THREADS", threads)
        parts = [part for part in index.find(query) if len(part)]
        assert [set(part.positions) for part in parts] == [{0}, {1}]
        results.append(Candidates.join(parts).scores.tolist())
    assert results[0] == results[1]
    with pytest.raises(Cancelled):
        index.search(query, progress=Listener(cancel_at="Searching pages"))


def test_a_hit_is_explained_by_laying_it_over_the_query(tmp_path):
    page = paper(300, 300)
    box = stamp(page, "grand-piano", 150, 150, 180, angle=30, mirrored=True, pen=4)
    index = indexed(tmp_path, page)
    review = index.review(Search.of(Query((draw_symbol("grand-piano", 90),))))
    overlay = index.explain(review, 0)[0]
    assert iou(review.hit(0).box, box) > 0.85
    assert "mirrored, turned by 30°" in overlay.caption
    assert np.corrcoef(overlay.query.ravel(), overlay.hit.ravel())[0, 1] > 0.85


def test_odd_queries_give_hits_or_a_message(tmp_path):
    index = indexed(tmp_path, lamps_and_motors()[0], np.array([[0, 255, 255]], np.uint8))
    line = np.pad(np.zeros((1, 90), np.uint8), 3, constant_values=255)
    for query in (line, draw_symbol("lamp", 3000, pen=30)):
        assert all(np.isfinite(hit.score) for hit in index.search(query, top=5))
    with pytest.raises(SymbrowserError, match="no ink"):
        index.search(Query((paper(40, 40),)))
    with pytest.raises(SymbrowserError, match="no ink in that box"):
        index.boxed(0, Box(5, 5, 20, 20))
    with pytest.raises(UsageError, match="searched for words"):
        index.search(Query(text="lamp"))


@pytest.mark.parametrize(
    ("scores", "counted"),
    [
        ([0.99, 0.95, 0.93, 0.92, 0.78, 0.77, 0.6], 4),
        ([0.99, 0.7, 0.69], 1),
        ([0.97] * 3, 3),
        ([0.7, 0.5], 0),
    ],
)
def test_the_threshold_falls_in_the_gap(scores, counted):
    assert np.count_nonzero(np.array(scores) >= automatic_threshold(np.array(scores))) == counted


def test_one_box_is_kept_for_each_place_on_each_page():
    boxes = np.array([(0, 0, 10, 10), (2, 2, 4, 4), (8, 0, 10, 10), (0, 0, 10, 10)])
    assert one_per_place(np.array([0, 0, 0, 1]), boxes, np.array([0.9, 0.8, 0.5, 0.7])).tolist() == [0, 3, 2]
