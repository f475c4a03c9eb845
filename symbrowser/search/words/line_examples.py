"""Searching lines by example. An example that is from these pages is taken as it was read in its line."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.geometry import Box
from symbrowser.indexing.page_store import PageStore
from symbrowser.matching.letter_chains import Places
from symbrowser.methods.reader import glyphs
from symbrowser.methods.reader.extents import extents
from symbrowser.methods.reader.frames import ANY_LETTER, CHANCES, CLOSES, OPENS
from symbrowser.methods.reader.letter_exhibits import picture_of
from symbrowser.methods.reader.typed import probabilities
from symbrowser.methods.reader.writing import Reading, Writing
from symbrowser.search.candidates import Candidates
from symbrowser.search.words.line_index import LISTED, USUAL_MARGINS, LineIndex, Margins, apart


@dataclass(frozen=True)
class _Rules:
    even_cost: float = 3.6
    """The cost at which a place is as likely to be the example's word as not."""
    cost_a_nat: float = 0.7
    echoes: tuple[float, ...] = (0.5, 0.5, 0.3)
    """The weights of the best hits when they are asked in turn, beside the example's 1."""
    echo_cost: float = 4.0
    """A hit that costs more is not asked."""
    form_weights: tuple[float, float] = (4.0, 0.5)
    """Of the letters' forms beside their reading, in one letter of a word and in four or a whole word."""
    inside_a_word: float = 0.02
    """The chance of a boundary, under which an example is a part of a word."""
    fewest_letters: float = 0.3
    other_sizes: tuple[float, ...] = (0.7, 1.35)
    """Of a cut-out's measured core zone, which clutter and tall letters mislead."""
    traced_readings: int = 3
    traced_letters: int = 50
    """How many readings of a cut-out are tried for the place that it is from, and how many letters' worth of
    hits for each: a short word has more look-alikes."""
    same_pixels: float = 0.97
    """The correlation from which a place is that."""
    own_margins: float = 0.75
    """How far hits are boxed as the example was, as opposed to in the usual way."""
    loosest: float = 0.6
    """Cores round the example's ink. More is taken for carelessness, and not copied."""


_RULES = _Rules()


@dataclass(frozen=True)
class Sought:
    """An example as it is read."""

    picture: Image
    reading: Reading
    bounded: tuple[bool, bool] = (True, True)
    """Whether a word starts with it, and whether one ends."""
    margins: Margins = USUAL_MARGINS

    @property
    def has_letters(self) -> bool:
        return self.reading.sure_letters > _RULES.fewest_letters


def read_example(index: LineIndex, store: PageStore, image: Image, place: tuple[int, Box] | None) -> Sought:
    if place and (boxed := _in_its_line(index, *place)):
        return boxed
    readings = _readings(index, image)
    for _, reading in readings[: _RULES.traced_readings]:
        if (origin := _origin(index, store, image, reading)) and (traced := _in_its_line(index, *origin)):
            return traced
    return Sought(picture_of(*readings[0]), readings[0][1])


def find_example(index: LineIndex, example: Sought) -> Candidates:
    asked = example.reading.glyphs
    look = float(
        np.interp(4 if all(example.bounded) else glyphs.letter_count(asked), (1, 4), _RULES.form_weights)
    )
    found = apart(
        glyphs.find_glyphs(asked, index.glyphs, example.bounded, 3 * LISTED, _RULES.even_cost, look)
    )
    stretches, costs, weights = index.stretches(found.first, found.last), found.scores.copy(), 1.0
    edges = np.maximum(found.scores - glyphs.whole_costs(asked, stretches, look), 0)
    # The best hits are the word again, in other hands.
    for number, weight in enumerate(_RULES.echoes[: np.searchsorted(found.scores, _RULES.echo_cost)]):
        costs += weight * (glyphs.whole_costs(stretches[number], stretches, look) + edges)
        weights += weight
    places = index.in_frames(Places(found.first, found.last, _log_odds(costs / weights)))
    return index.candidates(places, example.margins)


def likeness(index: LineIndex, found: Candidates, row: int) -> Array:
    """Return the chance that each candidate is the same word as one of them."""
    known = found.details["line"] >= 0
    if not known[row]:
        return np.zeros(len(found))
    stretches = index.stretches(*(index.glyphs_at(found.details[end].clip(0)) for end in ("first", "last")))
    return known * probabilities(_log_odds(glyphs.whole_costs(stretches[row], stretches)))


def _log_odds(costs: Array) -> Array:
    return (_RULES.even_cost - costs) / _RULES.cost_a_nat


def _in_its_line(index: LineIndex, position: int, box: Box) -> Sought | None:
    if (under := index.lines.under(position, box)) is None:
        return None
    line, row = under[0], index.rows[under[0]]
    frames, edges = index.frames[row], under[1] * len(index.frames[row])
    letters = np.flatnonzero(CHANCES[frames[:, ANY_LETTER]] > 0.3)
    # A letter is read near its middle, but not always within a tight box.
    inside, near = (
        letters[(letters + 0.5 > edges[0] - it) & (letters + 0.5 < edges[1] + it)] for it in (0, 1)
    )
    if not len(near):
        return None
    inside = inside if len(inside) else near
    first = min((inside[0], near[0]), key=lambda t: CHANCES[frames[t, OPENS]] < _RULES.inside_a_word)
    last = min((inside[-1], near[-1]), key=lambda t: CHANCES[frames[t, CLOSES]] < _RULES.inside_a_word)
    opens, closes = CHANCES[frames[[first, last], [OPENS, CLOSES]]] >= _RULES.inside_a_word
    start = index.frames.offsets[row]
    own_edges, own_reaches = (
        it[0]
        for it in extents(
            Places(np.array([start + first]), np.array([start + last]), np.zeros(1)), index.frames
        )
    )
    reaches = index.lines.reaches(line, under[1], box)
    margins = _margins((edges - own_edges) * (-1, 1), reaches, own_reaches)
    shown = index.shown(line, slice(max(min(round(edges[0]), first), 0), max(round(edges[1]), last + 1)))
    return Sought(*shown, (bool(opens), bool(closes)), margins)


def _margins(ends: Array, reaches: Array, own_reaches: Array) -> Margins:
    """Box the hits about as loosely as the example, whose box has these ends and reaches."""
    usual, share = USUAL_MARGINS, _RULES.own_margins
    looseness = min(float((reaches - own_reaches).clip(-0.1, 1.5).mean()), _RULES.loosest)
    end = (
        (1 - share) * usual.ends
        + share * float(ends.clip(-0.7, 0.3).mean())
        + share * max(looseness - 0.1, 0)
    )
    up, down = (reach + share * (looseness - 0.05) for reach in usual.least_reach)
    return Margins(end, usual.sides + share * (looseness - usual.sides), (up, down))


def _readings(index: LineIndex, image: Image) -> list[tuple[Writing, Reading]]:
    """Read a cut-out in the ways that it may stand and at several sizes; the most legible comes first."""

    def writings() -> Iterator[Writing]:
        for turn in (0, 2) if image.shape[1] > 0.9 * len(image) else (0, 1, 3):
            turned = np.ascontiguousarray(np.rot90(image, turn))
            yield (measured := Writing.of_cut_out(turned))
            yield Writing.of_cut_out(turned, index.lines.usual_core)
            yield from (measured.resized(size) for size in (_RULES.other_sizes if turn != 2 else ()))

    readings = [(writing, index.model.read(writing, cut_out=True)) for writing in writings()]
    return sorted(readings, key=lambda pair: -pair[1].legibility)


def _origin(index: LineIndex, store: PageStore, image: Image, reading: Reading) -> tuple[int, Box] | None:
    """Return where on the pages a cut-out was taken from, if that is at one of its best hits."""
    most = int(_RULES.traced_letters / np.clip(glyphs.letter_count(reading.glyphs), 2, 8))
    found = glyphs.find_glyphs(
        reading.glyphs, index.glyphs, (False, False), 4 * most, 0, _RULES.form_weights[0]
    )
    places = index.in_frames(Places(found.first, found.last, -1 - found.scores))
    hits, (height, width) = index.candidates(places, USUAL_MARGINS), image.shape
    for position, (x, y, across, down) in zip(
        hits.positions[:most].tolist(), hits.boxes.tolist(), strict=False
    ):
        left, top = max(x + across // 2 - width, 0), max(y + down // 2 - height, 0)
        around = store.crop(position, Box(left, top, 2 * width, 2 * height))
        if len(around) >= height and around.shape[1] >= width:
            _, best, _, (right, lower) = cv2.minMaxLoc(cv2.matchTemplate(around, image, cv2.TM_CCOEFF_NORMED))
            if best >= _RULES.same_pixels:
                return position, Box(left + right, top + lower, width, height)
    return None
