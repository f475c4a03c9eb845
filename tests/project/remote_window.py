"""A window in a process of its own, which does as it is told over a pipe and answers once that is saved."""

import gc
import multiprocessing
import os
import time
import traceback

from tests.search.sheets import hit_on


class RemoteWindow:
    def __init__(self):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def send(self, action, *arguments):
        self._pipe.send((action, arguments))

    def receive(self):
        assert self._pipe.poll(180)
        failure, answer = self._pipe.recv()
        assert not failure, failure
        return answer

    def do(self, action, *arguments):
        self.send(action, *arguments)
        return self.receive()

    def kill(self):
        self._process.kill()
        self._process.join()
        self._pipe.close()


class _User:
    """Each change returns what it replaced, as this window saw it, which is what Undo puts back."""

    def __init__(self):
        from PySide6.QtWidgets import QApplication

        from symbrowser.gui import autosave
        from symbrowser.gui.search import controller
        from symbrowser.gui.window.main_window import MainWindow

        gc.disable()
        autosave._LOOK_EVERY_MS, controller._BOOKMARK_MS = 10**9, 0  # so that it often acts on old news
        self.application, self.window, self.errors = QApplication([]), MainWindow(), []
        self.session = self.window.session
        self.session.jobs.failed.connect(self.errors.append)

    @property
    def controller(self):
        return self.window.views.current.controller

    def settle(self):
        while self.session.jobs.busy:
            self.application.processEvents()
            time.sleep(0.001)
        assert not self.errors and not self.session.autosave.unsaved, self.errors

    def use_folders(self, environment):
        self.session.close()
        self.settle()
        os.environ.update(environment)

    def open(self, path):
        self.session.open(path)

    def select(self, example):
        self.controller.open(
            next(it for it in self.session.project.searches if it.examples[0].title == example)
        )

    def judge(self, box, accepted):
        hit = hit_on(self.controller.answer.review, box)
        self.controller.judge(hit.rank - 1, accepted)
        return hit.verdict

    def edit(self, field, value):
        before = getattr(self.controller.search, field)
        self.controller.edit(field, **{field: value})
        return before

    def undo(self):
        self.window.views.current.undo_stack.undo()

    def save_as(self, path):
        self.session.project.save_as(path)


def _serve(pipe):
    user = _User()
    while True:
        action, arguments = pipe.recv()
        try:
            answer = getattr(user, action)(*arguments)
            user.settle()
            pipe.send((None, answer))
        except Exception:
            pipe.send((traceback.format_exc(), None))
