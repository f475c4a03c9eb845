"""The bar that narrates the tour and plays its steps."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from symbrowser.gui.autosave import Autosave
from symbrowser.gui.jobs import Job
from symbrowser.gui.session import Session
from symbrowser.gui.tour.steps import STEPS, Script, Step
from symbrowser.gui.widgets.controls import Panel, button, column, disable_because, label, row, tool
from symbrowser.gui.window.appearance import Appearance
from symbrowser.gui.window.views import Views
from symbrowser.samples.catalogue import SAMPLES
from symbrowser.samples.stock import stock_folder

_TICK_MS = 30


class TourBar(Panel):
    def __init__(self, session: Session, views: Views, appearance: Appearance) -> None:
        super().__init__(role="tour")
        self._session, self._views, self._appearance = session, views, appearance
        self.number = 0
        self._script: Script | None = None
        self._title, self._text = label(role="heading"), label(wrap=True)
        self._back = button("Back", lambda: self.play(self.number - 1), "back")
        self.next = button("Next", lambda: self.play(self.number + 1), role="primary")
        replay = tool("reset", "Play this step again", lambda: self.play(self.number))
        self.fill(
            row(
                (column(self._title, self._text, gap=2), 1),
                replay,
                self._back,
                self.next,
                tool("close", "End the tour", self.end),
            )
        )
        self._forgetter = session.jobs.worker("forget")
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self.hide()

    @property
    def playing(self) -> bool:
        return self._script is not None

    def begin(self) -> None:
        self.play(0)

    def play(self, number: int) -> None:
        if number == len(STEPS):
            self.end()
            return
        self.number, step = number, STEPS[number]
        self._title.setText(f"{number + 1} of {len(STEPS)}  ·  {step.title}")
        self._text.setText(step.text)
        self.next.setText("Finish" if number == len(STEPS) - 1 else "Next")
        disable_because(self._back, None if number else "This is the first step.")
        self.show()
        self.next.setFocus()
        self._script = self._perform(step)
        self._timer.start()

    def end(self) -> None:
        self._stop()
        if view := self._views.current:  # or the keys would go to the status bar
            view.setFocus()
        self.hide()

    def reset(self) -> None:
        """Be ready for the next audience: the start screen, and the samples with no verdicts."""
        self.end()
        self._session.jobs.cancel_shown()
        self._session.close()
        self._appearance.set_presenting(False)
        self._appearance.reset_layout()
        self._forgetter.start(partial(_forget_samples, self._session.autosave), lambda _: None)

    def _stop(self) -> None:
        self._timer.stop()
        self._script = None

    def _tick(self) -> None:
        script, self._script = self._script, None  # a step that fails is not tried again at every tick
        if script and next(script, True) is None:
            self._script = script
        else:
            self._stop()
            self.next.setFocus()

    def _perform(self, step: Step) -> Iterator[None]:
        session = self._session

        def is_open() -> bool:
            return session.collection is not None and session.collection.path == stock_folder(step.sample)

        if not is_open():
            session.open_sample(step.sample)
        elif session.searcher is None and not session.indexer.busy:
            session.build()
        while session.indexer.busy:
            yield
        if not is_open() or session.searcher is None:
            return  # it was cancelled, or has failed and said so
        self._views.switch_to(step.view)
        while self._views.name == step.view and self._views.currentWidget() is not self._views.current:
            yield
        collection = session.collection
        for _ in step.script(self._views.views[step.view]) if self._views.name == step.view else ():
            yield
            if session.collection is not collection or self._views.name != step.view:
                return  # the user has taken over


def _forget_samples(autosave: Autosave, job: Job) -> None:
    from symbrowser.project.loading import open_project

    autosave.flush()
    for folder in filter(Path.is_dir, map(stock_folder, SAMPLES)):
        project = open_project(folder, progress=job)
        if not project.is_named:  # one that the user has saved is theirs
            project.clear()
