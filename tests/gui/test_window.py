import random
import shutil
import threading
from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QSplitter

from symbrowser import load_dictionary
from symbrowser.core.files import DRAFTS, cache_folder
from symbrowser.gui.preferences import recent_collections
from symbrowser.gui.theme import DARK, theme
from symbrowser.gui.widgets.controls import plain_tip
from symbrowser.gui.window.cache_dialog import CacheDialog
from symbrowser.gui.window.main_window import MainWindow
from symbrowser.indexing import training
from symbrowser.methods.registry import methods_for
from tests.gui.gestures import LEFT, choose_in, click_card, drop, listed, press
from tests.support import save_image, symbol


@pytest.fixture
def endless_training(monkeypatch):
    """From the call on, training reports progress until it is cancelled. Returns an event for its start."""

    def begin():
        started = threading.Event()

        def train(*_, progress, **__):
            progress.measure("Residual", 0.5)
            started.set()
            while True:
                progress("Training", 1, 10)
                threading.Event().wait(0.005)

        monkeypatch.setattr(training, "train_on", train)
        return started

    return begin


def test_a_dropped_folder_opens_lists_what_it_skipped_and_becomes_recent(
    window, settle, symbols_folder, tmp_path
):
    folder = shutil.copytree(symbols_folder, tmp_path / "København, א")
    (folder / "<b>.png").touch()
    drop(window, folder)
    settle(window)
    assert window.status.skipped.text() == "1 skipped (why?)"
    QTest.mouseClick(window.status.skipped, LEFT)
    assert window.findChild(QPlainTextEdit).toPlainText().startswith("<b>.png: ")
    assert recent_collections() == [folder]
    assert "<b>" not in plain_tip("<b>.png")


def test_a_folder_that_cannot_open_leaves_the_open_one(window, search, settle, choose, tmp_path):
    choose(tmp_path)
    press(window, "Ctrl+O")
    settle(window)
    assert window.banner.isVisible()
    assert str(tmp_path) in window.banner.text.text()
    assert len(listed(search)) == 28


def test_labels_can_be_switched_off_and_new_files_are_picked_up(window, settle, symbols_folder, tmp_path):
    window.session.open(shutil.copytree(symbols_folder, tmp_path / "c"))
    settle(window)
    search = window.views.current
    choose_in(search.gallery.label_source, "none")
    settle(window)
    save_image(tmp_path / "c" / "new.png", symbol("sofa"))
    press(window, "Ctrl+R")
    settle(window)
    assert window.status.summary.text() == "29 symbols, no labels"
    assert {card.right for card in listed(search)} == {None}


def test_the_old_index_answers_during_training_and_cancel_changes_nothing(
    qtbot, window, search, settle, endless_training
):
    index, started = window.session.searcher, endless_training()
    choose_in(window.top_bar.method, "SCIP + K-SVD")
    qtbot.waitUntil(
        lambda: started.is_set() and window.status.stage.text() == "Training 1/10", timeout=60_000
    )
    click_card(search.gallery.grid, 5)
    qtbot.waitUntil(lambda: listed(search)[0].picture.name == "diode/1.png", timeout=60_000)
    QTest.mouseClick(window.status.cancel, LEFT)
    assert not window.session.indexer.busy
    settle(window)
    assert window.session.searcher is index
    assert window.top_bar.method.currentData() == "dense-shape"


def test_quitting_during_training_leaves_no_half_written_file(
    qtbot, window, symbols_folder, endless_training
):
    started = endless_training()
    window.session.open(symbols_folder)
    qtbot.waitUntil(started.is_set, timeout=60_000)
    window.close()
    assert window.session.jobs.shut_down(30)
    assert window.session.searcher is None
    assert not [*cache_folder().rglob(DRAFTS), *cache_folder().rglob("*.symdict")]


def test_a_dictionary_is_trained_with_the_forms_parameters_saved_and_loaded(
    window, search, settle, choose, tmp_path
):
    choose_in(window.top_bar.method, "SCIP + K-SVD")
    settle(window)
    press(window, "Ctrl+,")
    settle(window)
    view = window.views.current
    view.training.form.findChild(QSpinBox, "atoms").setValue(64)
    QTest.mouseClick(view.training.train_button, LEFT)
    settle(window)
    assert view.atoms.grid.count == 64
    assert view.training.convergence.curves == window.session.searcher.dictionary.convergence != {}
    choose(tmp_path / "mine")
    press(window, "Ctrl+E")
    settle(window)
    window.session.choose(method="gfd")
    settle(window)
    drop(window, tmp_path / "mine.symdict")
    settle(window)
    assert window.top_bar.method.currentData() == "scip-ksvd"
    assert window.session.searcher.dictionary.key == load_dictionary(tmp_path / "mine.symdict").key
    window.menus.actions["Enrich with this collection"].trigger()
    settle(window)
    assert view.atoms.grid.count > 64


def test_a_curve_that_grew_out_of_sight_survives_a_change_of_theme(window, search, settle):
    press(window, "Ctrl+3")
    settle(window)
    plot = window.views.current.training.convergence
    plot.extend("Residual", 0.5)
    press(window, "Ctrl+1")
    plot.extend("Residual", 0.4)
    window.menus.actions["Dark theme"].trigger()
    press(window, "Ctrl+3")
    assert plot.listDataItems()[0].getData()[1].tolist() == [0.5, 0.4]


def test_an_unexpected_error_offers_its_details_and_the_window_lives_on(window, search, settle):
    window.session.jobs.worker("faulty").start(lambda _: 1 / 0, print)
    settle(window)
    assert isinstance(window.errors.pop(), ZeroDivisionError)
    assert "ZeroDivisionError" not in window.banner.text.text()
    QTest.mouseClick(window.banner.copy, LEFT)
    assert "ZeroDivisionError" in QGuiApplication.clipboard().text()
    press(window, "Esc")
    assert not window.banner.isVisible()


def test_the_theme_and_layout_are_remembered_and_can_be_reset(qtbot, window, search, settle, symbols_folder):
    split = search.findChild(QSplitter, "search")
    usual = split.sizes()
    split.setSizes([usual[0] + 60, usual[1] - 60, usual[2]])
    moved = split.sizes()
    window.menus.actions["Dark theme"].trigger()
    assert search.curve.plot.backgroundBrush().color().name() == DARK.panel
    window.close()
    theme.apply("light")
    again = MainWindow()
    qtbot.addWidget(again)
    again.resize(window.size())
    again.show()
    again.session.open(symbols_folder)
    settle(again)
    split = again.findChild(QSplitter, "search")
    assert (theme.colours, split.sizes()) == (DARK, pytest.approx(moved, abs=2))
    again.menus.actions["Reset the layout"].trigger()
    assert split.sizes() == pytest.approx(usual, abs=2)


def test_the_cache_can_be_cleared_from_the_window(window, search, settle):
    window.menus.actions["Cache"].trigger()
    settle(window)
    dialog = window.findChild(CacheDialog)
    assert not dialog.usage.text().startswith("0.0 MB")
    QTest.mouseClick(dialog.clear, LEFT)
    settle(window)
    assert dialog.usage.text().startswith("0.0 MB")


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_finds_no_crash_and_no_stale_result(
    seed, qtbot, window, search, settle, symbols_folder, words_folder
):
    chance, session = random.Random(seed), window.session
    keys = (
        "Esc",
        "Ctrl+Z",
        "Ctrl+Y",
        "Alt+Left",
        "Alt+Right",
        "Ctrl+T",
        "Ctrl+R",
        "Ctrl+N",
        "Ctrl+M",
        "Ctrl+W",
        "Return",
        "X",
    )
    keys += ("Ctrl+1", "Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+K", "End")
    moves = [
        lambda: session.open(chance.choice([symbols_folder, words_folder])),
        lambda: session.collection and session.choose(method=chance.choice(methods_for(session.kind)).name),
        lambda: session.collection and session.choose(kind=chance.choice(["symbols", "words"])),
        lambda: (
            session.collection and chance.random() < 0.3 and session.choose(pages=not session.holds_pages)
        ),
        lambda: search.gallery.items and click_card(search.gallery.grid, chance.randrange(9)),
        lambda: search.query.sliders.by_name["angle"].setValue(chance.randrange(-180, 180)),
        lambda: search.inspector.subjects.button(chance.randrange(3)).click(),
        *[lambda: press(search.hits.grid, chance.choice(keys))] * 4,
    ]
    for step in range(1, 91):
        chance.choice(moves)()
        qtbot.wait(chance.choice([0, 1, 10, 40]))
        if step % 10 == 0:
            settle(window)
            controller, searcher = search.controller, session.searcher
            assert searcher is None or searcher.collection is session.collection
            assert session.ranker is None or session.ranker.method_name == session.setup.method_name
            if (answer := controller.answer) and answer.complete:
                request = answer.request
                assert (request.searcher, request.degradation) == (searcher, controller.degradation)
                assert (request.search.id, request.search.finding) == (
                    controller.search.id,
                    controller.search.finding,
                )
                degraded = replace(controller.search, examples=request.degraded.examples)
                shown = [(card.title, card.verdict, card.pale) for card in listed(search)[:20]]
                assert shown == [
                    (str(hit.rank), hit.verdict, not hit.counted)
                    for hit in searcher.review(degraded).best(20)
                ]
                assert answer.review.best(200) == searcher.review(degraded).best(200)
