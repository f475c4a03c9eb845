"""PAGE XML: outlines of words and of the lines that are not cut into words."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.listing import File


def read(file: File, root: Element) -> Iterator[MarkedPage]:
    for page in root.iterfind("{*}Page"):
        lines = [(line, line.findall("{*}Word")) for line in page.iterfind(".//{*}TextLine")]
        marks = [
            _mark(file, part)._replace(line=number)
            for number, (line, words) in enumerate(lines)
            for part in words or [line]
        ]
        size = numbers([page.get("imageWidth", 0), page.get("imageHeight", 0)], file)
        yield MarkedPage(
            marks, page.get("imageFilename", ""), size=size, lines=not any(it for _, it in lines)
        )


def _mark(file: File, part: Element) -> StatedBox:
    outline: list[str | None] = []
    for coords in part.iterfind("{*}Coords"):
        outline += coords.get("points", "").replace(",", " ").split()
        outline += [point.get(axis) for point in coords for axis in "xy"]  # the schema before 2013
    # Of several readings, the schema makes that of the lowest index the main one.
    readings = sorted(part.iterfind("{*}TextEquiv"), key=lambda it: numbers([it.get("index", 0)], file))
    return StatedBox.around(
        readings[0].findtext("{*}Unicode", "") if readings else "", numbers(outline, file)
    )
