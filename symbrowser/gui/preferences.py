"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

from symbrowser.core.files import data_folder

_MOST_RECENT = 6


def preferences() -> QSettings:
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)


def recent_collections() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(path) for path in stored] if isinstance(stored, list) else []


def remember_collection(path: Path) -> None:
    paths = [path, *(other for other in recent_collections() if other != path)]
    preferences().setValue("recent", [str(each) for each in paths[:_MOST_RECENT]])
