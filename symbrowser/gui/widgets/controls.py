"""Small constructors that keep spacing and behaviour the same everywhere."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QWidget,
)

from symbrowser.gui.theme import icon

W = TypeVar("W", bound=QWidget)

GAP = 8
STRETCH = None
"""Stands for empty, growing space among the parts of a row or column."""

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, optionally with its stretch factor."""


def row(*parts: Part, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: Part, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], margin: int, gap: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for entry in parts:
        part, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Panel(QFrame):
    """A rounded card. Other roles in the style sheet give it other looks."""

    def __init__(self, *parts: Part, role: str = "panel") -> None:
        super().__init__()
        self.setProperty("role", role)
        if parts:
            self.fill(*parts)

    def fill(self, *parts: Part) -> None:
        self.setLayout(column(*parts, margin=GAP + 2))


def splitter(name: str, *widgets: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Split widgets in the given proportions. The window remembers each splitter by its name."""
    split = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    split.setObjectName(name)
    split.setHandleWidth(GAP)
    split.setChildrenCollapsible(False)
    for number, (widget, share) in enumerate(widgets):
        split.addWidget(widget)
        split.setStretchFactor(number, share)
    split.setProperty("shares", [100 * share for _, share in widgets])
    split.setSizes(split.property("shares"))
    return split


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Make a label that shows any text as it is. Roles: heading, title, muted, chip."""
    result = QLabel(text)
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setProperty("role", role)
    result.setWordWrap(wrap)
    return result


def placeholder(text: str = "") -> QLabel:
    """Say what would fill an empty panel."""
    result = label(text, "muted", wrap=True)
    result.setAlignment(Qt.AlignmentFlag.AlignCenter)
    result.setMargin(GAP)
    return result


class ElidedLabel(QLabel):
    """One line of users' text that shortens itself rather than widen the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def plain_tip(text: str) -> str:
    """Return a tooltip that shows users' text as text; Qt would take `<b>` for markup."""
    return f"<p style='white-space:pre'>{html.escape(text)}</p>" if text else ""


def button(text: str, action: Callable[[], object], icon_name: str = "", role: str = "") -> QPushButton:
    result = QPushButton(text)
    if icon_name:
        result.setIcon(icon(icon_name, "#ffffff") if role == "primary" else icon(icon_name))
    result.setProperty("role", role)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: action())
    return result


def tool(icon_name: str, tip: str, action: Callable[[], object] | None = None, text: str = "") -> QToolButton:
    """Make a flat button with an icon, and with text beside it if given."""
    result = QToolButton()
    result.setIcon(icon(icon_name))
    result.setIconSize(QSize(18, 18))
    result.setText(text)
    result.setToolTip(tip)
    result.setAccessibleName(text or tip)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if action:
        result.clicked.connect(lambda: action())
    return result


def shortcut(widget: QWidget, key: Qt.Key, action: Callable[[], object]) -> QShortcut:
    """Give a key a meaning while the focus is on a widget, or within it."""
    result = QShortcut(QKeySequence(key), widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    result.activated.connect(action)
    return result


def tipped(control: W, tip: str) -> W:
    """Explain a control that has no label, to the pointer and to screen readers."""
    control.setToolTip(tip)
    control.setAccessibleDescription(tip)
    return control


def narrow_combo(tip: str) -> QComboBox:
    """Make a drop-down list whose width does not depend on users' text in it."""
    combo = tipped(QComboBox(), tip)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(5)
    combo.setMaxVisibleItems(20)
    return combo


def disable_because(control: QWidget, reason: str | None) -> None:
    """Enable a control or, given a reason, disable it with that as its tooltip."""
    if control.property("usual tip") is None:
        control.setProperty("usual tip", control.toolTip())
    control.setEnabled(not reason)
    control.setToolTip(reason or control.property("usual tip"))


class Slot(QWidget):
    """A place for a widget that two layouts share."""

    def __init__(self) -> None:
        super().__init__()
        self._box = column()
        self.setLayout(self._box)

    def put(self, widget: QWidget) -> None:
        if widget.parentWidget() is not self:
            self._box.addWidget(widget)
            widget.show()


class Fold(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self._heading = tool("forward", "", lambda: self.set_open(content.isHidden()), title)
        self.setLayout(column(self._heading, content, gap=2))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self._content.setVisible(is_open)
        self._heading.setIcon(icon("down" if is_open else "forward"))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
