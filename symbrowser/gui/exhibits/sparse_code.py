"""A sparse code as bars. Painted directly, because it follows every move of a slider."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from symbrowser.core.arrays import Array
from symbrowser.gui.theme import theme


class SparseCodeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.code: Array = np.zeros(0)
        self.setMinimumHeight(76)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_code(self, code: Array) -> None:
        self.code = code
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        atoms = np.argsort(-np.abs(self.code))[: np.count_nonzero(self.code)].tolist()
        colours, line, flags = theme.colours, self.fontMetrics().height(), Qt.AlignmentFlag
        area = QRectF(self.rect()).adjusted(3.2 * line, line / 2, 0, -2 * line - 2)
        high, low = float(self.code.max(initial=0)), float(self.code.min(initial=0))
        scale = area.height() / (high - low or 1)
        zero, step = area.top() + high * scale, area.width() / max(len(atoms), 1)
        named_every = 1 + int(self.fontMetrics().horizontalAdvance("0000") / step)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.faint))
            painter.drawLine(QLineF(area.left(), zero, area.right(), zero))
            painter.setPen(QColor(colours.muted))
            for number, atom in enumerate(atoms):
                weight, middle = float(self.code[atom]), area.left() + (number + 0.5) * step
                bar = QRectF(middle - 0.3 * step, zero, 0.6 * step, -weight * scale).normalized()
                painter.fillRect(bar, QColor(colours.accent if weight > 0 else colours.contrast))
                if number % named_every == 0:
                    painter.drawText(
                        QRectF(middle - 30, area.bottom() + 2, 60, line), flags.AlignCenter, str(atom)
                    )
            for weight in {0.0, max(high, low, key=abs)}:
                place = QRectF(0, zero - weight * scale - line / 2, area.left() - 4, line)
                painter.drawText(place, flags.AlignRight, f"{weight:.2g}")
            title = f"Atom (the sparse code uses {len(atoms)} of {len(self.code):,})"
            painter.drawText(self.rect(), flags.AlignHCenter | flags.AlignBottom, title)
            painter.rotate(-90)
            painter.drawText(
                QRectF(-area.bottom() - line, 0, area.height() + 1.5 * line, line),
                flags.AlignCenter,
                "Weight",
            )
