"""Reads CSV files as spreadsheets and people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from symbrowser.collection.documents import DocumentError, read_text
from symbrowser.collection.listing import File
from symbrowser.core.files import FORMULA_STARTS

TABLE_SUFFIXES = (".csv", ".tsv")

Headings = Mapping[str, Sequence[str]]
"""For each column that is wanted, the headings that it may have, best first, in lower case without spaces."""

IMAGE_HEADINGS = (
    *("file", "filename", "filepath", "image", "imagename", "imagefile", "imagepath", "path", "img"),
    *("item", "page", "imageid", "name", "id"),
)
LABEL_HEADINGS = (
    *("label", "labels", "labelname", "class", "classname", "category", "transcription", "word", "text"),
    *("symbol", "classid", "type"),
)

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30


@dataclass(frozen=True)
class CsvTable:
    file: File
    text: str

    @classmethod
    def read(cls, file: File) -> "CsvTable":
        return cls(file, read_text(file))

    def rows(self, headings: Headings) -> Iterator[tuple[int, dict[str, str]]] | None:
        """Return each line number with its wanted cells, or None if no header has all of the columns."""
        for separator in _SEPARATORS:
            lines = self._lines(separator, strict=False)
            for line, cells in islice(lines, _TITLE_ROWS):
                keys = [re.sub(r"\(.*\)|[\W_]", "", cell.casefold()) for cell in cells]
                if places := self._places(keys, headings):
                    return self._body(separator, line, cells, places)
        return None

    def pairs(self) -> list[tuple[int, list[str]]]:
        """Return the rows of a table of two columns that has no header, or nothing if it is not one."""
        for separator in _SEPARATORS:
            if {len(cells) for _, cells in self._lines(separator, strict=False)} == {2}:
                return list(self._lines(separator, strict=True))
        return []

    def _places(self, keys: list[str], headings: Headings) -> dict[str, int]:
        """Give each wanted column its own position in a row of headings, or none any."""
        chosen: dict[str, str] = {}
        for column, names in headings.items():
            free = [name for name in names if name in keys and name not in chosen.values()]
            if not free:
                return {}
            chosen[column] = free[0]
        if twice := [key for key in chosen.values() if keys.count(key) > 1]:
            raise DocumentError(self.file, f"two columns are called {twice[0]!r}", "Rename one")
        return {column: keys.index(key) for column, key in chosen.items()}

    def _body(
        self, separator: str, header_line: int, header: list[str], places: dict[str, int]
    ) -> Iterator[tuple[int, dict[str, str]]]:
        width = max(place for place, cell in enumerate(header) if cell) + 1
        for line, cells in self._lines(separator, strict=True, after=header_line):
            if cells == header:  # tables that were joined end to end
                continue
            if any(cells[width:]):
                remedy = f"Put quotes around text that contains {separator!r}"
                raise DocumentError(self.file, "the row has more cells than the header", remedy, line)
            cells += [""] * width
            yield line, {column: cells[place] for column, place in places.items()}

    def _lines(self, separator: str, *, strict: bool, after: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Yield the rows that are not empty. An unclosed quote, if not `strict`, swallows the rest."""
        stream = io.StringIO(self.text, newline="")
        for _ in range(after):
            stream.readline()
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
        start = after + 1
        try:
            for cells in reader:
                cells = [clean_text(cell) for cell in cells]
                if any(cells):
                    yield after + reader.line_num, cells
                start = after + reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise DocumentError(self.file, f"a quote is misplaced ({error})", line=start) from error


def clean_text(text: str) -> str:
    """Drop what cannot be seen, and the apostrophe that our own exports put before a formula."""
    text = unicodedata.normalize("NFC", text.strip().strip("\0\ufeff\u200b"))
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text
