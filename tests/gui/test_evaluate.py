import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from symbrowser import evaluate
from tests.gui.gestures import LEFT, PLAIN, click_card, press
from tests.support import write_symbols


@pytest.fixture
def view(window, settle, symbols_folder):
    # A quick method takes over before the default's index is built.
    window.session.collection_changed.connect(lambda: window.session.choose(method="r-signature"))
    window.session.open(symbols_folder)
    settle(window)
    window.views.switch_to("Evaluate")
    settle(window)
    return window.views.current


def pick(view, opener, title):
    (menu,) = (button.menu() for button in view.findChildren(QPushButton) if button.text() == opener)
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(title)).trigger()


def shown(table, row, column):
    return table.model().index(row, column).data()


def test_scores_come_unasked_and_other_methods_join_them(window, view, settle):
    table, details = view.scores.table, view.scores.details
    assert shown(table, 0, 1) == f"{evaluate(window.session.searcher).map:.3f}"
    pick(view, "Compare with", "Generic Fourier")
    settle(window)
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, table.visualRect(table.model().index(1, 0)).center())
    assert details.confusion.chart.title == "Confusion: gfd"

    details.setCurrentIndex(1)
    click_card(details.queries, 2)
    cards = [details.by_method.card_at(number) for number in range(details.by_method.count)]
    queries = [card for card in cards if card.right is None]
    assert [card.title for card in queries] == ["r-signature", "gfd"]
    assert all(card.picture is details.queries.card_at(2).picture for card in queries)

    details.classes.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    precisions = [shown(details.classes, row, 2) for row in range(7)]
    assert precisions == sorted(precisions)
    pick(view, "Compare with", "Generic Fourier")
    settle(window)
    assert table.table.rows == ["r-signature"]


def test_the_worst_query_is_one_click_from_search(window, view, settle):
    grid, asked = view.scores.details.extremes, []
    worst = max(number for number in range(grid.count) if grid.card_at(number).right is None)
    window.session.query_asked.connect(asked.append)
    click_card(grid, worst)
    settle(window)
    assert window.views.name == "Search"
    assert asked == [grid.card_at(worst).picture]


def test_bad_vectors_are_reported_and_taken_off_again(window, view, settle, choose, tmp_path):
    choose(tmp_path / "mine.csv").write_text("diode/0.png,1,2")
    pick(view, "Compare with", "Your own vectors")
    settle(window)
    assert "no vector for" in str(window.errors[0])
    assert view.scores.request.vectors == () and view.scores.table.table.rows == ["r-signature"]


def test_a_study_fills_in_and_exports_what_is_shown(window, view, settle, choose, tmp_path):
    view.tabs.setCurrentIndex(1)
    studies = view.studies
    studies.choices.setCurrentRow(4)
    assert not studies.run_button.isEnabled() and "not for symbols" in studies.run_button.toolTip()
    studies.choices.setCurrentRow(0)
    for number in range(studies.methods.count() - 2):
        studies.methods.item(number).setCheckState(Qt.CheckState.Unchecked)
    QTest.mouseClick(studies.run_button, LEFT)
    settle(window)
    path = choose(tmp_path / "study.json")
    press(window, "Ctrl+E")
    settle(window)
    entry = json.loads(path.read_text())["tables"]["Scores"]["gfd"]["AUC-PR"]
    assert len(entry["samples"]) == 10 and shown(studies.table, 0, 1).startswith(f"{entry['mean']:.3f}")


def test_another_collection_ends_the_study_and_leaves_nothing_stale(window, view, settle, tmp_path):
    QTest.mouseClick(view.studies.run_button, LEFT)
    window.session.open(write_symbols(tmp_path, copies=1))
    settle(window)
    window.views.switch_to("Evaluate")
    settle(window)
    assert view.studies.report is None and view.scores.report is None
    assert "Label the images" in view.scores.message.text()
