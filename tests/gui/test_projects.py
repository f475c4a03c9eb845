import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from symbrowser import open_project
from symbrowser.gui.preferences import recent_collections
from symbrowser.gui.search import search_view
from symbrowser.project import database
from tests.gui.gestures import LEFT, choose_in, click_card, drop, listed, press
from tests.project.jobs import LAMPS, MOTORS, opened, reviewed, totals, write_job
from tests.search.sheets import hit_on


@pytest.fixture
def job(tmp_path):
    reviewed(write_job(tmp_path / "site" / "job"))
    return tmp_path / "site" / "job"


@pytest.fixture
def view(window, settle, job):
    window.session.open(job)
    settle(window)
    return window.views.current


def reject(view, box):
    click_card(view.hits.grid, hit_on(view.controller.answer.review, box).rank - 1)
    press(view.hits.grid, "X")


def test_a_saved_project_is_dropped_on_the_window_and_opens_where_the_user_stopped(
    window, view, settle, choose, tmp_path
):
    click_card(
        view.hits.grid, next(hit.rank - 1 for hit in view.controller.answer.review.counted() if hit.position)
    )
    region = view.controller.cursor.hit.region
    choose(tmp_path / "site" / "Level 2")
    press(window, "Ctrl+S")
    settle(window)
    assert window.windowTitle() == "Level 2.symproject – symbrowser"
    choose(tmp_path / "never asked")
    press(window, "Ctrl+S")
    settle(window)
    press(window, "Ctrl+W")
    settle(window)
    file = (tmp_path / "site").rename(tmp_path / "moved") / "Level 2.symproject"
    drop(window, file)
    settle(window)
    assert (view.controller.cursor.hit.region, view.page.chooser.currentText()) == (region, "plan.png")
    assert view.hits.summary.text() == "5 on 2 pages" and recent_collections()[0] == file


def test_it_asks_where_the_images_went(window, settle, job, answer, choose, tmp_path):
    opened(job).save_as(file := tmp_path / "job.symproject")
    choose(job.rename(tmp_path / "elsewhere"))
    asked = answer("Find them…")
    window.session.open(file)
    settle(window)
    assert str(job) in asked[0] and window.views.current.hits.summary.text() == "5 on 2 pages"
    assert totals(file) == {"lamp": 5}


def test_a_damaged_project_is_named_and_the_open_one_stays(window, view, settle, tmp_path):
    (tmp_path / "bad.symproject").write_bytes(b"x" * 999)
    drop(window, tmp_path / "bad.symproject")
    settle(window)
    assert "bad.symproject is damaged" in window.banner.text.text() and listed(view)


def test_another_programs_verdict_appears_by_itself(qtbot, view, job):
    other = opened(job)
    other.judge(other.legend[0], {hit_on(view.controller.answer.review, LAMPS[3]).region: False})
    qtbot.waitUntil(lambda: view.hits.summary.text() == "4 on 2 pages", timeout=60_000)


def test_nothing_is_written_on_the_gui_thread(window, view, settle, monkeypatch):
    threads, connect = set(), database._connect
    monkeypatch.setattr(
        database, "_connect", lambda *words: (threads.add(threading.current_thread()), connect(*words))[1]
    )
    reject(view, LAMPS[0])
    QTest.keyClicks(view.query.name, "s\r")
    press(view.hits.threshold.slider, "Left")
    QTest.mouseClick(window.top_bar.switches["mirror"], LEFT)
    press(window, "Ctrl+Z")
    press(window, "Ctrl+W")
    settle(window)
    assert threads and threading.main_thread() not in threads


@pytest.fixture
def lock(window, view, monkeypatch):
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(window.session.project.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield other


def test_a_locked_project_is_shown_as_not_saved_until_it_is_even_after_closing_it(
    qtbot, window, view, settle, job, lock
):
    assert window.status.saved.text() == "Saved"
    reject(view, LAMPS[0])
    assert window.status.saved.text() == "Saving…"
    settle(window)
    assert window.status.saved.text() == "Not saved" and "locked" in window.banner.text.text()
    assert view.hits.summary.text() == "4 on 2 pages"
    press(window, "Ctrl+W")
    settle(window)
    assert window.banner.isVisible()
    lock.rollback()
    qtbot.waitUntil(window.banner.isHidden, timeout=60_000)
    assert totals(job) == {"lamp": 4}


def test_quitting_with_unsaved_work_asks_and_can_save_it_elsewhere(
    window, view, settle, lock, answer, choose, tmp_path
):
    reject(view, LAMPS[0])
    settle(window)
    asked = answer("Cancel")
    assert not window.close() and "not saved" in asked[0]
    answer("Save project as…")
    choose(tmp_path / "rescued.symproject")
    assert window.close() and totals(tmp_path / "rescued.symproject") == {"lamp": 4}


def test_a_legend_goes_to_another_job_as_a_copy(window, view, settle, choose, job, tmp_path):
    choose(tmp_path / "key")
    window.menus.actions["Export the legend"].trigger()
    settle(window)
    opened(other := write_job(tmp_path / "other", 1))
    window.session.open(other)
    settle(window)
    assert view.saved.searches == []
    drop(window, tmp_path / "key.symlegend")
    settle(window)
    reject(view, LAMPS[2])
    reject(view, LAMPS[0])
    settle(window)
    assert (totals(job), totals(other)) == ({"lamp": 5}, {"lamp": 4})


def test_a_second_export_waits_for_the_first_and_none_replaces_an_input(
    window, view, settle, choose, job, monkeypatch, tmp_path
):
    go, export = threading.Event(), search_view.export_results
    monkeypatch.setattr(search_view, "export_results", lambda *words: (go.wait(60), export(*words)))
    before = (job / "cover.png").read_bytes()
    for path in (tmp_path / "a.pdf", job / "cover.png", tmp_path / "b.zip"):
        choose(path)
        press(window, "Ctrl+E")
    go.set()
    settle(window)
    assert (tmp_path / "a.pdf").exists() and (tmp_path / "b.zip").exists()
    assert (job / "cover.png").read_bytes() == before and "it is an input" in str(window.errors[0])


def test_the_method_the_query_and_the_labels_are_there_on_reopening(window, settle, symbols_folder, tmp_path):
    window.session.open(folder := shutil.copytree(symbols_folder, tmp_path / "c"))
    settle(window)
    view = window.views.current
    choose_in(window.top_bar.method, "Generic Fourier")
    settle(window)
    choose_in(view.gallery.label_source, "none")
    settle(window)
    click_card(view.gallery.grid, 7)
    settle(window)
    shown = [(card.picture.name, card.detail) for card in listed(view)]
    press(window, "Ctrl+W")
    window.session.open(folder)
    settle(window)
    assert [(card.picture.name, card.detail) for card in listed(view)] == shown
    assert window.status.summary.text() == "28 symbols, no labels" and open_project(folder).searches == []


def ask_motor(window, view, settle):
    view.controller.ask_box(0, MOTORS[0])
    settle(window)
    press(window, "F2")


@pytest.mark.parametrize("ending", ["Ctrl+W", "Ctrl+R", "close", "a pause"])
def test_a_name_is_kept_without_enter(qtbot, window, view, settle, job, ending):
    ask_motor(window, view, settle)
    QTest.keyClicks(view.query.name, "motor")
    if ending == "close":
        window.close()
    elif ending == "a pause":
        qtbot.waitUntil(lambda: view.controller.search.name == "motor", timeout=60_000)
    else:
        press(window, ending)
    settle(window)
    assert set(totals(job)) == {"lamp", "motor"}


def test_a_search_that_was_saved_last_of_all_comes_back_as_itself(window, view, settle):
    ask_motor(window, view, settle)
    QTest.keyClicks(view.query.name, "motor\r")
    saved = view.controller.search
    press(window, "Ctrl+R")
    settle(window)
    assert (view.controller.search.id, view.query.name.text()) == (saved.id, "motor")


def test_a_deleted_search_can_be_brought_back_after_a_refresh(window, view, settle, job):
    QTest.mouseClick(view.saved.bin, LEFT)
    press(window, "Ctrl+R")
    settle(window)
    assert totals(job) == {}
    press(window, "Ctrl+Z")
    settle(window)
    assert totals(job) == {"lamp": 5} and window.banner.isHidden()


def test_no_later_remark_hides_that_a_judged_page_is_gone(window, view, settle, job):
    (job / "boxes.csv").write_text("image,label,x,y,width,height\ncover.png,a,1,1,9,9\nplan.png,a,1,1,9,9")
    (job / "cover.png").unlink()
    press(window, "Ctrl+R")
    settle(window)
    assert "are kept" in window.banner.text.text() and "not here" in window.banner.text.text()


def test_a_box_can_be_started_from_the_hit_list(window, view, settle):
    view.hits.grid.setFocus()
    press(view.hits.grid, "B")
    assert view.page.canvas.hasFocus()
    press(view.page.canvas, "Return")
    settle(window)
    assert len(window.session.project.legend[0].verdicts) == 1


def test_pages_with_long_names_go_by_their_number(window, view, settle, job):
    (job / "plan.png").rename(job / "Screenshot of the second floor.png")
    press(window, "Ctrl+R")
    settle(window)
    press(window, "Ctrl+K")
    settle(window)
    model = view.counts.table.model()
    headings = [model.headerData(column, Qt.Orientation.Horizontal) for column in range(model.columnCount())]
    assert headings == ["Name", "Total", "cover", "page 2"]
