"""PAGE XML: outlines of words or, failing those, of lines."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.listing import File


def read(file: File, root: Element) -> Iterator[MarkedPage]:
    for page in root.iterfind("{*}Page"):
        words = page.findall(".//{*}Word")
        marks = [_mark(file, part) for part in words or page.iterfind(".//{*}TextLine")]
        size = numbers([page.get("imageWidth", 0), page.get("imageHeight", 0)], file)
        yield MarkedPage(marks, page.get("imageFilename", ""), size=size, lines=not words)


def _mark(file: File, part: Element) -> StatedBox:
    outline: list[str | None] = []
    for coords in part.iterfind("{*}Coords"):
        outline += coords.get("points", "").replace(",", " ").split()
        outline += [point.get(axis) for point in coords for axis in "xy"]  # the schema before 2013
    return StatedBox.around(part.findtext("{*}TextEquiv/{*}Unicode", ""), numbers(outline, file))
