import csv
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest

from symbrowser.core.geometry import Box
from symbrowser.samples.symbol_sample import draw_symbol
from tests.gui.gestures import LEFT, choose_in, click_card, drag, drop, press
from tests.search.sheets import LETTER, are_at, boxed, lamps_and_motors, letter
from tests.support import save_image

_PAGE, LAMPS, MOTORS = lamps_and_motors()
PAGE = np.pad(_PAGE, ((0, 900), (0, 1100)), constant_values=255)
for wall in (700, 1100, 1500):
    PAGE[60:1260, wall : wall + 6] = PAGE[wall - 250 : wall - 244, 700:1506] = 0


@pytest.fixture
def pages(window, settle, tmp_path):
    second = PAGE.copy()
    second[:200, :640] = 255
    save_image(tmp_path / "sheets" / "1.png", PAGE)
    save_image(tmp_path / "sheets" / "2.png", second)
    window.session.open(tmp_path / "sheets")
    settle(window)
    assert window.session.holds_pages
    return window.views.current


@pytest.fixture
def box(pages, window, settle):
    """Drag a box round a place on the page, as a user does."""

    def box(place, **options):
        area = pages.page.canvas.to_screen.mapRect(QRectF(*place).adjusted(-4, -4, 4, 4)).toRect()
        drag(
            pages.page.canvas,
            area.topLeft().toTuple(),
            area.center().toTuple(),
            area.bottomRight().toTuple(),
            **options,
        )
        settle(window)

    return box


def counted(pages):
    return pages.controller.answer.review.counted()


def test_a_dragged_box_is_found_on_the_page_and_in_the_list(pages, box):
    box(MOTORS[0])
    assert pages.hits.summary.text() == "6 on 2 pages" and pages.page.bars.counts == [3, 3]
    assert are_at(pages.page.canvas.boxes, MOTORS)


def test_one_key_goes_to_a_hit_in_its_context_and_back(pages, box, window, settle):
    box(MOTORS[0])
    hit = next(hit for hit in counted(pages) if hit.position == 1)
    click_card(pages.hits.grid, hit.rank - 1)
    settle(window)
    canvas, before = pages.page.canvas, pages.page.canvas.to_screen
    pages.hits.grid.setFocus()
    press(pages.hits.grid, "Space")
    assert pages.page.chooser.currentText() == "2.png" and canvas.scale > 2 * before.m11()
    assert QRectF(*hit.box).contains(canvas.to_scene(QPointF(canvas.rect().center())))
    assert pages.inspector.exhibits.exhibits[0].title == "Overlay"
    press(pages.hits.grid, "Space")
    assert canvas.to_screen == before


def test_verdicts_outlast_the_threshold_and_reopening_and_can_be_undone(
    pages, box, window, settle, choose, tmp_path
):
    box(LAMPS[0])
    click_card(pages.hits.grid, 1)
    for key in ("X", "Return"):
        press(pages.hits.grid, key)
        settle(window)
    assert len(counted(pages)) == 3
    press(pages.hits.threshold.slider, "End")
    assert [hit.verdict for hit in counted(pages)] == [True]

    path = choose(tmp_path / "hits.csv")
    press(window, "Ctrl+E")
    settle(window)
    statuses = [row["status"] for row in csv.DictReader(path.read_text().splitlines())]
    assert [status for status in statuses if status != "below threshold"] == ["accepted", "rejected"]

    for _ in range(2):
        pages.undo_stack.undo()
    press(pages.hits.threshold.slider, "End")
    settle(window)
    press(pages.hits.threshold.slider, "End")
    assert counted(pages) == []
    window.session.close()
    window.session.open((tmp_path / "sheets").rename(tmp_path / "moved"))
    settle(window)
    assert list(pages.controller.search.verdicts.values()) == [False] and counted(pages) == []


def test_a_missed_hit_is_added_by_hand(pages, box):
    box(LAMPS[0])
    QTest.mouseClick(pages.page.tools.button(1), LEFT)
    box(Box(900, 900, 80, 60))
    assert are_at(counted(pages), [*LAMPS, Box(900, 900, 80, 60)])


def test_named_boxes_and_files_become_a_table_of_counts(pages, box, window, settle, choose, tmp_path):
    box(LAMPS[0])
    QTest.keyClicks(pages.query.name, "<b>lamp")
    press(pages.query.name, "Return")
    pages.saved.load(save_image(tmp_path / "key" / "motor.png", draw_symbol("motor", 70)).parent)
    settle(window)
    QTest.mouseClick(pages.saved.counter, LEFT)
    settle(window)
    model = pages.counts.table.model()
    shown = [[model.index(row, column).data() for column in range(4)] for row in range(2)]
    assert shown == [["<b>lamp", "4", "4", "0"], ["motor", "6", "3", "3"]]
    assert sorted(each.label for each in pages.page.canvas.boxes) == ["<b>lamp"] * 4 + ["motor"] * 3
    path = choose(tmp_path / "counts.csv")
    pages.counts.save_table()
    settle(window)
    assert list(csv.reader(path.read_text().splitlines()))[1:] == shown


def test_a_dropped_image_is_a_query_and_the_last_search_is_one_step_back(
    pages, box, window, settle, tmp_path
):
    box(MOTORS[0])
    drop(window, save_image(tmp_path / "lamp.png", draw_symbol("lamp", 140, pen=4)))
    settle(window)
    assert are_at(counted(pages), LAMPS)
    press(window, "Alt+Left")
    settle(window)
    assert len(counted(pages)) == 6


def test_a_sketch_of_any_size_is_a_query(pages, window, settle):
    pages.new_sketch()
    ring = [
        (round(95 + 36 * np.cos(turn)), round(55 + 36 * np.sin(turn))) for turn in np.linspace(0, 6.29, 30)
    ]
    for stroke in (
        ring,
        [(70, 30), (120, 80)],
        [(70, 80), (120, 30)],
        [(33, 55), (59, 55)],
        [(131, 55), (157, 55)],
    ):
        drag(pages.query.pad, *stroke)
    settle(window)
    assert are_at(pages.controller.answer.review.best(4), LAMPS, 0.5)


def test_a_box_can_be_drawn_with_the_keyboard(pages):
    canvas, boxes = pages.page.canvas, []
    canvas.boxed.connect(lambda box, _: boxes.append(box))
    for keys in (["B", "Return"], ["B", "Left", "Shift+Down", "Return"]):
        for key in keys:
            press(canvas, key)
    assert boxes[1].x < boxes[0].x and boxes[1].height > boxes[0].height


def test_a_cancelled_search_is_never_exported_and_can_be_asked_again(pages, box, window, settle):
    search = boxed(window.session.searcher, LAMPS[0])
    pages.controller.open(search)
    QTest.keyClick(window, Qt.Key.Key_Escape)
    settle(window)
    assert pages.results() is None
    pages.controller.open(search)
    settle(window)
    assert len(pages.results().counted) == 4


def test_f2_names_the_search_without_leaving_the_page(pages, box, window, settle):
    box(MOTORS[0])
    press(pages.page.canvas, "F2")
    QTest.keyClicks(window.focusWidget(), "motor\r")
    settle(window)
    assert [search.name for search in window.session.project.legend] == ["motor"]
    assert window.focusWidget() is pages.hits.grid


def test_a_second_example_joins_the_search_and_can_be_erased_from_and_taken_out(pages, box, window, settle):
    box(LAMPS[0])
    box(MOTORS[0], modifier=Qt.KeyboardModifier.ControlModifier)
    assert pages.hits.summary.text() == "10 on 2 pages"
    click_card(pages.query.strip, 1)
    QTest.mouseClick(pages.query.tools["eraser"], LEFT)
    before, middle = pages.controller.search.examples, pages.query.pad.rect().center()
    drag(pages.query.pad, (middle.x() - 20, middle.y()), (middle.x() + 20, middle.y()))
    settle(window)
    lamp, erased = pages.controller.search.examples
    assert lamp.digest == before[0].digest and erased.image.mean() > before[1].image.mean()
    pages.query.strip.setFocus()
    press(pages.query.strip, "Delete")
    settle(window)
    assert are_at(counted(pages), LAMPS)


def test_each_search_has_its_own_pose_and_sizes(pages, box, window, settle):
    for place, name in ((MOTORS[0], "motor"), (LAMPS[0], "lamp")):
        box(place)
        QTest.keyClicks(pages.query.name, f"{name}\r")
    QTest.mouseClick(window.top_bar.switches["rotation"], LEFT)
    choose_in(window.top_bar.sizes, "Same size")
    settle(window)
    assert are_at(counted(pages), LAMPS[::2])
    click_card(pages.saved.grid, 1)
    settle(window)
    assert (
        window.top_bar.switches["rotation"].isChecked() and window.top_bar.sizes.currentText() == "Any size"
    )
    assert window.session.project.count().totals == {"lamp": 2, "motor": 6}


def test_a_hit_gets_a_name_and_a_note_that_reach_the_export(
    pages, box, window, settle, answer, choose, tmp_path
):
    box(LAMPS[0])
    QTest.keyClicks(pages.query.name, "lamp\r")
    settle(window)
    click_card(pages.hits.grid, 2)
    for keys, text in (("Shift+F2", "beacon"), ("Shift+F3", "=red")):
        answer(text)
        press(window, keys)
        settle(window)
    assert (pages.hits.grid.card_at(2).subtitle, len(counted(pages))) == ("“beacon”", 3)
    press(window, "Ctrl+K")
    settle(window)
    path = choose(tmp_path / "hits.csv")
    press(window, "Ctrl+E")
    settle(window)
    rows = [
        row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()) if row["counted"] == "yes"
    ]
    assert sorted((row["name"], row["note"]) for row in rows) == [("beacon", "'=red"), *[("lamp", "")] * 3]


def test_deleting_a_search_says_so_and_can_be_undone(pages, box, window, settle):
    box(LAMPS[0])
    press(pages.hits.grid, "X")
    settle(window)
    QTest.mouseClick(pages.saved.bin, LEFT)
    assert window.session.project.searches == [] and "Ctrl+Z" in window.banner.text.text()
    press(window, "Ctrl+Z")
    settle(window)
    assert len(window.session.project.searches[0].verdicts) == 1 and len(counted(pages)) == 3


def test_annotated_pages_are_evaluated_and_a_query_there_is_one_click_from_search(
    pages, window, settle, tmp_path
):
    rows = [f"1.png,lamp,{','.join(map(str, place))}" for place in LAMPS]
    (tmp_path / "sheets" / "boxes.csv").write_text("\n".join(["image,label,x,y,width,height", *rows]))
    press(window, "Ctrl+2")
    settle(window)
    scores = window.views.current.scores
    assert (scores.evaluation.queries, scores.evaluation.map, list(scores.charts[0].series)) == (
        4,
        1,
        ["page-search"],
    )
    click_card(scores.details.extremes, 0)
    settle(window)
    assert window.views.current is pages and are_at(counted(pages), LAMPS)


def test_written_pages_have_a_choice_of_method_fonts_and_a_dictionary(window, settle, choose, tmp_path):
    save_image(tmp_path / "letter" / "1.png", letter(LETTER)[0])
    window.session.open(tmp_path / "letter")
    settle(window)
    window.session.choose(pages=True, kind="words")
    settle(window)
    view = window.views.current
    choose_in(window.top_bar.method, "SC-HMM")
    QTest.keyClicks(view.query.word, "orders\r")
    settle(window)
    plain = view.controller.answer
    choose(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif-Italic.ttf"))
    view.query.fonts.menu().aboutToShow.emit()
    view.query.fonts.menu().actions()[0].trigger()
    settle(window)
    assert plain.review.method_name == "schmm" and len(view.controller.answer.pictures) > len(plain.pictures)
    press(window, "Ctrl+3")
    settle(window)
    assert window.views.current.atoms.grid.count and window.views.current.places.grid.count
