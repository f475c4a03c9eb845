import threading

import pytest
from PySide6.QtCore import QObject

from symbrowser.gui.jobs import Jobs


@pytest.fixture
def worker(qtbot):
    owner = QObject()
    jobs = Jobs(owner)
    yield jobs.worker("test")
    assert jobs.shut_down(10)


@pytest.mark.parametrize(("follow", "expected"), [(False, ["newest"]), (True, ["running", "newest"])])
def test_only_the_newest_request_waits(qtbot, worker, follow, expected):
    started, gate, answers = threading.Event(), threading.Event(), []

    def slow(_):
        started.set()
        gate.wait()
        return "running"

    worker.start(slow, answers.append)
    started.wait()
    worker.start(lambda _: "overtaken", answers.append, follow=follow)
    worker.start(lambda _: "newest", answers.append, follow=follow)
    gate.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert answers == expected


def test_an_answer_already_on_its_way_is_dropped_by_cancel(qtbot, worker):
    answers = []
    worker.start(lambda _: "stale", answers.append)
    assert worker.join(10)
    worker.cancel()
    qtbot.wait(20)
    assert (answers, worker.busy) == ([], False)


def test_work_runs_off_the_gui_thread_and_failures_come_back_to_it(qtbot, worker):
    def fail(_):
        raise ValueError(threading.current_thread())

    seen = []
    worker.start(fail, print, failed=lambda error: seen.extend([error.args[0], threading.current_thread()]))
    qtbot.waitUntil(lambda: not worker.busy)
    assert [thread is threading.main_thread() for thread in seen] == [False, True]
