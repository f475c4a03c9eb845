import gc
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

from symbrowser.core.errors import SymbrowserError
from symbrowser.gui.window.main_window import MainWindow

PATIENCE_MS = 180_000


@pytest.fixture
def settle(qtbot):
    """Wait until a window's jobs are done, and painting has started no more."""

    def settle(window):
        for _ in range(2):
            qtbot.waitUntil(lambda: not window.session.jobs.busy, timeout=PATIENCE_MS)
            QApplication.processEvents()
        qtbot.waitUntil(lambda: not window.session.jobs.busy, timeout=PATIENCE_MS)

    return settle


@pytest.fixture
def window(qtbot):
    """The real window. A test fails if a job fails unexpectedly, or if a thread outlives it."""
    gc.disable()  # as the program does, so that no worker destroys a widget
    window = MainWindow()
    window.errors = []
    window.session.jobs.failed.connect(window.errors.append)
    window.resize(1280, 690)
    window.show()
    window.activateWindow()
    qtbot.waitActive(window)
    yield window
    window.close()
    ended = window.session.jobs.shut_down(PATIENCE_MS / 1000)
    threads = [thread for thread in threading.enumerate() if thread.name.startswith("symbrowser")]
    for thread in threads:
        thread.join(1)
    errors = window.errors
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert ended and not any(thread.is_alive() for thread in threads)
    for error in errors:
        if not isinstance(error, SymbrowserError):
            raise error


@pytest.fixture
def search(window, settle, symbols_folder):
    """The Search view, showing its first query on the symbols."""
    window.session.open(symbols_folder)
    settle(window)
    return window.views.current


@pytest.fixture
def answer(monkeypatch):
    """Answer the next questions with a button's text, or prompts with some text. Returns the questions."""
    asked = []

    def answer(text):
        def press(box):
            asked.append(box.text())
            next(button for button in box.buttons() if button.text().replace("&", "") == text).click()

        monkeypatch.setattr(QMessageBox, "exec", press)
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))
        return asked

    return answer


@pytest.fixture
def choose(monkeypatch):
    """Answer the system's next file dialogs with a path."""

    def choose(path):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        return path

    return choose
