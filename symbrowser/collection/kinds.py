"""Guesses what a collection holds, from a glance at some of its images and never from their names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Image, unit_rows
from symbrowser.core.errors import ImageError
from symbrowser.core.item import Item
from symbrowser.core.method import Kind

_IMAGES = 64
_PIXELS = 20_000_000
"""Looking stops once this many are decoded and there are three images to vote."""
_GLANCE = 1000
_SCAN_SIDE = 1500
_FEWEST_RULES = 8


@dataclass(frozen=True)
class _Traits:
    width: float
    """Of the ink, in pixels."""
    height: float
    slenderness: float
    """The longer side in stroke widths."""
    symmetry: float
    """Up to 1, for an image that matches its own reflection or half turn."""
    pieces: int
    """How many connected parts hold more than a hundredth of the ink."""
    marks: int
    """How many are more than specks, and yet small beside the whole."""
    in_marks: float
    """The share of ink in small parts, away from the margins."""

    @property
    def is_sheet(self) -> bool:
        return min(self.width, self.height) > 700 and (self.slenderness > 150 or self.marks >= 10)

    @property
    def is_page(self) -> bool:
        """Include small diagrams: thin lines with several separate marks."""
        marks = 1 if 520 < max(self.width, self.height) < _SCAN_SIDE else 4
        diagram = self.slenderness > 55 and self.width < 3 * self.height and self.marks >= marks
        return diagram or self.is_sheet


def holds_pages(collection: Collection) -> bool:
    """Tell whole sheets, with many symbols or words on each, from cut-out images."""
    traits = [] if collection.cut else _sampled_traits(collection)
    # A few sheets that come with the many small images of their legend are still pages.
    return sum(6 if each.is_sheet else each.is_page for each in traits) > len(traits) / 2


def guess_kind(collection: Collection) -> Kind:
    traits = _sampled_traits(collection)
    if holds_pages(collection):
        written = np.median([each.in_marks for each in traits if each.is_page]) > 0.75
    else:
        written = bool(traits) and _are_words(traits)
    return "words" if written else "symbols"


def _are_words(traits: Sequence[_Traits]) -> bool:
    """Words are wide, of many lengths, hardly ever tall, in several pieces, and not symmetric."""
    widths, heights = np.log([(each.width, each.height) for each in traits]).T
    aspects = widths - heights
    wordlike = aspects.mean() + widths.std() - 2 * np.mean(aspects < -0.2)
    symmetry, pieces = np.mean([(each.symmetry, each.pieces) for each in traits], axis=0)
    return bool(wordlike > 0.7 and symmetry < 0.55 and pieces > 1.3)


def _sampled_traits(collection: Collection) -> list[_Traits]:
    count = len(collection.items)
    positions = np.random.default_rng(0).choice(count, min(count, _IMAGES), replace=False)
    items = tuple(collection.items[position] for position in positions)
    return _measure(_Glimpse((collection.path, *((item.name, item.source.stamp) for item in items)), items))


@dataclass(frozen=True)
class _Glimpse:
    identity: tuple[object, ...]
    items: Sequence[Item] = field(compare=False)


@lru_cache(maxsize=1)  # both guesses are asked of a collection as it opens
def _measure(glimpse: _Glimpse) -> list[_Traits]:
    traits: list[_Traits] = []
    pixels = 0
    for item in glimpse.items:
        try:
            image = item.load()
        except ImageError:
            continue
        if each := _traits_of(image):
            traits.append(each)
        pixels += image.size
        if pixels > (_PIXELS if len(traits) >= 3 else 5 * _PIXELS):
            break
    return traits


def _traits_of(image: Image) -> _Traits | None:
    """Measure an image; None if its ink is too fine to survive shrinking."""
    zoom = min(1, _GLANCE / max(image.shape))
    size = [max(1, round(side * zoom)) for side in image.shape[::-1]]
    darkness = 255 - cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    if max(image.shape) > _SCAN_SIDE:  # a scan's shading and dark surround are not ink
        darkness = cv2.morphologyEx(darkness, cv2.MORPH_TOPHAT, np.ones((25, 25), np.uint8))
    _, ink = cv2.threshold(darkness, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    x, y, width, height = cv2.boundingRect(ink)
    if not width:
        return None
    ink, extent, area = ink[y : y + height, x : x + width], max(width, height), cv2.countNonZero(ink)
    across, down = (np.count_nonzero(np.diff(np.pad(ink, 1), axis=axis)) / 2 for axis in (1, 0))
    stroke_length = (across + down) * np.pi / 4  # by Crofton's formula
    _, parts, statistics, _ = cv2.connectedComponentsWithStats(_without_ruling(ink))
    sides, areas = statistics[1:, 2:4].max(axis=1), statistics[1:, cv2.CC_STAT_AREA]
    middle = parts[height // 6 : height - height // 6, width // 6 : width - width // 6]
    middle = middle[middle > 0] - 1
    marks = (sides >= 6) & (areas >= 12) & (sides < extent / 6)
    return _Traits(
        width=width / zoom,
        height=height / zoom,
        slenderness=float(extent * stroke_length / area),
        symmetry=_symmetry(ink),
        pieces=int((areas > area / 100).sum()),
        marks=int(marks.sum()),
        in_marks=float((sides[middle] < extent / 6).sum() / max(len(middle), 1)),
    )


def _without_ruling(ink: Image) -> Image:
    """Ruled lines would join all the words on them. Squared paper stays, since it is as often drawn on."""
    rules = _ruling(ink)
    return ink if rules is None or _ruling(np.ascontiguousarray(ink.T)) is not None else ink & ~rules


def _ruling(ink: Image) -> Image | None:
    """Return the level lines if they are many, thin and evenly spaced, as staves and wires are not."""
    run = np.ones((1, ink.shape[1] // 8 | 1), np.uint8)
    rules = cv2.morphologyEx(cv2.dilate(ink, np.ones((3, 5), np.uint8)), cv2.MORPH_OPEN, run, borderValue=0)
    gaps = np.diff(np.flatnonzero(np.diff((rules.mean(axis=1) > 0.4).astype(int)) > 0))
    is_even = len(gaps) >= _FEWEST_RULES and np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.15) > 0.87
    return rules if is_even and rules.mean() < 0.25 and np.median(gaps) > len(ink) / 60 else None


def _symmetry(ink: Image) -> float:
    size = [max(2, 48 * side // max(ink.shape)) for side in ink.shape[::-1]]
    small = cv2.resize(ink.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    detail = cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 3)
    detail = unit_rows((detail - detail.mean()).ravel()).reshape(detail.shape)
    return max(float((detail * np.flip(detail, axes)).sum()) for axes in (0, 1, None))
