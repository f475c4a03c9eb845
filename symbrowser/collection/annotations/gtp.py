"""`.gtp` files: `x1 y1 x2 y2 word` on each line."""

from collections.abc import Iterator

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.documents import DocumentError, read_lines
from symbrowser.collection.listing import File


def read(file: File) -> Iterator[MarkedPage]:
    marks = []
    for line, text in read_lines(file):
        fields = text.split(maxsplit=4)
        if len(fields) < 4:
            raise DocumentError(file, "it does not read 'x1 y1 x2 y2 word'", line=line)
        marks.append(StatedBox.around("".join(fields[4:]), numbers(fields[:4], file, line)))
    yield MarkedPage(marks)
