"""Boxes in a CSV file: an image, a label, and a corner with either a size or the opposite corner."""

import re
from collections import defaultdict
from collections.abc import Iterator

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.documents import DocumentError
from symbrowser.collection.listing import File
from symbrowser.collection.tables import IMAGE_HEADINGS, LABEL_HEADINGS, CsvTable

PLACE_HEADINGS = {
    "image": IMAGE_HEADINGS,
    "x": ("xmin", "x", "left", "x0", "x1"),
    "y": ("ymin", "y", "top", "y0", "y1"),
}
_CORNER = {"across": ("xmax", "right", "x2", "x1"), "down": ("ymax", "bottom", "y2", "y1")}
SIZE_HEADINGS = {"across": ("width", "w"), "down": ("height", "h")}
AXES = ("x", "y", "across", "down")
_THOUSANDS = re.compile(r"[1-9][0-9]?[.,][0-9]{3}")


def read(file: File) -> Iterator[MarkedPage]:
    table = CsvTable.read(file)
    if table.rows(PLACE_HEADINGS) is None:
        return
    headings = {**PLACE_HEADINGS, "label": LABEL_HEADINGS}
    # Where a table has both, as TensorFlow's do, width and height are the image's.
    cornered = table.rows(headings | _CORNER)
    found = cornered or table.rows(headings | SIZE_HEADINGS)
    if found is None:
        raise DocumentError(file, "a column is missing", "Head them image, label, x, y, width, height")
    rows = list(found)
    check_separators(file, rows)
    pages = defaultdict(list)
    for line, row in rows:
        values = numbers([row[axis].replace(",", ".") for axis in AXES], file, line)
        mark = StatedBox.around(row["label"], values) if cornered else StatedBox.sized(row["label"], *values)
        pages[row["image"]].append(mark)
    if pages and all(max(mark[1:5]) <= 2 for marks in pages.values() for mark in marks):
        raise DocumentError(file, "its coordinates are fractions", "Give them in pixels")
    for image, marks in pages.items():
        yield MarkedPage(marks, image, sidecar=False)


def check_separators(file: File, rows: list[tuple[int, dict[str, str]]]) -> None:
    """Refuse `1,280` or `1.280` unless another number shows that the sign is a decimal one."""
    for sign in ",.":
        signed = [(line, row[axis]) for line, row in rows for axis in AXES if sign in row[axis]]
        if signed and all(_THOUSANDS.fullmatch(text) for _, text in signed):
            line, text = signed[0]
            cause = f"{text} could be thousands or a decimal"
            raise DocumentError(file, cause, "Write the numbers without thousands separators", line)
