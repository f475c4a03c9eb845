"""Searches the text that comes with pages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from symbrowser.collection.page_text import TextLine
from symbrowser.core.arrays import Array, offsets_of
from symbrowser.core.geometry import Box, enclosing, shared_areas
from symbrowser.core.patterns import WILDCARD, Term
from symbrowser.methods.reader.alphabet import decomposed, folded
from symbrowser.search.candidates import Candidates

DOUBTFUL = 0.49
"""Just under the probability from which a hit counts."""
_SAME_WORD = 0.35
"""Of a found box, how much the text's box must cover."""
_LETTER = r"[\w\u0300-\u036f]"


class GivenText:
    def __init__(self, lines: Mapping[int, Sequence[TextLine]]) -> None:
        """`lines` go by their page's position."""
        self.lines = lines
        self._pieces = [
            (position, piece, piece is line.pieces[-1])
            for position, own in lines.items()
            for line in own
            for piece in line.pieces
        ]

    def find(self, terms: Sequence[Term]) -> list[tuple[int, Box, bool]]:
        """Return each match's page position and box, and whether the box is only estimated within a line."""
        found = []
        for term in terms if self._pieces else ():
            text, offsets = self._exact if term.exact else self._plain
            for match in _pattern(term).finditer(text):
                first, last = np.searchsorted(offsets, [match.start(), match.end() - 1], "right") - 1
                parts = [self._part(number, offsets, *match.span()) for number in range(first, last + 1)]
                box = enclosing([box for box, _ in parts])
                found.append((self._pieces[first][0], box, any(estimated for _, estimated in parts)))
        return found

    def doubting(self, found: Candidates) -> Candidates:
        """Keep from counting what is found in a transcribed line that does not say it."""
        scores = found.scores.copy()
        for row in (
            np.flatnonzero((scores > DOUBTFUL) & ~found.details["given"]).tolist() if self.lines else ()
        ):
            line = self.line_at(int(found.positions[row]), Box(*found.boxes[row].tolist()))
            if line and line[1].is_transcribed:
                scores[row] *= DOUBTFUL
        return replace(found, scores=scores)

    def line_at(self, position: int, box: Box) -> tuple[int, TextLine] | None:
        """Return the line that holds most of a box, with its number from 0."""
        lines = self.lines.get(position, ())
        boxes = np.array([line.box for line in lines]).reshape(-1, 4)
        shared = shared_areas(np.array(box), boxes)
        if shared.max(initial=0) < 0.4 * box.width * box.height:
            return None
        aside = np.abs(boxes[:, 1] + boxes[:, 3] / 2 - box.y - box.height / 2)
        number = int(np.argmax(shared / (box.height + aside)))
        return number, lines[number]

    @cached_property
    def _plain(self) -> tuple[str, Array]:
        return self._joined([folded(piece.text).casefold() for _, piece, _ in self._pieces])

    @cached_property
    def _exact(self) -> tuple[str, Array]:
        return self._joined([decomposed(piece.text) for _, piece, _ in self._pieces])

    def _joined(self, texts: list[str]) -> tuple[str, Array]:
        texts = [text + ("\n" if ends else " ") for text, (*_, ends) in zip(texts, self._pieces, strict=True)]
        return "".join(texts), offsets_of(list(map(len, texts)))

    def _part(self, number: int, offsets: Array, start: int, stop: int) -> tuple[Box, bool]:
        (text, box), length = self._pieces[number][1], offsets[number + 1] - offsets[number] - 1
        if " " not in text:
            return box, False
        left, right = np.clip((np.array([start, stop]) - offsets[number]) / length, 0, 1)
        return Box(
            box.x + int(left * box.width), box.y, max(1, round((right - left) * box.width)), box.height
        ), True


def with_given(found: Candidates, given: list[tuple[int, Box, bool]]) -> Candidates:
    """Make the text's matches certain. Where it has no box for a word, the likeliest found nearby serves."""
    boxes, scores, is_given, unfound = found.boxes.copy(), found.scores.copy(), np.zeros(len(found), bool), []
    for position, box, estimated in given:
        rows = np.flatnonzero((found.positions == position) & ~is_given)
        near = np.array(box) + np.array([-1, 0, 2, 0]) * (box.width // 2) * estimated
        rows = rows[shared_areas(near, found.boxes[rows]) > _SAME_WORD * found.boxes[rows, 2:].prod(axis=1)]
        if len(rows):
            row = rows[found.scores[rows].argmax()]
            boxes[row], scores[row], is_given[row] = boxes[row] if estimated else box, 1.0, True
        else:
            unfound.append((position, *box))
    found = replace(found, boxes=boxes, scores=scores, details={**found.details, "given": is_given})
    places = np.array(list(dict.fromkeys(unfound)), np.int64).reshape(-1, 5)
    details = {
        name: np.full(len(places), name == "given" or -1, it.dtype) for name, it in found.details.items()
    }
    return Candidates.join(
        [found, Candidates.of(places[:, 0], places[:, 1:], np.ones(len(places)), **details)]
    )


def _pattern(term: Term) -> re.Pattern[str]:
    """As for the reader, signs and spaces only part words, unless the term has nothing else."""
    text = decomposed(term.text) if term.exact else folded(term.text).casefold()
    if not re.search(_LETTER, text):
        return re.compile(re.escape(text.replace(WILDCARD, "")))
    words = re.findall(rf"(?:{_LETTER}|\*)+", text)
    body = r"[^\w\n]*".join(f"{_LETTER}*".join(map(re.escape, re.split(r"\*+", word))) for word in words)
    return re.compile(f"(?<!{_LETTER}){body}(?!{_LETTER})")
