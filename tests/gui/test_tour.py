from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest

from symbrowser import open_project
from symbrowser.gui.tour.steps import STEPS
from symbrowser.gui.window.manual import Manual
from symbrowser.samples.stock import stock_folder
from tests.gui.gestures import LEFT, listed, press
from tests.project.jobs import reviewed, totals, write_job


def test_the_tour_drives_the_real_views_and_one_action_resets_it(qtbot, window, settle, tmp_path):
    reviewed(write_job(tmp_path))
    press(window, "F5")
    QTest.mouseClick(window.start_screen.tour, LEFT)
    best = []
    for number, step in enumerate(STEPS):
        qtbot.waitUntil(lambda: not window.tour.playing, timeout=180_000)
        settle(window)
        assert (window.tour.number, window.views.name) == (number, step.view)
        assert window.status.synthetic.isVisible()
        assert window.minimumSizeHint().height() <= 720, step.title
        assert window.minimumSizeHint().width() <= 1280, step.title
        if step.view == "Search" and step.sample != "drawings":
            search = window.views.current
            best.append(listed(search)[0].picture.label)
            typed = search.query.word.text()
        if number == 0:
            assert not search.gallery.isVisible()
            press(search.hits.grid, "Return")
            settle(window)
            assert open_project(stock_folder("symbols")).searches
        QTest.mouseClick(window.tour.next, LEFT)
    assert best[0] == best[2] == "transformer"
    assert "diode" in best[1]
    assert best[-1] == typed
    assert window.errors == [] and search.controller.answer.review.counted()

    press(window, "Ctrl+Shift+R")
    settle(window)
    assert window.start_screen.isVisible()
    assert not window.appearance.presenting
    assert (open_project(stock_folder("symbols")).searches, totals(tmp_path)) == ([], {"lamp": 5})


def test_f1_shows_the_manual_and_follows_its_links(window):
    press(window, "F1")
    manual = window.findChild(Manual)
    manual.page.anchorClicked.emit(QUrl("window.md"))
    assert manual.page.toPlainText().startswith("The window")
    document = manual.page.document()
    heading_after_the_picture = document.find("Asking").block()
    assert document.documentLayout().blockBoundingRect(heading_after_the_picture).top() > 400
