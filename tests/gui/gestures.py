"""What a user does with the mouse and keys."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def card_area(grid, number):
    grid.doItemsLayout()
    return grid.visualRect(grid.model().index(number))


def click_card(grid, number, modifier=PLAIN):
    QTest.mouseClick(grid.viewport(), LEFT, modifier, card_area(grid, number).center())


def double_click_card(grid, number):
    click_card(grid, number)
    QTest.mouseDClick(grid.viewport(), LEFT, PLAIN, card_area(grid, number).center())


def press(widget, keys):
    QTest.keySequence(widget, QKeySequence(keys))


def drag(widget, *points, modifier=PLAIN):
    QTest.mousePress(widget, LEFT, PLAIN, QPoint(*points[0]))
    for point in points[1:]:
        QTest.mouseMove(widget, QPoint(*point))
    QTest.mouseRelease(widget, LEFT, modifier, QPoint(*points[-1]))


def drop(window, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, content, LEFT, PLAIN))


def choose_in(combo, text):
    combo.setCurrentIndex(combo.findText(text, Qt.MatchFlag.MatchStartsWith))
    combo.activated.emit(combo.currentIndex())
    combo.textActivated.emit(combo.currentText())


def listed(view):
    """Return the cards in the Search view's hits."""
    grid = view.hits.grid
    return [grid.card_at(number) for number in range(grid.count)]
