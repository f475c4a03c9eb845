import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest

from symbrowser.core.geometry import Box
from symbrowser.samples.symbol_sample import draw_symbol
from tests.gui.gestures import LEFT, click_card, drag, drop, press
from tests.spotting.sheets import are_at, lamps_and_motors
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
    assert window.views.name == "Pages"
    return window.views.current


@pytest.fixture
def box(pages, window, settle):
    """Drag a box round a place on the page, as a user does."""

    def box(place):
        area = pages.page.canvas.to_screen.mapRect(QRectF(*place).adjusted(-4, -4, 4, 4)).toRect()
        drag(
            pages.page.canvas, area.topLeft().toTuple(), area.center().toTuple(), area.bottomRight().toTuple()
        )
        settle(window)

    return box


def counted(pages):
    return pages.state.review.counted()


def test_a_dragged_box_is_found_on_the_page_and_in_the_list(pages, box):
    box(MOTORS[0])
    assert pages.hits.summary.text() == "6 on 2 pages" and pages.page.bars.counts == [3, 3]
    assert are_at(pages.page.canvas.outlines, MOTORS)


def test_one_key_goes_to_a_hit_in_its_context_and_back(pages, box, window, settle):
    box(MOTORS[0])
    spot = next(spot for spot in counted(pages) if spot.position == 1)
    click_card(pages.hits.grid, spot.rank - 1)
    settle(window)
    canvas, before = pages.page.canvas, pages.page.canvas.to_screen
    pages.hits.grid.setFocus()
    press(pages.hits.grid, "Space")
    assert pages.page.chooser.currentText() == "2.png" and canvas.scale > 2 * before.m11()
    assert QRectF(*spot.box).contains(canvas.to_scene(QPointF(canvas.rect().center())))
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
    press(pages.hits.slider, "End")
    assert [spot.verdict for spot in counted(pages)] == [True]

    path = choose(tmp_path / "hits.csv")
    press(window, "Ctrl+E")
    settle(window)
    assert [row["status"] for row in csv.DictReader(path.read_text().splitlines())] == [
        "rejected",
        "accepted",
    ]

    pages.undo_stack.undo()
    settle(window)
    assert counted(pages) == []
    window.session.close()
    window.session.open((tmp_path / "sheets").rename(tmp_path / "moved"))
    settle(window)
    assert list(pages.state.search.verdicts.values()) == [False] and counted(pages) == []


def test_a_missed_hit_is_added_by_hand(pages, box):
    box(LAMPS[0])
    QTest.mouseClick(pages.page.tools.button(1), LEFT)
    box(Box(900, 900, 80, 60))
    assert are_at(counted(pages), [*LAMPS, Box(900, 900, 80, 60)])


def test_named_boxes_and_files_become_a_table_of_counts(pages, box, window, settle, choose, tmp_path):
    box(LAMPS[0])
    QTest.keyClicks(pages.example.name, "<b>lamp")
    press(pages.example.name, "Return")
    pages.legend.load(save_image(tmp_path / "key" / "motor.png", draw_symbol("motor", 70)).parent)
    settle(window)
    QTest.mouseClick(pages.legend.counter, LEFT)
    settle(window)
    model = pages.counts.table.model()
    shown = [[model.index(row, column).data() for column in range(4)] for row in range(2)]
    assert shown == [["<b>lamp", "4", "4", "0"], ["motor", "6", "3", "3"]]
    assert sorted(outline.label for outline in pages.page.canvas.outlines) == ["<b>lamp"] * 4 + ["motor"] * 3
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
        (round(95 + 36 * np.cos(turn)), round(65 + 36 * np.sin(turn))) for turn in np.linspace(0, 6.29, 30)
    ]
    for stroke in (
        ring,
        [(70, 40), (120, 90)],
        [(70, 90), (120, 40)],
        [(33, 65), (59, 65)],
        [(131, 65), (157, 65)],
    ):
        drag(pages.example.pad, *stroke)
    settle(window)
    assert are_at(pages.state.review.spots[:4], LAMPS, 0.5)


def test_a_box_can_be_drawn_with_the_keyboard(pages):
    canvas, boxes = pages.page.canvas, []
    canvas.boxed.connect(lambda box, _: boxes.append(box))
    for keys in (["B", "Return"], ["B", "Left", "Shift+Down", "Return"]):
        for key in keys:
            press(canvas, key)
    assert boxes[1].x < boxes[0].x and boxes[1].height > boxes[0].height


def test_a_cancelled_search_is_never_exported_and_can_be_asked_again(pages, box, window, settle):
    search = pages.sheets.index.boxed(0, LAMPS[0])
    pages.state.open(search)
    QTest.keyClick(window, Qt.Key.Key_Escape)
    settle(window)
    assert pages.marks() is None
    pages.state.open(search)
    settle(window)
    assert len(pages.marks()) == 4


def test_f2_names_the_search_without_leaving_the_page(pages, box, window, settle):
    box(MOTORS[0])
    press(pages.page.canvas, "F2")
    QTest.keyClicks(window.focusWidget(), "motor\r")
    settle(window)
    assert (window.views.name, pages.state.review.search.name) == ("Pages", "motor")
