"""A sample of a collection as the reader now reads it: how well, in what language, and what it is sure of."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import ink_around, ink_image
from symbrowser.learning.ctc import best_path, occupancy
from symbrowser.methods.reader.alphabet import BLANK, FIRST_LETTER, SPACE
from symbrowser.methods.reader.frames import letter_chances, read_words
from symbrowser.methods.reader.head import Head
from symbrowser.methods.reader.lexicon import LANGUAGES, Lexicon, frequencies_in
from symbrowser.methods.reader.networks import see
from symbrowser.methods.reader.tuning import ENLARGED, Lesson
from symbrowser.methods.reader.writing import Writing

_LETTER_PICTURE = (34, 48)
"""Width and height."""


@dataclass(frozen=True)
class _Rules:
    sureness: tuple[float, float] = (0.66, 0.76)
    """The mean probability of the letters seen, up to which trust is 0 and from which it is 1."""
    fewest_listed: float = 0.12
    """Of the words seen, the share that a list must have to be used."""
    enough_listed: float = 0.4
    """With this share in one list, no other is tried."""
    shortest_word: int = 4
    """Shorter ones are in some list by chance."""
    own_weight: float = 0.3
    """Of the collection's own recurring words, beside the language's."""
    unlisted_doubt: float = 1.5
    short_doubt: float = 1.5
    """Nats against a guess that no list has, and against one of a single letter."""


_RULES = _Rules()


class _Guessed(NamedTuple):
    """What lies between two spaces."""

    span: slice
    letters: Array
    sureness: float


def words_in(letters: Array, classes: str) -> list[str]:
    return "".join(classes[letter] if letter >= FIRST_LETTER else " " for letter in letters.tolist()).split()


class Sample:
    def __init__(self, writings: Sequence[Writing], classes: str, progress: Progress) -> None:
        self._writings, self._classes, self._progress = writings, classes, progress
        self._features: list[Array] = []
        for features in parallel_map(lambda writing: see(writing.strip()), writings):
            self._features.append(features)
            progress("Reading a sample", len(self._features), len(writings))
        self._chances: list[Array] = []
        self._seen: list[tuple[Array, Array]] = []

    def read(self, head: Head) -> None:
        self._chances = []
        for outputs in parallel_map(lambda features: head.forward([features]).outputs, self._features):
            self._chances.append(letter_chances(outputs))
            self._progress("Reading a sample", len(self._chances), len(self._features))
        self._seen = list(map(best_path, self._chances))

    @property
    def letter_count(self) -> int:
        return sum(len(letters) for letters, _ in self._seen)

    @property
    def sureness(self) -> float:
        """The mean chance that a letter is what it seems to be, weighing each frame by its chance of any."""
        letters = np.concatenate(self._chances)[:, FIRST_LETTER:]
        return float(letters.max(axis=1).sum() / letters.sum())

    def trust(self) -> float:
        """Return 1 for writing that the reader makes out, and 0 for another script or a scrawl."""
        return float(np.interp(self.sureness, _RULES.sureness, (0, 1)))

    def language(self) -> str:
        """Return the code of the list that has most of the words seen, or 'none'."""
        words = [word for word in self._words().elements() if len(word) >= _RULES.shortest_word]
        best, best_share = "none", _RULES.fewest_listed
        for code in LANGUAGES if words else ():
            self._progress("Choosing a word list", 0, 0)
            listed = frequencies_in(code)
            # A few words prove little, so twenty that are in no list are counted in.
            if (share := sum(word in listed for word in words) / (len(words) + 20)) > best_share:
                best, best_share = code, share
            if share > _RULES.enough_listed:
                break
        return best

    def lexicon(self, code: str, taught: Counter[str]) -> dict[str, Array]:
        """A word that is read the same way twice is probably a word, though no list may have it."""
        own, shortest = self._words(), _RULES.shortest_word + 1 if code in LANGUAGES else 1
        total = own.total() + taught.total() + 1000
        frequencies = dict(frequencies_in(code)) if code in LANGUAGES else {}
        recurring = ((word, _RULES.own_weight * (n - 1)) for word, n in own.items() if len(word) >= shortest)
        for word, count in (*recurring, *taught.items()):
            if count:
                frequencies[word] = frequencies.get(word, 0) + count / total
        return Lexicon.arrays_of(frequencies, self._classes)

    def surest(self, lexicon: Lexicon, share: float) -> list[Lesson]:
        """Return the runs of words that are most probably guessed right, cut from their lines."""
        lines = []
        for line in parallel_map(lambda chances: list(_guesses(chances, lexicon)), self._chances):
            lines.append(line)
            self._progress("Guessing words", len(lines), len(self._chances))
        lowest, lessons = np.quantile([it.sureness for line in lines for it in line] or 0, 1 - share), []
        for writing, chances, line in zip(self._writings, self._chances, lines, strict=True):
            self._progress("Guessing words", len(lines), len(lines))
            ink = writing.strip(ENLARGED)
            sure, step = (
                np.array([False, *(it.sureness >= lowest for it in line), False]),
                ink.shape[1] / len(chances),
            )
            for first, last in np.flatnonzero(np.diff(sure)).reshape(-1, 2):
                letters = np.concatenate([[SPACE, *it.letters] for it in line[first:last]])[1:]
                left, right = round(line[first].span.start * step), round(line[last - 1].span.stop * step)
                lessons.append(Lesson(ink[:, left:right], letters))
        return lessons

    def letter_pictures(self) -> Array:
        """Return (classes, height, width): each letter where it is read most surely."""
        best: dict[int, tuple[float, int, int]] = {}
        for number, (chances, (letters, places)) in enumerate(zip(self._chances, self._seen, strict=True)):
            for letter, place in zip(letters.tolist(), places.tolist(), strict=True):
                best[letter] = max(
                    best.get(letter, (0, 0, 0)), (float(chances[place, letter]), number, place)
                )
        pictures = np.full((len(self._classes), *_LETTER_PICTURE[::-1]), 255, np.uint8)
        for letter, (_, number, place) in best.items():
            ink = self._writings[number].strip(ENLARGED)
            centre = (place + 0.5) * ink.shape[1] / len(self._chances[number]), len(ink) / 2
            pictures[letter] = ink_image(ink_around(ink, centre, *_LETTER_PICTURE))
        return pictures

    def _words(self) -> Counter[str]:
        return Counter(word for letters, _ in self._seen for word in words_in(letters, self._classes))


def _guesses(chances: Array, lexicon: Lexicon) -> Iterator[_Guessed]:
    """Keep the signs as they are seen, and put the lexicon's guesses in place of the words."""
    seen, places = best_path(chances)
    for before, after in pairwise([-1, *places[seen == SPACE].tolist(), len(chances)]):
        own = chances[before + 1 : after].copy()
        if not len(own) or not (words := read_words(own, lexicon)):
            continue
        signs = np.flatnonzero((before < places) & (places < after) & (seen < FIRST_LETTER))
        parts = [(places[n] - before - 1, [seen[n]]) for n in signs]
        parts += [(word.inner.start, word.guess.letters.tolist()) for word in words]
        letters = np.array([letter for _, part in sorted(parts) for letter in part], np.int64)
        own[:, BLANK] += own[:, SPACE]
        sureness = (0.4 * occupancy(own, letters)[1] - _RULES.short_doubt) / len(letters)
        sureness += sum(
            np.log(it.guess.chance) - _RULES.unlisted_doubt * (not it.guess.listed) for it in words
        )
        yield _Guessed(slice(before + 1, after), letters, float(max(sureness, -99)))
