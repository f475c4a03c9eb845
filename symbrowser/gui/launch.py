"""Starts the window, and ends the process cleanly."""

import ctypes
import gc
import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from symbrowser.core.errors import SymbrowserError

if TYPE_CHECKING:
    from PySide6.QtCore import QMessageLogContext, QtMsgType

    from symbrowser.gui.window.main_window import MainWindow

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libxkbcommon0 libdbus-1-3 libfontconfig1 libglib2.0-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
_INSTALL = f"On Debian or Ubuntu, run: sudo apt-get install {DEBIAN_PACKAGES}"
_USE_A_DESKTOP = "Run it on a desktop, or use a command that needs none: see 'symbrowser --help'."
_COLLECT_EVERY_MS = 500
_GIL_SWITCH_SECONDS = 0.0003


def launch(collection: Path | None) -> NoReturn:
    window = open_window(collection)  # noqa: F841 - it lives as long as this name does
    from PySide6.QtWidgets import QApplication

    status = QApplication.exec()
    # Every file is written whole or not at all, so there is no reason to wait for a kernel that is still
    # compiling, or for the interpreter to free a large collection.
    os._exit(status)


def open_window(collection: Path | None = None) -> "MainWindow":
    """Set the process up for a responsive window, and show it."""
    _check_system()
    from PySide6.QtCore import Qt, QTimer, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from symbrowser.gui.window.main_window import MainWindow

    qInstallMessageHandler(_explain_failure_to_start)
    application = QApplication(["symbrowser"])
    qInstallMessageHandler(None)
    application.setApplicationName("symbrowser")
    application.setDesktopFileName("symbrowser")
    application.setStyle("Fusion")
    # Painting calls into Python many times, and waits this long at each while a worker holds the GIL.
    sys.setswitchinterval(_GIL_SWITCH_SECONDS)
    # Left to itself, the collector runs on workers too, where destroying a widget would crash.
    gc.disable()
    collector = QTimer(application, interval=_COLLECT_EVERY_MS)
    collector.timeout.connect(lambda: gc.collect(1))
    collector.start()
    # A full collection is a noticeable pause, so it waits until the user is in another program.
    active = Qt.ApplicationState.ApplicationActive
    application.applicationStateChanged.connect(lambda state: state == active or gc.collect())

    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.banner.show_error(error)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    window.views.preload(partial(window.session.open, collection) if collection else window.session.warm_up)
    return window


def _check_system() -> None:
    """Qt aborts on these, and blames the wrong library."""
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise SymbrowserError(f"Qt cannot load ({error}). {_INSTALL}") from error
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM") or os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise SymbrowserError(f"There is no display for the window. {_USE_A_DESKTOP}")
    plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        raise SymbrowserError(f"Qt cannot load ({error}). {_INSTALL}") from error


def _explain_failure_to_start(kind: "QtMsgType", _: "QMessageLogContext", message: str) -> None:
    if kind.name == "QtFatalMsg":
        print(f"symbrowser: The display cannot be opened. {_USE_A_DESKTOP}", file=sys.stderr, flush=True)
        os._exit(1)
