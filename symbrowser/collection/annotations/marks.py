"""What every reader returns: boxes in the file's own coordinates."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symbrowser.collection.documents import DocumentError
from symbrowser.collection.listing import File

_FARTHEST = 1e9


class StatedBox(NamedTuple):
    label: str
    left: float
    top: float
    right: float
    bottom: float
    line: int | None = None
    """In a transcription, the number of its line of text."""

    @classmethod
    def sized(cls, label: str, x: float, y: float, width: float, height: float) -> "StatedBox":
        return cls(label, x, y, x + width, y + height)

    @classmethod
    def around(cls, label: str, outline: Sequence[float]) -> "StatedBox":
        """Enclose points given as x, y, x, y and so on."""
        xs, ys = outline[::2], outline[1::2]
        return cls(label, min(xs, default=0), min(ys, default=0), max(xs, default=0), max(ys, default=0))


@dataclass(frozen=True)
class MarkedPage:
    marks: list[StatedBox]
    image: str = ""
    """What the file calls the image, if anything."""
    sidecar: bool = True
    """Whether the file is named after its image. That comes first: renaming leaves `image` stale."""
    size: Sequence[float] = (0, 0)
    """The width and height that the coordinates assume, or zeros for the image's own."""
    lines: bool = False
    """Whether the marks are whole lines of text rather than words."""


def numbers(values: Iterable[object], file: File, line: int | None = None) -> list[float]:
    """Read coordinates, or say which one is not a number."""
    found = []
    for value in values:
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if not abs(number) < _FARTHEST:
            cause = "a coordinate is missing" if value in (None, "") else f"{value!r:.40} is not a coordinate"
            raise DocumentError(file, cause, line=line)
        found.append(number)
    return found
