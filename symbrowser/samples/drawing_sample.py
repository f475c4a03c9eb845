"""The `drawings` sample: wiring diagrams and floor plans, with their legend and the true boxes."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from symbrowser.core.arrays import Image
from symbrowser.core.files import save_csv
from symbrowser.core.geometry import Box
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.samples.symbol_sample import draw_symbol, symbol_strokes
from symbrowser.synthesis.strokes import draw_strokes, pose

_PARTS = {"resistor": "R", "capacitor": "C", "diode": "D", "lamp": "H", "motor": "M", "battery": "G"}
_FURNITURE = {
    "armchair": 85,
    "sofa": 170,
    "round-table": 150,
    "double-bed": 175,
    "washbasin": 80,
    "door": 100,
}
_ROOMS = {
    "LOUNGE": ("sofa", "armchair", "armchair"),
    "BEDROOM": ("double-bed", "washbasin", "armchair"),
    "DINING": ("round-table", "round-table", "washbasin"),
}
_WIDTH, _HEIGHT, _PANEL = 2400, 1700, 1930
_SHEETS = 4
_PEN = 2.4
_WALL = 14


@dataclass
class _Sheet:
    image: Image = field(default_factory=lambda: np.full((_HEIGHT, _WIDTH), 255, np.uint8))
    boxes: list[tuple[str, Box]] = field(default_factory=list)

    def line(self, start: tuple[float, float], end: tuple[float, float], pen: int = 2) -> None:
        cv2.line(self.image, tuple(map(round, start)), tuple(map(round, end)), 0, pen)

    def text(self, text: str, x: float, y: float, size: float = 0.7) -> None:
        cv2.putText(self.image, text, (round(x), round(y)), cv2.FONT_HERSHEY_SIMPLEX, size, 0, 1, cv2.LINE_AA)

    def stamp(
        self, name: str, x: float, y: float, size: float, angle: float = 0, mirrored: bool = False
    ) -> Box:
        """Draw a symbol with its design's origin at (x, y)."""
        strokes = pose(symbol_strokes(name), size / 100, angle, mirrored=mirrored)
        points = np.concatenate([stroke.points for stroke in strokes])
        picture = draw_strokes(strokes, _PEN)
        corner = (x + 0.5, y + 0.5) + (points.min(axis=0) + points.max(axis=0) - picture.shape[::-1]) / 2
        box = Box(round(corner[0]), round(corner[1]), picture.shape[1], picture.shape[0])
        np.minimum(box.crop(self.image), picture, out=box.crop(self.image))
        return box

    def place(self, name: str, x: float, y: float, size: float, angle: float, rng: Generator) -> None:
        self.boxes.append((name, self.stamp(name, x, y, size, angle, bool(rng.integers(2)))))


def write(folder: Path, *, rng: Generator, count: int | None, progress: Progress) -> None:
    """Write `count` sheets, a `legend` folder with one image for each symbol, and `boxes.csv`."""
    count, seed = count or _SHEETS, int(rng.integers(2**63))
    (folder / "legend").mkdir()
    for name in [*_PARTS, *(_FURNITURE if count > 1 else ())]:
        _save(folder / "legend" / f"{name}.png", draw_symbol(name, 110, pen=_PEN, margin=3))

    def write_sheet(number: int) -> list[tuple[object, ...]]:
        sheet, name = _Sheet(), f"sheet-{number}.png"
        (_wiring if number % 2 else _floor_plan)(sheet, default_rng([seed, number]))
        _border(
            sheet,
            list(_PARTS if number % 2 else _FURNITURE),
            "WIRING DIAGRAM" if number % 2 else "FLOOR PLAN",
        )
        sheet.text(f"Sheet {number} of {count}", _PANEL + 30, _HEIGHT - 80)
        _save(folder / name, sheet.image)
        return [(name, label, *box) for label, box in sheet.boxes]

    rows = []
    for done, boxes in enumerate(parallel_map(write_sheet, range(1, count + 1)), 1):
        rows += boxes
        progress("Drawing sheets", done, count)
    save_csv(folder / "boxes.csv", ("image", "label", *Box._fields), rows)


def _save(path: Path, image: Image) -> None:
    path.write_bytes(cv2.imencode(".png", image)[1].data)


def _border(sheet: _Sheet, names: list[str], title: str) -> None:
    cv2.rectangle(sheet.image, (40, 40), (_WIDTH - 40, _HEIGHT - 40), 0, 4)
    sheet.line((_PANEL, 40), (_PANEL, _HEIGHT - 40))
    for y in (130, _HEIGHT - 220):
        sheet.line((_PANEL, y), (_WIDTH - 40, y))
    sheet.text("LEGEND", _PANEL + 30, 100, 1.1)
    for row, name in enumerate(names):
        sheet.stamp(name, _PANEL + 100, 230 + 130 * row, 90)
        sheet.text(name.replace("-", " ").upper(), _PANEL + 190, 238 + 130 * row, 0.8)
    sheet.text(title, _PANEL + 30, _HEIGHT - 160, 1.1)
    sheet.text("Synthetic sample, not to scale", _PANEL + 30, _HEIGHT - 118)


def _wiring(sheet: _Sheet, rng: Generator) -> None:
    """A mesh of wires with a part in most of them, and a few diagonal links."""
    xs, ys = np.linspace(190, _PANEL - 170, 6), np.linspace(190, _HEIGHT - 190, 5)
    links = [((left, y), (right, y)) for y in ys for left, right in pairwise(xs)]
    links += [((x, top), (x, bottom)) for x in xs for top, bottom in pairwise(ys)]
    links = [link for link in links if rng.random() < 0.85]
    links += [((xs[at], ys[row + 1]), (xs[at + 1], ys[row])) for row, at in enumerate(rng.permutation(5)[:4])]
    for number, ends in enumerate(links, 1):
        start, end = np.rint(ends)
        for node in (start, end):
            cv2.circle(sheet.image, node.astype(int).tolist(), 6, 0, -1, cv2.LINE_AA)
        if rng.random() < 0.25:
            sheet.line(tuple(start), tuple(end))
            continue
        name, size = str(rng.choice(list(_PARTS))), rng.uniform(85, 130)
        (x, y), along = (start + end) / 2, (end - start) / np.linalg.norm(end - start)
        sheet.line(tuple(start), tuple((x, y) - along * size / 2))
        sheet.line(tuple((x, y) + along * size / 2), tuple(end))
        sheet.place(name, x, y, size, -np.degrees(np.arctan2(along[1], along[0])), rng)
        sheet.text(f"{_PARTS[name]}{number}", x + 0.3 * size, y + 0.42 * size + 10)


def _floor_plan(sheet: _Sheet, rng: Generator) -> None:
    """Rooms on both sides of a corridor, each with a door and furniture, some of it against a wall."""
    xs = np.linspace(130, _PANEL - 90, 5) + np.pad(rng.uniform(-20, 20, 3), 1)
    cv2.rectangle(sheet.image, (round(xs[0]), 130), (round(xs[-1]), _HEIGHT - 130), 0, _WALL)
    sheet.text("CORRIDOR", _PANEL / 2 - 50, _HEIGHT / 2 + 8)
    for outer, inner in ((130, _HEIGHT / 2 - 80), (_HEIGHT - 130, _HEIGHT / 2 + 80)):
        inwards = np.sign(inner - outer)
        for left, right in pairwise(xs):
            door = rng.uniform(left + 90, right - 90)
            for start, end in (
                ((left, outer), (left, inner)),
                ((left, inner), (door - 52, inner)),
                ((door + 52, inner), (right, inner)),
            ):
                sheet.line(start, end, _WALL)
            sheet.place(
                "door", door, inner - inwards * 48, _FURNITURE["door"], 0 if inwards > 0 else 180, rng
            )
            room = str(rng.choice(list(_ROOMS)))
            first, *others = _ROOMS[room]
            depth = np.ptp(np.concatenate([stroke.points for stroke in symbol_strokes(first)])[:, 1]) / 100
            against = outer + inwards * (_WALL + depth * _FURNITURE[first]) / 2
            sheet.place(
                first,
                rng.uniform(left + 120, right - 120),
                against,
                _FURNITURE[first],
                0 if inwards > 0 else 180,
                rng,
            )
            for name, share in zip(others, rng.permutation([0.28, 0.74]), strict=True):
                y = outer + inwards * rng.uniform(300, 400)
                sheet.place(
                    name, left + share * (right - left), y, _FURNITURE[name], rng.uniform(0, 360), rng
                )
            sheet.text(room, (left + right) / 2 - 45, outer + inwards * 505)
