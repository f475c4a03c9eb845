"""Writes new texts in real hands, from pieces of their words. See Shonenkov et al., "StackMix and Blot
Augmentations for Handwritten Text Recognition", 2021.

Most of the real writing is French and full of set phrases, which a network would otherwise learn by heart.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from fonts import UNIT
from real_writing import RealWriting, Written
from scribes import ROWS

from symbrowser.core.arrays import Array
from symbrowser.learning.ctc import occupancy
from symbrowser.methods.reader.alphabet import spell

_LONGEST_PIECE = 4
_WORST_FIT = -0.35
"""Log-likelihood a letter. In a strip that is read worse, the letters' places are not trusted."""
_FEWEST_LETTERS = 250
_OVERLAP = 2

Pieces = dict[str, list[Array]]


class Splicer:
    def __init__(self, real: RealWriting, read: Callable[[Written], Array]) -> None:
        self._real = real
        self._hands: dict[tuple[str, str], Pieces] = defaultdict(lambda: defaultdict(list))
        self._anyone: Pieces = defaultdict(list)
        self._letters: dict[tuple[str, str], int] = defaultdict(int)
        for written in real.lessons:
            self._cut_up(written, read(written))

    def write(self, text: str, rng: np.random.Generator) -> Written:
        """Characters that nobody has written are left out."""
        model = self._real.draw(rng)
        while self._letters[model.source, model.group] < _FEWEST_LETTERS:
            model = self._real.draw(rng)
        own, words, inks = self._hands[model.source, model.group], [], []
        for word in text.split():
            word = "".join(letter for letter in word if letter in self._anyone) or "a"
            words.append(word)
            while word:
                piece = next((word[:n] for n in range(_LONGEST_PIECE, 1, -1) if word[:n] in own), word[0])
                choices = own.get(piece) or self._anyone[piece]
                inks.append(choices[rng.integers(len(choices))])
                word = word[len(piece) :]
            inks.append(np.zeros((ROWS, int(UNIT * rng.uniform(0.7, 1.8))), np.uint8))
        return replace(model, levels=_joined(inks[:-1], rng.normal(0.25, 0.2)), text=" ".join(words))

    def _cut_up(self, written: Written, probabilities: Array) -> None:
        text, letters = written.text, spell(written.text).letters
        shares, likelihood = occupancy(probabilities, letters)
        if len(letters) != len(text) or likelihood < _WORST_FIT * len(text):
            return
        ink = _upright(written.levels)
        places = (np.arange(len(shares)) + 0.5) @ shares / shares.sum(axis=0) * ink.shape[1] / len(shares)
        density = cv2.blur(ink.sum(axis=0, dtype=np.float32)[None], (3, 1))[0]
        cuts = [0]
        for left, right in pairwise(places):
            low = int(0.8 * left + 0.2 * right)
            cuts.append(low + int(density[low : int(0.2 * left + 0.8 * right) + 1].argmin()))
        cuts.append(ink.shape[1])
        hand = written.source, written.group
        self._letters[hand] += len(text)
        for first in range(len(text)):
            for last in range(first + 1, min(first + _LONGEST_PIECE, len(text)) + 1):
                piece, width = text[first:last], cuts[last] - cuts[first]
                if " " not in piece and 2 * _OVERLAP < width < 2.5 * UNIT * len(piece):
                    self._hands[hand][piece].append(ink[:, cuts[first] : cuts[last]])
                    if len(piece) == 1:
                        self._anyone[piece].append(self._hands[hand][piece][-1])


def _slanted(ink: Array, slant: float) -> Array:
    return cv2.warpAffine(ink, np.array([[1, -slant, slant * ROWS / 2], [0, 1, 0]]), ink.shape[::-1])


def _upright(ink: Array) -> Array:
    """Upright letters can be parted by straight cuts."""
    versions = (_slanted(ink, -slant) for slant in np.arange(-0.3, 1.3, 0.2))
    return max(versions, key=lambda it: np.square(it.sum(axis=0, dtype=np.float32)).sum())


def _joined(inks: list[Array], slant: float) -> Array:
    line, x = np.zeros((ROWS, sum(ink.shape[1] - _OVERLAP for ink in inks) + UNIT), np.uint8), UNIT // 2
    for ink in inks:
        np.maximum(line[:, x : x + ink.shape[1]], ink, out=line[:, x : x + ink.shape[1]])
        x += ink.shape[1] - _OVERLAP
    return _slanted(line, slant)
