"""What a newcomer sees first."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QPushButton, QWidget

from symbrowser.core.files import PROJECT_SUFFIX
from symbrowser.gui.preferences import recent_collections
from symbrowser.gui.session import Session
from symbrowser.gui.theme import icon
from symbrowser.gui.widgets.controls import (
    STRETCH,
    Panel,
    button,
    column,
    holder,
    label,
    placeholder,
    plain_tip,
    row,
)
from symbrowser.samples.catalogue import SAMPLES, Sample

_WIDTH = 860


class StartScreen(QWidget):
    def __init__(
        self,
        session: Session,
        open_folder: Callable[[], object],
        open_file: Callable[[], object],
        tour: Callable[[], object],
    ) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon("symbrowser").pixmap(QSize(60, 60)))
        slogan = label("Find graphical symbols and handwritten words by example.", "muted")
        self.tour = button("Take the five-minute tour", tour, "play")
        heading = row(
            logo,
            column(STRETCH, label("symbrowser", "title"), slogan, STRETCH, gap=0),
            STRETCH,
            self.tour,
            gap=14,
        )
        self.samples = {
            name: _sample_card(name, sample, partial(session.open_sample, name))
            for name, sample in SAMPLES.items()
        }
        openers = row(
            STRETCH,
            button("Open a folder…", open_folder, "folder", "primary"),
            button("Open a project, PDF or zip…", open_file),
            STRETCH,
        )
        target = Panel(
            STRETCH, placeholder("Drop a folder of images or pages here"), openers, STRETCH, role="drop"
        )
        self.recent = QListWidget()
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setAccessibleName("Recent collections")
        self._no_recent = placeholder("Collections and projects that you open are listed here.")
        recent = Panel(label("Recent", "heading"), (self.recent, 1), (self._no_recent, 1))
        recent.setFixedHeight(214)
        content = column(
            heading,
            column(label("Your own collection", "heading"), row((target, 3), (recent, 2), gap=12)),
            column(
                label("Or try a synthetic sample", "heading"),
                row(*((card, 1) for card in self.samples.values()), gap=12),
            ),
            gap=24,
        )
        sheet = holder(content)
        sheet.setMaximumWidth(_WIDTH)
        self.setLayout(column(STRETCH, row(STRETCH, (sheet, 100), STRETCH), STRETCH, margin=16))
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda entry: session.open(Path(entry.data(Qt.ItemDataRole.UserRole))))

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for path in recent_collections():
            entry = QListWidgetItem(
                icon("save" if path.suffix == PROJECT_SUFFIX else "folder"),
                f"{path.name}  —  {path.parent}",
                self.recent,
            )
            entry.setData(Qt.ItemDataRole.UserRole, str(path))
            entry.setToolTip(plain_tip(str(path)))
        self.recent.setVisible(self.recent.count() > 0)
        self._no_recent.setVisible(self.recent.count() == 0)


def _sample_card(name: str, sample: Sample, action: Callable[[], object]) -> QPushButton:
    card = button("", action, role="card")
    card.setAccessibleName(f"{sample.title} sample")
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    picture = QLabel()
    picture.setPixmap(icon(f"sample-{name}").pixmap(QSize(56, 56)))
    text = column(
        STRETCH, label(sample.title, "heading"), label(sample.summary, "muted", wrap=True), STRETCH, gap=2
    )
    card.setLayout(row(picture, (text, 1), margin=14, gap=14))
    return card
