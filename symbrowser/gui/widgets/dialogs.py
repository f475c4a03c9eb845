"""Asking the user for files and folders."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from symbrowser.core.files import ending_of
from symbrowser.gui.preferences import preferences

IMAGE_FILES = "Images (*.png *.jpg *.jpeg *.tif *.tiff *.bmp *.gif *.p?m *.webp *.jp2 *.svg *.pdf)"


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(
        QFileDialog.getOpenFileName(parent, title, str(_last_folder()), f"{kinds};;All files (*)")[0]
    )


def choose_target(parent: QWidget, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
    """Ask where to save. `formats` maps suffixes such as '.csv' to their names; the path has one of them."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in formats.items()}
    typed, chosen = QFileDialog.getSaveFileName(parent, title, str(_last_folder() / name), ";;".join(filters))
    path = _remembered(typed)
    ending = filters.get(chosen, next(iter(formats)))
    if (
        path
        and ending_of(path, formats) != ending
        and ending.count(".") > 1
        and ending.endswith(path.suffix.lower())
    ):
        path = path.with_suffix("")  # 'words.zip', with '.page.zip' chosen
    elif path is None or ending_of(path, formats):
        return path
    path = path.with_name(path.name + ending)
    # The dialog has only checked the name as typed.
    if (
        path.exists()
        and QMessageBox.question(parent, title, "That file exists. Replace it?")
        != QMessageBox.StandardButton.Yes
    ):
        return None
    return path


def ask_text(parent: QWidget, title: str, prompt: str, text: str) -> str | None:
    typed, confirmed = QInputDialog.getText(parent, title, prompt, text=text)
    return typed.strip() if confirmed else None


def ask_choice(parent: QWidget, title: str, text: str, choices: Sequence[str]) -> int | None:
    """Return the number of the button that was pressed, or None for Cancel. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(choice, QMessageBox.ButtonRole.AcceptRole) for choice in choices]
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((number for number, each in enumerate(buttons) if each is box.clickedButton()), None)


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.home()))))


def _remembered(chosen: str) -> Path | None:
    if not chosen:
        return None
    preferences().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
