"""Reads the transcribed strips: zips of images, each with a labels.csv of file, label and group."""

import csv
import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np
from fonts import UNIT
from PIL import Image
from scribes import ROWS

from symbrowser.core.arrays import Array
from symbrowser.features.text_strips import Zone, ink_of, inked_columns, zone_of

_SHARES = {"hdbpmn": 20, "dhsd": 13, "poilus": 26, "repertoires": 19, "timeus": 12, "peraire": 6}
"""Percent of the lessons' letters. Sets of many hands count for more than their size; others get 2."""
_HELD_OUT = 30
"""One group in this many is never learned from, to watch the training by."""


@dataclass(frozen=True)
class Written:
    levels: Array
    """uint8 ink, with a core zone of `UNIT` rows in the middle."""
    period: float
    text: str
    source: str
    group: str

    @property
    def ink(self) -> Array:
        return self.levels.astype(np.float32) / 255

    @property
    def zone(self) -> Zone:
        return Zone(len(self.levels) / 2, UNIT, self.period)

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.group.encode()) % _HELD_OUT == 0


class RealWriting:
    def __init__(self, folder: Path) -> None:
        every = [written for path in sorted(folder.glob("*.zip")) for written in _read(path)]
        self.held_out = [written for written in every if written.held_out]
        self.lessons = [written for written in every if not written.held_out]
        letters: dict[str, int] = {}
        for written in self.lessons:
            letters[written.source] = letters.get(written.source, 0) + len(written.text)
        self._odds = np.cumsum([_SHARES.get(w.source, 2) / letters[w.source] for w in self.lessons])

    def draw(self, rng: np.random.Generator) -> Written:
        return self.lessons[np.searchsorted(self._odds, rng.uniform(0, self._odds[-1]))]


def _read(path: Path) -> list[Written]:
    with ZipFile(path) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("labels.csv").decode())))
        return [
            Written(
                *_levelled(np.array(Image.open(archive.open(row["file"])).convert("L"))),
                row["label"],
                path.stem,
                row["group"],
            )
            for row in rows
        ]


def _levelled(image: Array) -> tuple[Array, float]:
    ink = ink_of(image)
    zone = zone_of(ink)
    ink, scale = ink[:, inked_columns(ink, zone)], UNIT / zone.core
    placing = np.array([[scale, 0, 0], [0, scale, (ROWS - 1) / 2 - (zone.centre - 0.5) * scale]])
    ink = cv2.warpAffine(ink, placing, (int(ink.shape[1] * scale) + 1, ROWS), flags=cv2.INTER_CUBIC)
    return (np.clip(ink, 0, 1) * 255).astype(np.uint8), zone.period * scale
