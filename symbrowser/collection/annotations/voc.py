"""Pascal VOC XML, as labelImg and CVAT write it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.listing import File

_EDGES = ("bndbox/xmin", "bndbox/ymin", "bndbox/xmax", "bndbox/ymax")


def read(file: File, root: Element) -> Iterator[MarkedPage]:
    marks = [
        StatedBox.around(part.findtext("name", ""), numbers(map(part.findtext, _EDGES), file))
        for part in root.iterfind("object")
    ]
    size = numbers([root.findtext("size/width") or 0, root.findtext("size/height") or 0], file)
    yield MarkedPage(marks, root.findtext("filename", "").strip(), size=size)
