"""Arrays as Qt pictures, in the theme's colours."""

import functools

import numpy as np
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from symbrowser.core.arrays import Array, Image
from symbrowser.gui.theme import theme


@functools.cache
def ramp(*stops: str) -> Array:
    """Return 256 RGB colours that run evenly through the stops."""
    channels = np.array([QColor(stop).getRgb() for stop in stops]).T[:3]
    at = np.linspace(0, len(stops) - 1, 256)
    return (
        np.column_stack([np.interp(at, range(len(stops)), channel) for channel in channels])
        .round()
        .astype(np.uint8)
    )


def signed_ramp() -> Array:
    """Negative values in the contrast colour, zero as paper, positive in the accent."""
    return ramp(theme.colours.contrast, theme.colours.paper, theme.colours.accent)


def signed_colours(values: Array, limit: float | None = None) -> Array:
    limit = limit or float(np.abs(values).max()) or 1.0
    return signed_ramp()[np.clip(127.5 + 127.5 * values / limit, 0, 255).round().astype(np.uint8)]


def to_pixmap(pixels: Array) -> QPixmap:
    """Convert uint8 grey, which is drawn as the theme's ink on its paper, or RGB or RGBA."""
    if pixels.ndim == 2:
        pixels = np.take(ramp(theme.colours.ink, theme.colours.paper), pixels, axis=0)
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    return QPixmap.fromImage(QImage(pixels.data, width, height, width * channels, layout))


def from_qimage(picture: QImage) -> Array:
    """Return RGBA pixels."""
    picture = picture.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(picture.constBits(), np.uint8)
    return pixels.reshape(picture.height(), picture.width(), 4).copy()


def resized_within(image: Image, width: int, height: int) -> Image:
    """Scale an image to just fit, averaging so that thin lines are not lost."""
    import cv2

    scale = min(width / image.shape[1], height / image.shape[0])
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def crisp_within(image: Image, width: int, height: int) -> Image:
    """Shrinking fades thin lines and scans have grey paper, so this also stretches both back."""
    small = resized_within(image, width, height)
    darkest, paper = float(small.min()), float(np.percentile(small, 85))
    if paper - darkest < 16:
        return small
    return np.clip((small - darkest) * (255 / (paper - darkest)), 0, 255).astype(np.uint8)


def thumbnail_of(image: Image, size: QSize) -> QPixmap:
    return to_pixmap(crisp_within(image, size.width(), size.height()))


def word_thumbnail(word: str, size: QSize) -> QPixmap:
    pixmap = QPixmap(size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        font = painter.font()
        font.setPixelSize(max(min(size.height() // 2, round(1.5 * size.width() / len(word))), 6))
        painter.setFont(font)
        painter.setPen(QColor(theme.colours.ink))
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, word)
    return pixmap


def fitted(size: QSizeF, room: QRectF) -> QRectF:
    """Return the largest rectangle of that shape, centred in the room."""
    result = QRectF(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    result.moveCenter(room.center())
    return result
