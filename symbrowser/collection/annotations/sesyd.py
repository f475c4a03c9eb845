"""The XML of the SESYD drawings."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations.marks import Mark, MarkedPage, numbers
from symbrowser.collection.listing import File


def read(file: File, root: Element) -> Iterator[MarkedPage]:
    marks = [
        Mark.around(symbol.get("label", ""), numbers(map(symbol.get, ("x0", "y0", "x1", "y1")), file))
        for symbol in root.iter("gom.std.OSymbol")
    ]
    yield MarkedPage(marks)
