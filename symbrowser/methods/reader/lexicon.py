"""Word lists, which tell the reader what an unclear word probably is."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from os.path import commonprefix

import numpy as np

from symbrowser.core.arrays import Array, Arrays
from symbrowser.core.kernels import kernel
from symbrowser.methods.reader.alphabet import FIRST_LETTER, LATIN, folded

LANGUAGES = {"en": "English", "fr": "French", "de": "German", "es": "Spanish", "it": "Italian"}
LANGUAGES |= {"nl": "Dutch", "pt": "Portuguese"}
_WORDS = 40_000
_LONGEST = 32
_PRIOR_POWER = 0.8
"""The reader has a sense of spelling already, and the lists are of modern speech, so they count for less."""
_UNLISTED = (8.0, 1.1)
"""The cost of a word that is not in the list: nats in all, and for each letter."""
_BEAM = 1e-3


@cache
def frequencies_in(language: str) -> dict[str, float]:
    """Return the commonest words, folded, each with its share of a text."""
    from spellchecker import SpellChecker

    counts = SpellChecker(language).word_frequency
    shares: dict[str, float] = defaultdict(float)
    letters = set(LATIN[FIRST_LETTER:])
    for word, count in Counter(counts.dictionary).most_common(_WORDS):
        if letters.issuperset(word := word if word.isascii() else folded(word)):
            shares[word] += count / counts.total_words
    return dict(shares)


@dataclass(frozen=True)
class Guess:
    letters: Array
    chance: float
    """That this is the word, if it is any listed word or what the reader sees."""
    evidence: float
    """The log of the sum, over all those words, of prior times likelihood."""
    listed: bool


class Lexicon:
    """A tree of letters in preorder. A node's `skip` is the first node that is not under it."""

    def __init__(self, arrays: Arrays) -> None:
        self._tree = tuple(
            np.array(arrays[f"lexicon {name}"]) for name in ("letters", "depths", "skips", "priors")
        )

    def __bool__(self) -> bool:
        return len(self._tree[0]) > 0

    def is_sound(self, classes: int) -> bool:
        """The search checks no bounds, and the tree may have come from anyone's file."""
        letters, depths, skips, priors = self._tree
        nodes = np.arange(len(letters))
        if not (
            letters.shape == depths.shape == skips.shape == nodes.shape and priors.shape == (len(nodes), 2)
        ):
            return False
        return bool(
            (
                (letters > 0) & (letters < classes) & (depths > 0) & (depths <= _LONGEST) & (skips > nodes)
            ).all()
        )

    @staticmethod
    def arrays_of(frequencies: Mapping[str, float], alphabet: str) -> dict[str, Array]:
        nodes: list[tuple[int, int, float]] = []
        previous = ""
        for word in sorted(word for word in frequencies if 0 < len(word) <= _LONGEST):
            shared = len(commonprefix([word, previous]))  # noqa: RUF071 - these are words, not paths
            nodes += [(alphabet.index(word[n]), n + 1, 0.0) for n in range(shared, len(word) - 1)]
            prior = max(frequencies[word] ** _PRIOR_POWER, 1.5 * _unlisted_prior(len(word)))
            nodes.append((alphabet.index(word[-1]), len(word), prior))
            previous = word
        letters, depths, own = np.array(nodes).reshape(-1, 3).T
        skips, priors = _subtrees(depths.astype(np.uint8), own.astype(np.float32))
        parts = {
            "letters": letters.astype(np.int16),
            "depths": depths.astype(np.uint8),
            "skips": skips,
            "priors": priors,
        }
        return {f"lexicon {name}": part for name, part in parts.items()}

    def log_prior(self, letters: Sequence[int]) -> float:
        spelled, _, skips, priors = self._tree
        node, end = -1, len(skips)
        for letter in letters:
            node += 1
            while node < end and spelled[node] != letter:
                node = skips[node]
            if node >= end:
                return math.log(_unlisted_prior(len(letters)))
            end = skips[node]
        return math.log(priors[node, 0] or _unlisted_prior(len(letters)))

    def guess(self, probabilities: Array, seen: Array, seen_likelihood: float) -> Guess:
        """Weigh the listed words against the letters that were seen, given one word's (frames, classes)."""
        unlisted = _unlisted_prior(len(seen)) * np.exp(seen_likelihood) + 1e-300
        letters, best, total = _search(
            np.ascontiguousarray(probabilities.T, np.float64), *self._tree, unlisted
        )
        listed = best > unlisted
        total += unlisted
        return Guess(letters if listed else seen, max(best, unlisted) / total, float(np.log(total)), listed)


def _unlisted_prior(letters: int) -> float:
    return math.exp(-_UNLISTED[0] - _UNLISTED[1] * letters)


@kernel
def _subtrees(depths: Array, own: Array) -> tuple[Array, Array]:
    """Return the skips, and (nodes, 2): the prior of a node's own word, and the highest at or under it."""
    skips, priors = np.empty(len(own), np.int32), np.empty((len(own), 2), np.float32)
    for node in range(len(own) - 1, -1, -1):
        highest, child = own[node], node + 1
        while child < len(own) and depths[child] > depths[node]:
            highest, child = max(highest, priors[child, 1]), skips[child]
        skips[node], priors[node, 0], priors[node, 1] = child, own[node], highest
    return skips, priors


@kernel
def _search(
    classes: Array, letters: Array, depths: Array, skips: Array, priors: Array, unlisted: float
) -> tuple[Array, float, float]:
    """CTC's prefix search. Return the best word, its prior times likelihood, and the sum over all words."""
    frames = classes.shape[1]
    on, after = np.zeros((_LONGEST + 1, frames + 1)), np.zeros((_LONGEST + 1, frames + 1))
    after[0, 0] = 1
    for t in range(frames):
        after[0, t + 1] = after[0, t] * classes[0, t]
    path = np.zeros(_LONGEST + 1, np.int64)
    word, best, total, node = path[:0].copy(), 0.0, 0.0, 0
    while node < len(letters):
        depth, letter, begun = depths[node], letters[node], 0.0
        path[depth] = letter
        direct = 1.0 if letter != path[depth - 1] else 0.0
        for t in range(frames):
            begun += (after[depth - 1, t] + direct * on[depth - 1, t]) * classes[letter, t]
        if begun * priors[node, 1] < max(_BEAM * best, 0.05 * unlisted):
            node = skips[node]
            continue
        for t in range(frames):
            entering = after[depth - 1, t] + direct * on[depth - 1, t]
            on[depth, t + 1] = (on[depth, t] + entering) * classes[letter, t]
            after[depth, t + 1] = (after[depth, t] + on[depth, t]) * classes[0, t]
        score = (on[depth, frames] + after[depth, frames]) * priors[node, 0]
        total += score
        if score > best:
            word, best = path[1 : depth + 1].copy(), score
        node += 1
    return word, best, total
