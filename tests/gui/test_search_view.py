import csv
import shutil
import zipfile

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest

from symbrowser import open_collection
from symbrowser.gui.widgets.card import verdict_buttons
from symbrowser.indexing.cache.folders import clear_cache
from tests.gui.gestures import (
    LEFT,
    PLAIN,
    card_area,
    choose_in,
    click_card,
    double_click_card,
    drag,
    drop,
    listed,
    press,
)
from tests.support import save_image, symbol


def labels(view, count):
    return [card.picture.label for card in listed(view)[:count]]


def verdicts(view):
    return {card.picture.name: card.verdict for card in listed(view) if card.verdict is not None}


def test_opening_needs_no_further_click_and_shows_what_the_api_returns(window, search):
    index = window.session.searcher
    hits = index.search(index.items[0].load(), top=200)
    shown = [(card.picture, card.title, card.detail, card.right) for card in listed(search)]
    assert shown == [
        (hit.item, str(hit.rank), f"{hit.score:.3f}", hit.item.label == "armchair") for hit in hits
    ]
    assert window.status.summary.text() == "28 symbols, 7 classes"
    assert "armchair" in search.query.guess.text()
    assert search.curve.figures.text() == "AP 1.000 · AUC-PR 1.000"
    assert search.curve.mean.queries == 28


def test_filtering_clicking_and_going_back(window, search, settle):
    QTest.keyClicks(search.gallery.filter, "LAM")
    assert [item.label for item in search.gallery.items] == ["lamp"] * 4
    click_card(search.gallery.grid, 2)
    settle(window)
    assert listed(search)[0].picture.name == "lamp/2.png"
    fifth = listed(search)[5].picture
    double_click_card(search.hits.grid, 5)
    settle(window)
    assert listed(search)[0].picture == fifth
    for keys, expected in (("Alt+Left", "lamp/2.png"), ("Alt+Right", fifth.name)):
        press(search.hits.grid, keys)
        settle(window)
        assert listed(search)[0].picture.name == expected


def test_the_keys_judge_hits_straight_after_opening_or_clicking(window, search, settle):
    assert window.focusWidget() is search.hits.grid
    search.gallery.filter.setFocus()
    click_card(search.gallery.grid, 5)
    settle(window)
    press(window.focusWidget(), "X")
    assert list(search.controller.search.verdicts.values()) == [False]


def test_several_examples_form_one_query(window, search, settle):
    choose_in(search.gallery.classes, "stairs")
    click_card(search.gallery.grid, 0, Qt.KeyboardModifier.ControlModifier)
    settle(window)
    assert sorted(labels(search, 8)) == ["armchair"] * 4 + ["stairs"] * 4
    double_click_card(search.query.strip, 0)
    settle(window)
    assert labels(search, 4) == ["stairs"] * 4


def test_a_query_can_be_dropped_pasted_or_opened(window, search, settle, choose, tmp_path):
    drop(window, save_image(tmp_path / "a.png", symbol("diode", 9)))
    settle(window)
    assert labels(search, 4) == ["diode"] * 4
    assert listed(search)[0].right is None
    QGuiApplication.clipboard().setImage(QImage(str(save_image(tmp_path / "b.png", symbol("earth", 9)))))
    press(search.hits.grid, "Ctrl+V")
    settle(window)
    assert labels(search, 4) == ["earth"] * 4
    choose(save_image(tmp_path / "blank.png", np.full((30, 30), 255, np.uint8)))
    press(window, "Ctrl+I")
    settle(window)
    assert "no ink" in window.banner.text.text()
    assert labels(search, 4) == ["earth"] * 4
    assert window.banner.isVisible()
    press(search.hits.grid, "Ctrl+V")
    assert window.banner.isHidden()


def test_results_follow_strokes_and_the_eraser_and_undo(window, search, settle):
    press(window, "Ctrl+N")
    pad = search.query.pad
    circle = [
        (round(85 + 50 * np.cos(turn)), round(75 + 50 * np.sin(turn))) for turn in np.linspace(0, 6.3, 40)
    ]
    for stroke in (circle, [(50, 40), (120, 110)], [(120, 40), (50, 110)]):
        drag(pad, *stroke)
        settle(window)
        assert listed(search)
    assert labels(search, 2) == ["lamp"] * 2
    ink = np.count_nonzero(pad.image < 128)
    QTest.mouseClick(search.query.tools["eraser"], LEFT)
    drag(pad, (50, 40), (120, 110))
    assert np.count_nonzero(search.controller.search.examples[0].image < 128) < 0.85 * ink
    press(window, "Ctrl+Z")
    settle(window)
    assert np.count_nonzero(pad.image < 128) == ink


def test_the_ranking_follows_the_sliders_and_the_switches(window, search, settle):
    upright = search.query.pad.image
    for angle in range(0, 91, 5):
        search.query.sliders.by_name["angle"].setValue(angle)
    settle(window)
    assert search.controller.answer.request.degradation.angle == 90
    assert not np.array_equal(search.query.pad.image, upright)
    assert labels(search, 4) == ["armchair"] * 4
    turned = search.controller.answer.review.hit(0).score
    QTest.mouseClick(window.top_bar.switches["rotation"], LEFT)
    settle(window)
    assert search.controller.answer.review.hit(0).score < turned


def test_verdicts_by_key_and_click_are_exported_as_shown_and_undone(window, search, settle, choose, tmp_path):
    grid = search.hits.grid
    choose_in(search.hits.length, "Best 20")
    settle(window)
    for key in ("Return", "X", "X"):
        press(grid, key)
        settle(window)
    QTest.mouseClick(grid.viewport(), LEFT, PLAIN, verdict_buttons(card_area(grid, 4))[False].center())
    settle(window)
    shown = verdicts(search)
    assert list(shown.values()) == [True, False, False, False]

    path = choose(tmp_path / "ranking.csv")
    press(window, "Ctrl+E")
    settle(window)
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [(row["page"], row["rank"]) for row in rows] == [
        (card.picture.name, card.title) for card in listed(search)
    ]
    assert {
        row["page"]: row["counted"] == "yes" for row in rows if row["status"] in ("accepted", "rejected")
    } == shown
    for _ in range(3):
        press(window, "Ctrl+Z")
    settle(window)
    assert list(verdicts(search).values()) == [True]


def test_crops_and_figures_are_exported(window, search, settle, choose, tmp_path):
    for name in ("crops.zip", "figure.pdf"):
        choose(tmp_path / name)
        press(window, "Ctrl+E")
        settle(window)
    with zipfile.ZipFile(tmp_path / "crops.zip") as crops:
        assert len(crops.namelist()) == 4
    np.testing.assert_array_equal(
        open_collection(tmp_path / "crops.zip").items[0].load(), search.controller.search.examples[0].image
    )
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["easy chair", "=1+1", "<b>007"])
def test_names_survive_a_move_and_a_cleared_cache_and_come_back_as_labels(
    name, window, settle, choose, symbols_folder, tmp_path
):
    window.session.open(shutil.copytree(symbols_folder, tmp_path / "first"))
    settle(window)
    search = window.views.current
    press(search.hits.grid, "Return")
    settle(window)
    accepted = verdicts(search)
    press(window, "F2")
    QTest.keyClicks(window.focusWidget(), f"{name}\r")
    settle(window)
    clear_cache()
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    window.session.open(moved)
    settle(window)
    assert verdicts(search) == accepted
    assert [card.subtitle for card in listed(search)[:2]] == [f"“{name}”"] * 2
    choose(moved / "labels.csv")
    window.menus.actions["Export names as labels"].trigger()
    settle(window)
    labelled = {item.name: item.label for item in open_collection(moved, labels="csv").items if item.label}
    assert labelled == dict.fromkeys(["armchair/0.png", *accepted], name)


def test_cutouts_have_saved_searches_thresholds_and_counts(window, search, settle, answer):
    assert search.hits.summary.text().startswith("4 counted") and [
        card.pale for card in listed(search)[3:5]
    ] == [False, True]
    for number, name in ((0, "chair"), (12, "light")):
        click_card(search.gallery.grid, number)
        settle(window)
        press(window, "F2")
        QTest.keyClicks(window.focusWidget(), f"{name}\r")
        settle(window)
    answer("spare")
    click_card(search.hits.grid, 2)
    press(window, "Shift+F2")
    click_card(search.saved.grid, 0)
    settle(window)
    press(search.hits.threshold.slider, "End")
    press(window, "Ctrl+K")
    settle(window)
    assert search.counts.counts.rows() == [["chair", 0], ["light", 3], ["spare", 1]]
    press(window, "Ctrl+Z")
    settle(window)
    assert search.counts.counts.totals == {"chair": 4, "light": 3, "spare": 1}


def test_after_a_verdict_the_cursor_goes_on_from_where_it_was(window, search, settle):
    click_card(search.hits.grid, 9)
    passed = {card.picture.name for card in listed(search)[:10]}
    press(search.hits.grid, "Return")
    settle(window)
    cards, current = listed(search), search.hits.grid.current
    assert current == next(at for at, card in enumerate(cards) if card.picture.name not in passed)


def test_hovering_over_the_curve_marks_that_rank(search):
    plot = search.curve.plot
    plot.scene().sigMouseMoved.emit(plot.getViewBox().mapViewToScene(QPointF(2 / 3, 1)))
    assert search.hits.grid.marked == 2  # the second right answer, after the query itself


def test_a_click_on_the_map_is_a_query(window, search, settle):
    press(window, "Ctrl+M")
    settle(window)
    canvas = search.map
    canvas.repaint()
    position, tile = list(canvas.tiles.items())[-1]
    QTest.mouseClick(canvas, LEFT, PLAIN, canvas.to_screen.map(tile.center()).toPoint())
    settle(window)
    assert search.controller.answer.own == position != 0


def test_words_are_recognised_as_such_and_can_be_typed(window, settle, words_folder):
    window.session.open(words_folder)
    settle(window)
    search, methods = window.views.current, window.top_bar.method
    assert [methods.itemData(number) for number in range(methods.count())] == [
        "reader",
        "dense-word",
        "schmm",
        "dtw",
    ]
    search.query.word.setFocus()
    QTest.keyClicks(search.query.word, "company")
    QTest.keyClick(search.query.word, Qt.Key.Key_Return)
    settle(window)
    assert [card.right for card in listed(search)[:3]] == [True] * 3
    assert search.query.strip.count == 1
    search.controller.ask_text("λόγος")
    settle(window)
    assert search.query.strip.count > 1
    search.controller.ask_text("\N{EGYPTIAN HIEROGLYPH A001}")
    settle(window)
    assert not listed(search)
    assert "font" in search.controller.finder.failure
