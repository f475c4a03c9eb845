import threading

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication

from symbrowser.gui.exhibits.letters import LettersView
from symbrowser.methods.reader import reader_method
from tests.gui.conftest import PATIENCE_MS
from tests.gui.gestures import choose_in, click_card, drag, listed, press
from tests.search.sheets import LETTER, letter
from tests.support import save_image


@pytest.fixture
def folder(tmp_path):
    for seed in (0, 1):
        save_image(tmp_path / "pages" / f"{seed + 1}.png", letter(LETTER * 4, seed)[0])
    return tmp_path / "pages"


@pytest.fixture
def view(window, settle, folder, monkeypatch):
    adapt = reader_method.adapt
    monkeypatch.setattr(
        reader_method, "adapt", lambda *given, **options: adapt(*given, **options | {"rounds": 0})
    )
    window.session.open(folder)
    settle(window)
    assert window.session.holds_pages and window.session.kind == "words"
    return window.views.current


def ask(view, settle, text):
    view.query.word.setText(text)
    press(view.query.word, "Return")
    settle(view.window())


def test_hits_come_before_the_reader_has_adapted_and_outlast_a_cancel(
    window, qtbot, settle, folder, monkeypatch
):
    held, adapt = threading.Event(), reader_method.adapt
    monkeypatch.setattr(
        reader_method, "adapt", lambda *given, **options: held.wait() and adapt(*given, **options)
    )
    window.session.open(folder)
    try:
        qtbot.waitUntil(lambda: window.session.searcher is not None, timeout=PATIENCE_MS)
        view = window.views.current
        view.controller.ask_text("march")
        qtbot.waitUntil(lambda: view.controller.answer is not None, timeout=PATIENCE_MS)
        assert window.session.indexer.busy and view.hits.summary.text() == "8 on 2 pages"
        window.escape()
    finally:
        held.set()
    settle(window)
    ask(view, settle, "send")
    assert window.session.searcher.is_provisional and view.hits.summary.text() == "8 on 2 pages"
    assert ("own dictionary",) not in window.session.project.store.tables["files"]


def test_hits_are_shown_in_their_lines_by_score_or_in_page_order(view, settle):
    ask(view, settle, "march")
    assert view.controller.search.name == "march" and isinstance(view.inspector.exhibits.view, LettersView)
    assert all("company" in card.subtitle for card in listed(view)[:8])
    choose_in(view.hits.arrangement, "Page order")
    places = [f"{page}.png  ·  line {line}" for page in (1, 2) for line in (4, 9, 14, 19)]
    assert [card.title.partition("  ·  ")[2] for card in listed(view)] == places
    click_card(view.hits.grid, 2)
    press(view.hits.grid, "Return")
    settle(view.window())
    assert view.hits.grid.current == 3 and listed(view)[2].verdict
    ask(view, settle, "kitchen")
    assert "“kitchen” was not found" in view.hits.warning.text()
    assert not listed(view) and view.controller.cursor.hit is None


def test_a_pasted_list_becomes_the_legend_in_one_step(view, settle, window):
    QGuiApplication.clipboard().setText("march\r\nsend\r\nkitchen\r\n")
    view.query.word.setFocus()
    press(view.query.word, "Ctrl+V")
    press(view.query.word, "Return")
    settle(window)
    assert window.session.project.count().totals == {"kitchen": 0, "march": 8, "send": 8}
    view.undo_stack.undo()
    assert not window.session.project.searches


def test_a_hits_box_is_adjusted_by_mouse_and_keys_and_undone(view, settle, window):
    ask(view, settle, "march")
    canvas, before = view.page.canvas, view.controller.cursor.hit.box
    canvas.toggle_context()
    ring = canvas.to_screen.mapRect(QRectF(*before)).adjusted(-4, -4, 4, 4).toRect()
    y = ring.center().y()
    drag(canvas, (ring.right(), y), (ring.right() + 9, y), (ring.right() + 30, y))
    settle(window)
    wider = view.controller.cursor.hit
    assert wider.verdict and wider.box[:2] == before[:2] and wider.box.width > before.width + 10
    view.adjust_box()
    for keys in ("Shift+Down", "Shift+Down", "Return"):
        press(canvas, keys)
    settle(window)
    assert view.controller.cursor.hit.box.height > wider.box.height
    assert len(view.controller.search.verdicts) == 1 and view.hits.summary.text() == "8 on 2 pages"
    view.undo_stack.undo()
    view.undo_stack.undo()
    assert not view.controller.search.verdicts


def test_the_reader_is_taught_from_the_review(view, settle, window, answer):
    ask(view, settle, "march")
    press(view.hits.grid, "Return")
    window.menus.actions["Teach from accepted hits and names"].trigger()
    settle(window)
    settle(window)
    assert "taught 1 " in window.session.ranker.matcher.state()
    asked = answer("Cancel")
    window.menus.actions["Train"].trigger()
    settle(window)
    assert "forgets" in asked[0] and "taught 1 " in window.session.ranker.matcher.state()
