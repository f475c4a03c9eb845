"""The manual, under F1: the same Markdown pages as in the repository."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from symbrowser.core.resources import resource
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.controls import row

_CONTENTS = "README.md"
_PICTURE_WIDTH = 700


def manual_pages() -> dict[str, str]:
    """Return each page's title by its file name, as the contents page lists them."""
    contents = resource("help", _CONTENTS).read_text(encoding="utf-8")
    return {_CONTENTS: "Contents"} | {
        name: title for title, name in re.findall(r"\[([^]]+)]\(([\w-]+\.md)\)", contents)
    }


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("symbrowser manual")
        pages = manual_pages()
        self._names = list(pages)
        self.contents = QListWidget()
        self.contents.addItems(list(pages.values()))
        self.contents.setFixedWidth(220)
        self.page = QTextBrowser(openLinks=False)
        self.page.document().setDocumentMargin(20)
        self.setLayout(row(self.contents, (self.page, 1), margin=8))
        self.resize(1040, 640)
        self.contents.currentRowChanged.connect(self._show_page)
        self.page.anchorClicked.connect(self._follow_link)
        self.contents.setCurrentRow(0)

    def _follow_link(self, link: QUrl) -> None:
        if link.fileName() in self._names:
            self.contents.setCurrentRow(self._names.index(link.fileName()))
        elif not link.isRelative():
            QDesktopServices.openUrl(link)

    def _show_page(self, number: int) -> None:
        text = resource("help", self._names[number]).read_text(encoding="utf-8")
        document = self.page.document()
        document.setMarkdown(text)
        for name in re.findall(r"!\[[^]]*]\(([^)]+)\)", text):
            ratio = self.devicePixelRatioF()
            picture = QImage(resource("help", name)).scaledToWidth(
                round(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(ratio)
            document.addResource(document.ResourceType.ImageResource, QUrl(name), picture)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(5)
                style.setBorderCollapse(True)
                style.setBorderBrush(QColor(theme.colours.border))
                style.setTopMargin(8)
                style.setBottomMargin(8)
                frame.setFormat(style)
        document.markContentsDirty(0, document.characterCount())  # it was laid out before it had its pictures
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
