"""What the user opens, drops or pastes, sent to where it belongs."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from symbrowser.core.files import DICTIONARY_SUFFIX, LEGEND_SUFFIX, PROJECT_SUFFIX
from symbrowser.gui.pictures import from_qimage
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.dialogs import IMAGE_FILES, choose_file, choose_folder
from symbrowser.gui.window.views import Views

if TYPE_CHECKING:
    from symbrowser.search.model import Example

_COLLECTION_SUFFIXES = (".zip", ".pdf", PROJECT_SUFFIX)


class Inputs:
    def __init__(self, window: QWidget, session: Session, views: Views) -> None:
        self._window, self._session, self._views = window, session, views

    def open_folder(self) -> None:
        if path := choose_folder(self._window, "Open a folder of images"):
            self._session.open(path)

    def open_file(self) -> None:
        if path := choose_file(
            self._window,
            "Open a project or a collection",
            f"Projects and collections (*{PROJECT_SUFFIX} *.zip *.pdf *.tif *.tiff);;{IMAGE_FILES}",
        ):
            self._session.open(path)

    def open_query(self, *, add: bool = False) -> None:
        if path := choose_file(self._window, "Query with an image", IMAGE_FILES):
            self._ask(path, path.name, add=add)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and self.accepts(content):
            self.take(content)
        elif content and (text := content.text()).strip() and self._session.kind == "words":
            self._views.in_search(lambda view: view.controller.ask_text(text))
        else:
            self._session.tell(
                "The clipboard holds no image. Copy one, then paste it here to search with it."
            )

    @staticmethod
    def accepts(content: QMimeData) -> bool:
        return content.hasImage() or any(url.isLocalFile() for url in content.urls())

    def take(self, content: QMimeData) -> None:
        paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
        if paths:
            self._take_path(paths[0])
        else:
            self._ask(QImage(content.imageData()), "Pasted image")
        if len(paths) > 1:
            self._session.tell(f"Only {paths[0].name} was used. To open several images, drop their folder.")

    def _take_path(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix in (DICTIONARY_SUFFIX, LEGEND_SUFFIX) and self._session.collection is None:
            self._session.tell(f"Open a collection first, then drop {path.name} on it.")
        elif suffix == LEGEND_SUFFIX:
            self._views.in_search(lambda view: view.saved.load(path))
        elif suffix == DICTIONARY_SUFFIX:
            self._session.load_dictionary(path)
        elif path.is_dir() or suffix in _COLLECTION_SUFFIXES or self._session.collection is None:
            self._session.open(path)
        else:
            self._ask(path, path.name)

    def _ask(self, source: Path | QImage, name: str, *, add: bool = False) -> None:
        def read() -> "Example":
            from symbrowser.search.model import Example

            return Example.read(source if isinstance(source, Path) else from_qimage(source), name)

        if self._session.collection is None:
            self._session.tell("Open a collection first, so that there is something to search.")
        else:
            file = source if isinstance(source, Path) else None
            self._views.in_search(lambda view: view.controller.ask_example(read, add=add, file=file))
