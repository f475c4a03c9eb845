"""From the frames of a word's first and last letters to how far its ink reaches."""

import numpy as np

from symbrowser.core.arrays import Array, Ragged
from symbrowser.core.kernels import kernel
from symbrowser.matching.letter_chains import Places
from symbrowser.methods.reader.alphabet import SPACE
from symbrowser.methods.reader.frames import (
    ANY_LETTER,
    ANY_SIGN,
    BOTTOM,
    FIRST_CLASS,
    INKED,
    STEPS_A_CORE,
    TOP,
)

_LIKELY = 7
"""The cost of a probability of a half."""
_INK = 100
_WIDEST_LETTER = 6
"""Frames from where a letter is read to its far edge."""
_HAIRLINES = (0.2, 0.85)
"""Up and down: how much further a tall letter reaches than the reader says, which misses thin loops."""
_PARTING = (FIRST_CLASS + SPACE, ANY_SIGN)


def lines_of(places: Places, lines: Ragged) -> Array:
    return np.searchsorted(lines.offsets, places.last, "right") - 1


def whole_words(places: Places, lines: Ragged, start: bool, end: bool) -> Places:
    """Move the places' starts, ends or both outwards, to the letters next to a separator."""
    rows, frames = lines_of(places, lines), _read_only(lines.values)
    first = _last_letters(frames, places.first, lines.offsets[rows] - 1, -1) if start else places.first
    last = _last_letters(frames, places.last, lines.offsets[rows + 1], 1) if end else places.last
    return Places(first, last, places.scores)


def extents(places: Places, lines: Ragged) -> tuple[Array, Array]:
    """Return each place's left and right edges in frames from its line's start, and its cores up and down."""
    rows = lines_of(places, lines)
    starts, stops = lines.offsets[rows], lines.offsets[rows + 1]
    edges, reaches = _extents(_read_only(lines.values), places.first, places.last, starts, stops)
    reaches = reaches / STEPS_A_CORE - 1
    return edges - starts[:, None], reaches + np.clip(reaches - 1, 0, 0.5) * _HAIRLINES


def _read_only(frames: Array) -> Array:
    view = frames.view()
    view.flags.writeable = False
    return view


@kernel
def _last_letters(frames: Array, places: Array, limits: Array, step: int) -> Array:
    moved = places.copy()
    for n in range(len(places)):
        for t in range(places[n] + step, limits[n], step):
            if min(frames[t, _PARTING[0]], frames[t, _PARTING[1]]) <= _LIKELY:
                break
            if frames[t, ANY_LETTER] <= _LIKELY:
                moved[n] = t
    return moved


@kernel
def _extents(frames: Array, firsts: Array, lasts: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
    edges, reaches = np.empty((len(firsts), 2)), np.zeros((len(firsts), 2))
    for n in range(len(firsts)):
        for side in range(2):
            step, letter, limit = (1, lasts[n], stops[n]) if side else (-1, firsts[n], starts[n] - 1)
            edge = letter + 0.0
            for t in range(letter + step, limit, step):
                away = abs(t - letter)
                if away > 1 and frames[t, ANY_LETTER] <= _LIKELY:
                    edge = (letter + t - step) / 2
                    break
                parted = min(frames[t, _PARTING[0]], frames[t, _PARTING[1]]) <= _LIKELY
                if away > _WIDEST_LETTER or frames[t, INKED] < _INK or (parted and away > 1):
                    break
                edge = t
            edges[n, side] = edge + side
        for t in range(int(edges[n, 0]), int(edges[n, 1])):
            if frames[t, INKED] >= _INK:
                reaches[n, 0], reaches[n, 1] = (
                    max(reaches[n, 0], frames[t, TOP]),
                    max(reaches[n, 1], frames[t, BOTTOM]),
                )
    return edges, reaches
