"""What is kept of a reading: a row of bytes for each frame."""

import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import kernel
from symbrowser.learning.ctc import best_path, occupancy
from symbrowser.methods.reader import alphabet
from symbrowser.methods.reader.alphabet import BLANK, FIRST_LETTER, SPACE
from symbrowser.methods.reader.lexicon import Guess, Lexicon

# Columns that hold a probability, as its cost: `CHANCES` turns those back.
OPENS, CLOSES, ANY_SIGN, ANY_LETTER, CAPITAL, SMALL, ACCENT_CHANCE = range(7)
RIVALS = 7
"""Over a word's frames these add up to the cost of its reading as any word, less `WORD_COST`."""
WORD_COST = 4.0
"""Nats. Left in, it would favour a typed word wherever it spans several short ones."""
ACCENT, INKED, TOP, BOTTOM = range(8, 12)
FIRST_CLASS = 12
"""Then come the costs of the alphabet's classes."""

STEPS_A_NAT = 10
CHANCES = np.exp(-np.arange(256) / STEPS_A_NAT)
STEPS_A_CORE = 50
_UNSEEN_BOUNDARY = 2e-4
"""The chance that a word ends although the reader sees no space or sign."""
_BOUNDARY_POWER = 2.0
"""A doubtful space counts for less than a doubtful letter, or 'order' would be found in every 'orders'."""
_INNER_WORD = 0.8
"""In a cut-out of several words, one of them is a hit, but a cut-out of that word alone is a better one."""
_SOFTENING = 1.25
"""The network is surer than it should be of hands that it has not seen."""


@dataclass(frozen=True)
class ReadWord:
    span: slice
    """Its frames, from one separator to the next."""
    inner: slice
    """Those from its first letter to its last."""
    guess: Guess


def softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def letter_chances(outputs: Array) -> Array:
    return softmax(outputs[:, alphabet.LETTER_OUTPUTS] / _SOFTENING)


def read_words(chances: Array, lexicon: Lexicon) -> list[ReadWord]:
    """Cut a line at the spaces and signs that the reader sees, and guess each word."""
    seen, places = best_path(chances)
    bounds = [-1, *np.flatnonzero(seen < FIRST_LETTER).tolist(), len(seen)]
    edges = np.concatenate([[-1], places, [len(chances)]])
    words = []
    for before, after in pairwise(bounds):
        if after > before + 1:
            span, letters = slice(edges[before + 1] + 1, edges[after + 1]), seen[before + 1 : after]
            own = chances[span].copy()
            own[:, BLANK] = own[:, :FIRST_LETTER].sum(axis=1)
            guess = lexicon.guess(own, letters, occupancy(own, letters)[1])
            words.append(ReadWord(span, slice(places[before + 1], places[after - 1] + 1), guess))
    return words


def frames_of(outputs: Array, lexicon: Lexicon, *, cut_out: bool) -> Array:
    """Return (frames, `FIRST_CLASS` + classes) bytes."""
    chances, accents = letter_chances(outputs), softmax(outputs[:, alphabet.ACCENT_OUTPUTS])
    flags = 1 / (1 + np.exp(-np.clip(outputs[:, : alphabet.TOP], -30, 30)))
    blank, parting = (
        np.array(it, np.float64) for it in (chances[:, BLANK], chances[:, SPACE:FIRST_LETTER].sum(axis=1))
    )
    inner = _INNER_WORD if cut_out else 1.0
    values = np.ones((len(outputs), FIRST_CLASS + chances.shape[1]))
    values[:, FIRST_CLASS:] = chances
    values[:, OPENS] = _boundaries(blank, parting, inner) ** _BOUNDARY_POWER + _UNSEEN_BOUNDARY
    values[::-1, CLOSES] = (
        _boundaries(blank[::-1].copy(), parting[::-1].copy(), inner) ** _BOUNDARY_POWER + _UNSEEN_BOUNDARY
    )
    values[:, ANY_SIGN], values[:, ANY_LETTER] = parting - chances[:, SPACE], 1 - blank - parting
    values[:, CAPITAL], values[:, SMALL] = flags[:, alphabet.CAPITAL], 1 - flags[:, alphabet.CAPITAL]
    values[:, ACCENT_CHANCE] = accents.max(axis=1)
    values = -STEPS_A_NAT * np.log(np.maximum(values, 1e-30))
    for word in read_words(chances, lexicon) if lexicon else ():
        shares = np.linspace(
            0, STEPS_A_NAT * max(-word.guess.evidence - WORD_COST, 0), word.inner.stop - word.inner.start + 1
        )
        values[word.inner, RIVALS] = np.diff(np.rint(shares))
    values[:, ACCENT], values[:, INKED] = accents.argmax(axis=1), 255 * flags[:, alphabet.INKED]
    values[:, [TOP, BOTTOM]] = STEPS_A_CORE * (1 + outputs[:, [alphabet.TOP, alphabet.BOTTOM]])
    return np.rint(np.clip(values, 0, 255)).astype(np.uint8)


def chances_in(frames: Array) -> Array:
    return CHANCES[frames[:, FIRST_CLASS:]]


def reach_of(frames: Array) -> tuple[Array, Array]:
    """Return how far the line's own ink reaches above and below its middle in each frame, in cores."""
    return frames[:, TOP] / STEPS_A_CORE - 1, frames[:, BOTTOM] / STEPS_A_CORE - 1


def characters_of(frames: Array, classes: str) -> tuple[list[str], Array]:
    """Return the likeliest characters, with their case and accents, and the frames where they are."""
    letters, places = best_path(chances_in(frames))
    characters = []
    for letter, frame in zip(letters.tolist(), frames[places], strict=True):
        character = classes[letter]
        if character.isalpha() and character != "ß":
            character = character.upper() if frame[CAPITAL] < frame[SMALL] else character
            marked = unicodedata.normalize("NFC", character + alphabet.ACCENTS[frame[ACCENT]])
            character = marked if len(marked) == 1 else character
        characters.append(character)
    return characters, places


def text_of(frames: Array, classes: str) -> str:
    return " ".join("".join(characters_of(frames, classes)[0]).split())


@kernel
def _boundaries(blank: Array, parting: Array, inner: float) -> Array:
    """Return the chance that no letter has come since the last separator, before each frame."""
    clear = np.ones(len(blank))
    for t in range(len(blank) - 1):
        clear[t + 1] = clear[t] * blank[t] + max(clear[t], inner) * parting[t]
    return clear
