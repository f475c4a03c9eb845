"""What is open, what is being done about it, and how long the last query took."""

import time
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QProgressBar,
    QSlider,
    QStatusBar,
    QToolButton,
)

from symbrowser.gui.jobs import Worker
from symbrowser.gui.session import Session
from symbrowser.gui.theme import icon, theme
from symbrowser.gui.widgets.controls import (
    GAP,
    ElidedLabel,
    column,
    counted,
    holder,
    label,
    plain_tip,
    row,
    tool,
)

THUMBNAIL_SIZE = 84
_SECONDS_BEFORE_AN_ESTIMATE = 1.0


class StatusBar(QStatusBar):
    save_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._stage: tuple[Worker, str, float, int] | None = None
        self.summary = label(role="muted")
        self.synthetic = label("Synthetic sample", "chip")
        self.synthetic.setToolTip("The program generated these images. They are not real scans.")
        self.skipped = QToolButton()
        self.skipped.setProperty("role", "link")
        self.saved = tool("check", "", self.save_wanted.emit, "Saved")
        self.saved.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or it inherits the focus of whatever closes
        self.saved.setProperty("role", "quiet")
        self.stage, self._timing = ElidedLabel(), label(role="muted")
        self.stage.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._timing.setToolTip("How long the last search took")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.cancel = tool("close", "Stop (Esc)", session.jobs.cancel_shown, "Cancel")
        self.sizer = QSlider(Qt.Orientation.Horizontal)
        self.sizer.setRange(48, 220)
        self.sizer.setToolTip("Thumbnail size")
        self.sizer.setAccessibleName("Thumbnail size")
        self.sizer.setFixedWidth(90)
        self._sizing = holder(row(self._timing, label("Size", "muted"), self.sizer))
        contents = row(
            self.summary,
            self.synthetic,
            self.skipped,
            self.saved,
            (self.stage, 1),
            self._bar,
            self.cancel,
            self._sizing,
        )
        contents.setContentsMargins(GAP, 0, GAP, 0)
        self.addWidget(holder(contents), 1)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)

        self.skipped.clicked.connect(self.list_skipped)
        session.collection_changed.connect(self._summarise)
        session.project_changed.connect(self._summarise)
        session.searcher_changed.connect(self._summarise)
        session.autosave.state_changed.connect(self._show_saving)
        session.setup_changed.connect(self._summarise)
        session.jobs.added.connect(self._watch)
        for worker in session.jobs.shown:
            self._watch(worker)
        self._summarise()
        self._show_saving()

    def show_time(self, seconds: float) -> None:
        text = f"{1000 * seconds:.0f} ms  " if seconds < 1 else f"{seconds:.1f} s  "
        self._timing.setText(text if seconds else "")

    def list_skipped(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Skipped files")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        listing = QPlainTextEdit(readOnly=True)
        listing.setPlainText("\n".join(f"{file.name}: {file.reason}" for file in self._session.skipped))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(dialog.reject)
        dialog.setLayout(
            column(
                label("These files were left out. Everything else has loaded."), listing, buttons, margin=12
            )
        )
        dialog.resize(640, 320)
        dialog.show()

    def _summarise(self) -> None:
        session = self._session
        source = session.searcher or session.collection
        if source is None:
            self.summary.setText("")
        elif session.holds_pages:
            self.summary.setText(counted(len(source.items), "page") if session.searcher else "")
        else:
            classes = counted(len(session.classes), "class", "classes") if session.classes else "no labels"
            self.summary.setText(f"{counted(len(source.items), session.kind.removesuffix('s'))}, {classes}")
        self.synthetic.setVisible(bool(session.collection and session.collection.synthetic))
        self.skipped.setVisible(bool(session.skipped))
        self.skipped.setText(f"{len(session.skipped):,} skipped (why?)")
        self._sizing.setVisible(source is not None)

    def _show_saving(self) -> None:
        autosave, project = self._session.autosave, self._session.project
        if autosave.error:
            text, picture, tip = "Not saved", icon("warning", theme.colours.bad), str(autosave.error)
        elif autosave.unsaved:
            text, picture, tip = "Saving…", icon("save"), "The latest change is being written."
        else:
            place = f"in {project.path}" if project and project.is_named else "on this computer"
            text, picture, tip = "Saved", icon("check"), f"Everything is saved {place}, as you work."
        self.saved.setVisible(project is not None or autosave.error is not None)
        if text != self.saved.text():
            self.saved.setText(text)
            self.saved.setIcon(picture)
        self.saved.setToolTip(plain_tip(f"{tip}\nClick to save the project as a file."))

    def _watch(self, worker: Worker) -> None:
        worker.progressed.connect(partial(self._show_progress, worker))
        worker.busy_changed.connect(self._follow_work)
        self._follow_work()

    def _follow_work(self) -> None:
        busy = any(worker.busy for worker in self._session.jobs.shown)
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if self._stage is None or not self._stage[0].busy:
            self._stage = None
            self.stage.setText("")
            self._bar.setRange(0, 0)

    def _show_progress(self, worker: Worker, stage: str, done: int, total: int) -> None:
        if self._stage is not None and self._stage[0] is not worker:
            return  # the first job keeps the bar, which would otherwise flicker between them
        if self._stage is None or self._stage[1] != stage or done < self._stage[3]:
            self._stage = (worker, stage, time.monotonic(), done)
        elapsed, advanced = time.monotonic() - self._stage[2], done - self._stage[3]
        text = f"{stage} {done:,}/{total:,}" if total else f"{stage}…"
        if advanced and elapsed > _SECONDS_BEFORE_AN_ESTIMATE:
            text += f", {_duration(elapsed * (total - done) / advanced)} left"
        self.stage.setText(text)
        self._bar.setRange(0, total)
        self._bar.setValue(done)


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"
