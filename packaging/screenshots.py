"""Remake the manual's pictures from the generated samples: `python packaging/screenshots.py`."""

import os
import tempfile
import time
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from symbrowser.gui.launch import open_window
from symbrowser.gui.pictures import from_qimage
from symbrowser.gui.tour.steps import STEPS
from symbrowser.gui.window.main_window import MainWindow

FOLDER = Path(__file__).parents[1] / "resources" / "help" / "images"
PICTURES = {
    "search": "Search by example",
    "dictionary": "What the program learned",
    "evaluate": "How good is it?",
    "words": "Handwriting too",
    "pages": "Whole pages",
}
"""Each shows the window after a step of the tour."""


def wait_for(window: MainWindow) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.5:
        QApplication.processEvents()
        time.sleep(0.005)
        if window.tour.playing or window.session.jobs.busy:
            quiet_since = time.monotonic()


def main() -> None:
    window = open_window()
    window.appearance.set_scheme("light")
    window.resize(1360, 800)
    FOLDER.mkdir(exist_ok=True)
    for name, title in PICTURES.items():
        window.tour.play([step.title for step in STEPS].index(title))
        wait_for(window)
        window.tour.end()
        window.banner.hide()
        wait_for(window)
        Image.fromarray(from_qimage(window.grab().toImage())).convert("RGB").save(
            FOLDER / f"{name}.png", optimize=True
        )
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SYMBROWSER_CACHE=scratch, SYMBROWSER_DATA=scratch, QT_QPA_PLATFORM="offscreen")
        main()
