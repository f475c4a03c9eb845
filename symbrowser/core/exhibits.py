"""Exhibits: plain data naming a kind of picture, never a method.

Points are (x, y) in the pixels of the exhibit's own image, with (0, 0) the centre of its top-left
pixel. Angles are radians from +x towards +y, which is clockwise on screen.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.geometry import Box


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    title: str
    """One to three words."""
    caption: str
    """A sentence or two: plain words first, the field's terms second."""


@dataclass(frozen=True, kw_only=True)
class Picture(Exhibit):
    image: Array
    """uint8, grey (height, width) or RGB (height, width, 3)."""


@dataclass(frozen=True, kw_only=True)
class Overlay(Exhibit):
    """Two images of one size, aligned, so that their differences can be coloured."""

    query: Image
    hit: Image


@dataclass(frozen=True, kw_only=True)
class Curves(Exhibit):
    """One or more named series over 0, 1, 2..., or over `x`."""

    series: dict[str, Array]
    x_label: str
    y_label: str
    x: Array | None = None


@dataclass(frozen=True, kw_only=True)
class HeatMap(Exhibit):
    values: Array
    """(rows, columns); row 0 is drawn at the top."""
    x_label: str
    y_label: str
    path: Array | None = None
    """(steps, 2) as (column, row)."""


@dataclass(frozen=True, kw_only=True)
class InterestPoints(Exhibit):
    """Local histograms around oriented points, with their sparse codes where there are any."""

    image: Image
    contour: Array
    """(contour points, 2)."""
    points: Array
    """(points, 2)."""
    orientations: Array
    """(points,); sector 0 starts at this angle, and later sectors follow with growing angle."""
    rings: Array | None
    """(points, rings + 1) radii of the log-polar bins' edges; None if the bins are not polar."""
    histograms: Array
    """(points, rings, sectors), or any (points, rows, columns) if the bins are not polar."""
    codes: Array | None = None
    """(points, atoms), mostly zero."""
    reconstructions: Array | None = None
    """The histograms as rebuilt from their codes."""

    def contour_in(self, point: int, ring: int, sector: int) -> Array:
        """Return the contour points that lie in one log-polar bin of a point."""
        assert self.rings is not None
        offsets = self.contour - self.points[point]
        radii = np.linalg.norm(offsets, axis=1)
        turns = (np.arctan2(offsets[:, 1], offsets[:, 0]) - self.orientations[point]) / (2 * np.pi) % 1
        inner, outer = self.rings[point, ring : ring + 2]
        in_sector = (turns * self.histograms.shape[2]).astype(int) == sector
        return self.contour[in_sector & (inner <= radii) & (radii < outer)]


@dataclass(frozen=True)
class SharedPart:
    name: str
    """For example 'Word 17'."""
    share: float
    links: Array
    """(links, 4): x, y in the query and x, y in the hit."""


@dataclass(frozen=True, kw_only=True)
class Correspondences(Exhibit):
    """Points linked across two images, grouped in parts whose shares add up to the similarity."""

    query: Image
    hit: Image
    parts: list[SharedPart]
    """The largest share first."""


@dataclass(frozen=True, kw_only=True)
class SlidingWindow(Exhibit):
    """A window that moves along a word."""

    image: Image
    windows: Array
    """(frames, 4) as x, y, width, height of each frame's grid."""
    cells: Array
    """(frames, rows, columns, bins); several bins are gradient directions k * 2 pi / bins."""
    value_names: tuple[str, ...] = ()
    """If given, the bins are unrelated measurements with these names, on a 1 x 1 grid."""


@dataclass(frozen=True, kw_only=True)
class States(Exhibit):
    """A word cut into consecutive states, with each state's weights."""

    image: Image
    boundaries: Array
    """(states + 1,) x positions."""
    weights: Array
    """(states, atoms)."""
    x_label: str = "State"
    y_label: str = "Gaussians in use"


@dataclass(frozen=True, kw_only=True)
class Alignment(Exhibit):
    """Two words, one above the other, with matched columns joined."""

    query: Image
    hit: Image
    links: Array
    """(links, 2): x in the query and x in the hit."""
    costs: Array
    """(links,); lower is a better match."""
    bad_cost: float = 0.0
    """If the costs have a scale, that of a plain mismatch."""


@dataclass(frozen=True)
class FoundLetter:
    character: str
    frame: int
    chance: float


@dataclass(frozen=True, kw_only=True)
class Letters(Exhibit):
    """Writing cut into equal frames, with the probability of each letter in each."""

    image: Image
    alphabet: str
    chances: Array
    """(frames, letters of the alphabet); what a row lacks of 1 is the chance of no letter."""
    found: list[FoundLetter]


@dataclass(frozen=True, kw_only=True)
class Atoms:
    """A dictionary as pictures."""

    noun: str
    """What the method calls an atom: 'atom', 'centre', 'Gaussian'."""
    caption: str
    pictures: Array
    """(atoms, rings, sectors) floats if `polar`; else (atoms, height, width), as floats or uint8 images."""
    polar: bool
    usage: Array
    """(atoms,) how many items use each."""
    idf: Array | None = None
    names: Sequence[str] = ()
    """If atoms go by more than their number."""

    def name_of(self, atom: int) -> str:
        return f"{self.noun} {self.names[atom] if self.names else atom}"


@dataclass(frozen=True)
class AtomUse:
    item: int
    box: Box
