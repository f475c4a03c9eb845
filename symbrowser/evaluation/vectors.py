"""Users' own vectors, one for each item, to be judged like any method. They are ranked by cosine."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from symbrowser.collection.documents import DocumentError, read_lines
from symbrowser.collection.listing import File
from symbrowser.collection.references import ImageFinder, some_of
from symbrowser.collection.tables import clean_text
from symbrowser.core.arrays import Array, unit_rows
from symbrowser.core.item import Item
from symbrowser.core.progress import Progress


def read_vectors(path: Path, items: Sequence[Item], progress: Progress) -> Array:
    """Return unit rows in the items' order.

    A CSV has a name and then the numbers on each line. A `.npy` has its names, one a line, in the
    `.txt` beside it.
    """
    file = File.at(path)
    names, vectors = _from_npy(path) if file.suffix == ".npy" else _from_csv(file, progress)
    finder = ImageFinder(item.name for item in items)
    rows: dict[str, int] = {}
    strays = []
    for row, name in enumerate(names):
        progress("Matching names", row, len(names))
        found = finder.find(name, file)
        if found is None:
            strays.append(name)
        elif rows.setdefault(found, row) != row:
            raise DocumentError(file, f"it has two vectors for {found}", "Remove one")
    if missing := [item.name for item in items if item.name not in rows]:
        raise DocumentError(file, f"it has no vector for {some_of(missing)}", "Give one for every item")
    if strays:
        progress.note(f"{file.name} also has {some_of(strays)}, which the collection lacks.")
    vectors = np.asarray(vectors[[rows[item.name] for item in items]], float)
    if broken := [items[row].name for row in np.flatnonzero(~np.isfinite(vectors).all(axis=1)).tolist()]:
        raise DocumentError(file, f"the vector of {some_of(broken)} is not finite")
    return unit_rows(vectors).astype(np.float32)


def _from_npy(path: Path) -> tuple[list[str], Array]:
    file, listing = File.at(path), path.with_suffix(".txt")
    try:
        vectors = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError) as error:
        raise DocumentError(file, f"it cannot be read ({error})", "Save one array with numpy.save") from error
    if vectors.ndim != 2 or not vectors.size or vectors.dtype.kind not in "biuf":
        raise DocumentError(file, "it is not a table of numbers", "Save one row for each item")
    if not listing.is_file():
        raise DocumentError(file, "nothing names its rows", f"List the items, one a line, in {listing.name}")
    names = [clean_text(line) for _, line in read_lines(File.at(listing))]
    if len(names) != len(vectors):
        raise DocumentError(
            file, f"it has {len(vectors):,} rows, but {listing.name} has {len(names):,} names"
        )
    return names, vectors


def _from_csv(file: File, progress: Progress) -> tuple[list[str], Array]:
    lines = [(number, line) for number, line in read_lines(file) if line.strip(",;")]
    # The separator is whatever stands before the last number; a comma may be a decimal mark.
    ending = lines[-1][1].rstrip(',;\t"') if lines else ""
    separator = next((mark for mark in ";\t" if ending.rstrip('0123456789.,eE+-" ').endswith(mark)), ",")
    names: list[str] = []
    vectors: list[Array] = []
    for number, line in lines:
        progress("Reading vectors", len(names), len(lines))
        try:
            name, *cells = next(csv.reader([line.rstrip(separator)], delimiter=separator))
            vector = np.array([cell.replace(",", ".") for cell in cells], float)
        except (ValueError, csv.Error):
            if number == lines[0][0]:
                continue
            raise DocumentError(file, "it is not a name followed by numbers", line=number) from None
        if number == lines[0][0] and _is_numbered_header(line, separator):
            continue
        if not len(vector) or (vectors and len(vector) != len(vectors[0])):
            raise DocumentError(file, "the row's length differs from the first's, or is zero", line=number)
        names.append(clean_text(name))
        vectors.append(vector)
    return names, np.array(vectors)


def _is_numbered_header(line: str, separator: str) -> bool:
    """Data frames head their columns 0, 1, 2..."""
    cells = line.split(separator)
    return "." not in cells[0] and any(
        numbers == [str(count) for count in range(len(numbers))] for numbers in (cells, cells[1:]) if numbers
    )
