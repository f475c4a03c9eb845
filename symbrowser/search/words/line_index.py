"""The readings of the pages' lines: typed terms found in them, and stretches of them as boxes."""

from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Image, Ragged, offsets_of
from symbrowser.core.patterns import WILDCARD, Term
from symbrowser.matching.letter_chains import Places
from symbrowser.methods.reader.extents import extents, lines_of, whole_words
from symbrowser.methods.reader.frames import text_of
from symbrowser.methods.reader.letter_exhibits import part_of, picture_of
from symbrowser.methods.reader.reader_matcher import ReaderMatcher
from symbrowser.methods.reader.typed import find_term, probabilities
from symbrowser.methods.reader.writing import Reading, Writing
from symbrowser.search.candidates import Candidates
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.words.page_lines import PageLines

LISTED = 1000
"""Hits, unless more are probable."""


@dataclass(frozen=True)
class Margins:
    """Round a word's ink."""

    ends: float = 0.0
    """Frames before and after it."""
    sides: float = 0.2
    """Cores above and below."""
    least_reach: tuple[float, float] = (0.95, 1.05)
    """Cores up and down from the line's middle, margins included."""


USUAL_MARGINS = Margins()


class LineIndex:
    """Candidates have the details `first` and `last`, the frames of their outer letters, and `line`.

    Lines that are alike to the pixel are read once, and share a *row* of the codes.
    """

    def __init__(self, lines: PageLines, index: CutoutSearcher) -> None:
        assert isinstance(index.matcher, ReaderMatcher)
        self.lines, self.index, self.matcher, self.model = lines, index, index.matcher, index.matcher.model
        self.frames: Ragged = index.matcher.codes["frames"]
        self.glyphs: Ragged = index.matcher.codes["glyphs"]
        self.rows = index.manifest.rows
        self._glyph_frames: Ragged = index.matcher.codes["glyph frames"]
        self._by_row = np.argsort(self.rows, kind="stable")
        self._row_starts = np.searchsorted(self.rows[self._by_row], np.arange(len(self.frames) + 1))

    def find_terms(self, terms: list[Term]) -> Candidates:
        parts = []
        for term in terms:
            found = find_term(term, self.frames, self.model.classes, self.model.lexicon)
            open_ends = term.text.startswith(WILDCARD), term.text.endswith(WILDCARD)
            parts.append(whole_words(found, self.frames, *open_ends))
        return self.candidates(Places.join(parts), USUAL_MARGINS)

    def candidates(self, places: Places, margins: Margins) -> Candidates:
        """Box places that are given in frames, with their log-odds."""
        places = apart(places.best(2 * LISTED, 0)).best(LISTED, 0)
        rows = lines_of(places, self.frames)
        copies = np.diff(self._row_starts)[rows]
        numbers = self._by_row[_runs(self._row_starts[rows], copies)]
        places = places.take(np.repeat(np.arange(len(rows)), copies))
        edges, reaches = extents(places, self.frames)
        shares = (edges + np.multiply(margins.ends, (-1, 1))) / self.frames.lengths[self.rows[numbers], None]
        boxes = self.lines.boxes(numbers, shares, np.maximum(reaches + margins.sides, margins.least_reach))
        details = {"line": numbers, "first": places.first, "last": places.last}
        return Candidates.of(self.lines.positions[numbers], boxes, probabilities(places.scores), **details)

    def stretches(self, first: Array, last: Array) -> Ragged:
        """Return the glyphs from each first to its last."""
        lengths = np.maximum(last - first + 1, 1)
        return Ragged(self.glyphs.values[_runs(first, lengths)], offsets_of(lengths))

    def in_frames(self, glyphs: Places) -> Places:
        starts = self.frames.offsets[lines_of(glyphs, self.glyphs)]
        first, last = (starts + self._glyph_frames.values[end] for end in (glyphs.first, glyphs.last))
        return Places(first, last, glyphs.scores)

    def glyphs_at(self, frames: Array) -> Array:
        rows = np.searchsorted(self.frames.offsets, frames, "right") - 1
        places = zip(rows.tolist(), (frames - self.frames.offsets[rows]).tolist(), strict=True)
        return self.glyphs.offsets[rows] + [
            np.abs(self._glyph_frames[row] - at).argmin() for row, at in places
        ]

    def shown(self, line: int, frames: slice) -> tuple[Image, Reading]:
        row = self.rows[line]
        reading = Reading(self.frames[row], self.glyphs[row], self._glyph_frames[row], 0)
        writing = Writing.of_line(self.lines.collection.items[line].load())
        return part_of(picture_of(writing, reading), reading, frames)

    def shown_hit(self, found: Candidates, row: int) -> tuple[Image, Reading]:
        places = Places(found.details["first"][[row]], found.details["last"][[row]], np.zeros(1))
        left, right = extents(places, self.frames)[0][0]
        return self.shown(int(found.details["line"][row]), slice(int(left), int(np.ceil(right))))

    def text_of(self, line: int) -> str:
        return text_of(self.frames[self.rows[line]], self.model.classes)


def apart(places: Places) -> Places:
    """Drop each place of which a third is taken by those that are listed before it."""
    kept, taken = [], set[int]()
    for row, (first, last) in enumerate(zip(places.first.tolist(), places.last.tolist(), strict=True)):
        own = range(first, last + 1)
        if 3 * len(taken.intersection(own)) <= len(own):
            kept.append(row)
            taken.update(own)
    return places.take(np.array(kept, int))


def _runs(starts: Array, lengths: Array) -> Array:
    """Return the ranges, end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
