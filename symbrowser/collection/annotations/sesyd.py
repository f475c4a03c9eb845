"""The XML of the SESYD drawings."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.listing import File


def read(file: File, root: Element) -> Iterator[MarkedPage]:
    marks = [
        StatedBox.around(symbol.get("label", ""), numbers(map(symbol.get, ("x0", "y0", "x1", "y1")), file))
        for symbol in root.iter("gom.std.OSymbol")
    ]
    yield MarkedPage(marks)
