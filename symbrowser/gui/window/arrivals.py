"""What the user opens, drops or pastes, sent to where it belongs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from symbrowser.core.arrays import Array, Image
from symbrowser.gui.pictures import from_qimage
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.dialogs import IMAGE_FILES, choose_file, choose_folder
from symbrowser.gui.window.views import Views
from symbrowser.retrieval.dictionary import SUFFIX as DICTIONARY_SUFFIX

_COLLECTION_SUFFIXES = (".zip", ".pdf")


class Arrivals:
    def __init__(self, window: QWidget, session: Session, views: Views) -> None:
        self._window, self._session, self._views = window, session, views
        self._reader = session.jobs.worker("read query")
        session.collection_changed.connect(self._reader.cancel)

    def open_folder(self) -> None:
        if path := choose_folder(self._window, "Open a folder of images"):
            self._session.open(path)

    def open_file(self) -> None:
        if path := choose_file(
            self._window, "Open a collection", f"Collections (*.zip *.pdf *.tif *.tiff);;{IMAGE_FILES}"
        ):
            self._session.open(path)

    def open_query(self) -> None:
        if path := choose_file(self._window, "Query with an image", IMAGE_FILES):
            self._ask(lambda: path, path.name)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and self.accepts(content):
            self.take(content)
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
            picture = QImage(content.imageData())
            self._ask(lambda: from_qimage(picture), "Pasted image")
        if len(paths) > 1:
            self._session.tell(f"Only {paths[0].name} was used. To open several images, drop their folder.")

    def _take_path(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix == DICTIONARY_SUFFIX and self._session.collection is None:
            self._session.tell("Open a collection first, then load the dictionary for it.")
        elif suffix == DICTIONARY_SUFFIX:
            self._session.load_dictionary(path)
        elif path.is_dir() or suffix in _COLLECTION_SUFFIXES or self._session.collection is None:
            self._session.open(path)
        else:
            self._ask(lambda: path, path.name)

    def _ask(self, source: Callable[[], Path | Array], name: str) -> None:
        def read(_: object) -> Image:
            from symbrowser.retrieval.query import query_image

            return query_image(source())

        def hand_over(image: Image) -> None:
            self._views.in_query_view(lambda view: view.ask_with(image, name))

        if self._session.collection is None:
            self._session.tell("Open a collection first, so that there is something to search.")
        else:
            self._reader.start(read, hand_over)
