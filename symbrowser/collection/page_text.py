"""The text that comes with pages: transcriptions in PAGE or ALTO files, and a PDF's own."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from symbrowser.collection.boxes import transcribed_marks
from symbrowser.collection.decoding import pdf
from symbrowser.collection.decoding.frames import Frame, reading
from symbrowser.collection.listing import File
from symbrowser.collection.model import Collection
from symbrowser.core.errors import ImageError
from symbrowser.core.geometry import Box, enclosing
from symbrowser.core.progress import Progress


class Piece(NamedTuple):
    """A word or, where the source has no boxes for words, a whole line."""

    text: str
    box: Box


class TextLine(NamedTuple):
    pieces: list[Piece]
    is_transcribed: bool
    """Whether it is from a PAGE or ALTO file. A PDF's text may be anyone's OCR."""

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def box(self) -> Box:
        return enclosing([piece.box for piece in self.pieces])


def read_page_text(collection: Collection, progress: Progress) -> dict[str, list[TextLine]]:
    """Return the lines of each page that has any, by its name. A transcription outranks a PDF's text."""
    found = {name: _lines(marks, True) for name, marks in transcribed_marks(collection, progress).items()}
    documents: dict[File, dict[int, str]] = defaultdict(dict)
    for item in collection.items:
        if isinstance(item.source, Frame) and item.source.file.suffix == ".pdf" and not found.get(item.name):
            documents[item.source.file][item.source.number] = item.name
    for file, names in documents.items():
        numbers = list(names)
        for start in range(0, len(numbers), _PAGES_AT_ONCE):
            progress("Reading the pages' text", start, len(numbers))
            try:
                with reading(file) as stream:
                    pages = pdf.words(stream, numbers[start : start + _PAGES_AT_ONCE])
            except ImageError:  # indexing says what is wrong with the file
                continue
            found |= {names[number]: _lines(words, False) for number, words in pages.items()}
    return {name: lines for name, lines in found.items() if lines}


_PAGES_AT_ONCE = 16


def _lines(marks: Iterable[tuple[int, str, Box]], is_transcribed: bool) -> list[TextLine]:
    lines = groupby((mark for mark in marks if mark[1]), key=lambda mark: mark[0])
    return [TextLine([Piece(text, box) for _, text, box in own], is_transcribed) for _, own in lines]
