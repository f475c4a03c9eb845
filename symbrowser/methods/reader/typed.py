"""Finds a typed term in readings, and says how probable each place is."""

import re
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from symbrowser.core.arrays import Array, Ragged
from symbrowser.core.patterns import WILDCARD, Term
from symbrowser.learning.ctc import occupancy
from symbrowser.matching.letter_chains import Chain, Places, find_chain
from symbrowser.methods.reader import frames as columns
from symbrowser.methods.reader.alphabet import BLANK, FIRST_LETTER, OTHER_SIGN, SPACE, Spelling, spell
from symbrowser.methods.reader.frames import CHANCES, FIRST_CLASS, STEPS_A_NAT, WORD_COST, chances_in
from symbrowser.methods.reader.lexicon import Lexicon

_TIGHT, _OPEN, _WILD = range(3)
_FILLER_COLUMNS = np.array([FIRST_CLASS + BLANK, FIRST_CLASS + SPACE, columns.ANY_SIGN, columns.ANY_LETTER])
_MOST_SPELLINGS = 4


@dataclass(frozen=True)
class _Rules:
    space_within: float = 0.1
    """The weight of a space where none was typed: writers leave gaps, and users leave out spaces."""
    sign_within: float = 0.2
    floor: tuple[float, float] = (14.0, 3.0)
    """Nats in all, and for each letter. Less likely places are not candidates."""
    weighed: int = 4000
    """How many of the likeliest places are weighed against the lexicon."""
    always_weighed: float = -8.0
    """The log-likelihood from which all are."""
    rivalry: float = 0.4
    """The share of the evidence that comes from weighing the term against the lexicon's words."""
    partial_doubt: float = 1.0
    """A short part has more look-alikes than a word, and no lexicon to tell them by."""
    odds: tuple[float, float, float] = (1.65, 0.65, 2.15)
    """The log-odds of a right hit, from a logistic fit: for the evidence over the root of the number of
    letters, for the logarithm of that number, and for neither."""


_RULES = _Rules()


def can_spell(term: Term, classes: str) -> bool:
    """Whether the reader knows all its letters; a sign that it lacks is read as 'some sign'."""
    known = all(OTHER_SIGN not in spell(c, classes).letters for c in term.plain if c.isalnum())
    return known and bool((spell(term.plain, classes).letters >= OTHER_SIGN).any())


def find_term(term: Term, lines: Ragged, classes: str, lexicon: Lexicon) -> Places:
    """Return places with their log-odds. They may overlap, and a wildcard's letters lie outside them."""
    found = [Places(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for text in _spellings(term) if can_spell(term, classes) else ():
        spelling, chain = _chain_of(text, classes)
        places = find_chain(chain, lines, CHANCES).best(_RULES.weighed, _RULES.always_weighed)
        evidence = places.scores.copy()
        if lexicon and not term.is_partial and spelling.letters.min() >= FIRST_LETTER:
            words = np.split(spelling.letters, np.flatnonzero(chain.gaps == _OPEN) + 1)
            prior = sum(lexicon.log_prior(word.tolist()) + WORD_COST for word in words)
            evidence += _RULES.rivalry * np.minimum(prior + _rivals(places, lines.values), -evidence)
        elif term.is_partial:
            evidence *= 1 + _RULES.partial_doubt / len(spelling)
        if term.exact:
            spans = zip(places.first.tolist(), places.last.tolist(), strict=True)
            evidence += [_exactness(spelling, lines.values[first : last + 1]) for first, last in spans]
        found.append(Places(places.first, places.last, _log_odds(evidence, len(spelling))))
    return Places.join(found)


def probabilities(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -300, 300)))


def letter_places(term: Term, frames: Array, classes: str) -> tuple[Spelling, Array, Array]:
    """Return the typed letters, with the frame and the probability of each in a place that was found."""
    start, stop, best = 0, len(frames), -np.inf
    spelling = _chain_of(term.text, classes)[0]
    for other, chain in (_chain_of(text, classes) for text in _spellings(term)):
        found = find_chain(replace(chain, floor=0), Ragged.of([frames]), CHANCES).best(1, np.inf)
        if len(found.scores) and found.scores[0] > best:
            spelling, start, stop, best = other, found.first[0], found.last[0] + 1, found.scores[0]
    chances = chances_in(frames[start:stop])
    passing = chances.copy()
    passing[:, BLANK] = chances[:, :FIRST_LETTER].sum(axis=1) + term.is_partial * 0.1
    places = occupancy(passing, spelling.letters)[0].argmax(axis=0)
    return spelling, start + places, chances[places, spelling.letters]


def _spellings(term: Term) -> list[str]:
    """'ß' and 'ss' are one, unless the spelling is to be exact."""
    if term.exact:
        return [term.text]
    parts = re.split("ß|ss", term.text.lower())
    choices = islice(product(("ss", "ß"), repeat=len(parts) - 1), _MOST_SPELLINGS)
    others = (
        "".join(part + sharp for part, sharp in zip(parts, (*sharps, ""), strict=True)) for sharps in choices
    )
    return list(dict.fromkeys([term.text.lower(), *others]))


def _chain_of(text: str, classes: str) -> tuple[Spelling, Chain]:
    """Signs and spaces only part words, unless the text has nothing else."""
    parts = [spell(f"a{part}a", classes) for part in text.split(WILDCARD)]  # the 'a's keep its outer spaces
    lowest = FIRST_LETTER if any((part.letters[1:-1] >= FIRST_LETTER).any() for part in parts) else OTHER_SIGN
    rows, gaps, gap = [], [], _TIGHT
    for part in parts:
        for row in list(zip(part.letters, part.capitals, part.accents, strict=True))[1:-1]:
            if row[0] < lowest:
                gap = max(gap, _OPEN)
            else:
                rows.append(row)
                gaps.append(gap)
                gap = _TIGHT
        gap = _WILD
    spelling = Spelling(*np.array(rows, np.int64).T.copy())
    fillers = np.array([[1, _RULES.space_within, _RULES.sign_within, 0], [1, 1, 1, 0], [1, 0, 0, 1]], float)
    bounded = lowest == FIRST_LETTER
    return spelling, Chain(
        letters=FIRST_CLASS + spelling.letters,
        gaps=np.array(gaps[1:], np.int64),
        fillers=fillers[: max(gaps[1:], default=0) + 1],
        filler_columns=_FILLER_COLUMNS,
        opening=columns.OPENS if bounded and not text.startswith(WILDCARD) else -1,
        closing=columns.CLOSES if bounded and not text.endswith(WILDCARD) else -1,
        floor=float(np.exp(-_RULES.floor[0] - _RULES.floor[1] * len(spelling))),
    )


def _rivals(places: Places, frames: Array) -> Array:
    """Return how costly it is to read each place as any words at all."""
    lengths = places.last - places.first + 1
    starts = np.cumsum(lengths) - lengths
    covered = np.arange(lengths.sum()) + np.repeat(places.first - starts, lengths)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return np.bincount(owners, frames[covered, columns.RIVALS], len(lengths)) / STEPS_A_NAT


def _exactness(spelling: Spelling, frames: Array) -> float:
    """Return the log-probability that a place has the typed case and accents."""
    chances = chances_in(frames)
    chances[:, BLANK] = 1
    at = frames[occupancy(chances, spelling.letters)[0].argmax(axis=0)]
    cases = CHANCES[np.where(spelling.capitals, at[:, columns.CAPITAL], at[:, columns.SMALL])]
    likeliest = CHANCES[at[:, columns.ACCENT_CHANCE]]
    accents = np.where(at[:, columns.ACCENT] == spelling.accents, likeliest, 1 - likeliest)
    return float(3 * np.log(np.maximum(cases * accents, 1e-3)).sum())


def _log_odds(evidence: Array, letters: int) -> Array:
    slope, for_length, intercept = _RULES.odds
    return slope * evidence / np.sqrt(letters) + for_length * np.log(letters) + intercept
