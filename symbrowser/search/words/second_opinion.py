"""Where words are found by their shape, the reader still helps: even its misreadings are consistent."""

from dataclasses import replace

import numpy as np

from symbrowser.core.arrays import Array, Image, best_first
from symbrowser.core.geometry import overlaps
from symbrowser.search.candidates import Candidates

_COMPARED = 150
"""The best of each ranking. Their spread is that ranking's unit."""
_READERS_SAY = 0.35
_SAME_WORD = 0.3
"""Intersection over union: a word's own box may be much tighter than the one proposed for it."""
_WIDTHS = (0.6, 1.2)
"""Of the proposed box. Within these, the reader's box holds the same whole word."""


def with_readings(by_shape: Candidates, read: Candidates, example: Image) -> Candidates:
    """Lift the words that the reader also finds. They take its boxes if those suit the example better."""
    if min(len(by_shape), len(read)) < 2:
        return by_shape
    chances = read.scores.clip(1e-12, 1 - 1e-12)
    odds, scores, boxes = np.log(chances / (1 - chances)), by_shape.scores.copy(), by_shape.boxes.copy()
    best, lifted = best_first(odds, _COMPARED), set[int]()
    lifts = (odds - odds[best].min()) * _READERS_SAY * _spread(by_shape.scores) / _spread(odds)
    own = (0, 0, *example.shape[::-1])
    fits = overlaps(own, np.array([it.boxes[it.scores.argmax()] * (0, 0, 1, 1) for it in (by_shape, read)]))
    for row in best.tolist():
        near = np.flatnonzero(by_shape.positions == read.positions[row])
        shares = overlaps(read.boxes[row], by_shape.boxes[near])
        if shares.max(initial=0) >= _SAME_WORD and (word := int(near[shares.argmax()])) not in lifted:
            lifted.add(word)
            scores[word] += lifts[row]
            if fits[1] > fits[0] and _WIDTHS[0] < read.boxes[row, 2] / boxes[word, 2] < _WIDTHS[1]:
                boxes[word] = read.boxes[row]
    return replace(by_shape, scores=scores * by_shape.scores.max() / scores.max(), boxes=boxes)


def _spread(scores: Array) -> float:
    return max(float(scores[best_first(scores, _COMPARED)].std()), 1e-9)
