"""ALTO XML. Transcription tools put a whole line in one `String`."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.documents import DocumentError
from symbrowser.collection.listing import File, without_suffix

_PLACE = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


def read(file: File, root: Element) -> Iterator[MarkedPage]:
    image = root.findtext(".//{*}fileName", "").strip()
    unit = root.findtext(".//{*}MeasurementUnit", "pixel").strip()
    pages = root.findall(".//{*}Page")
    for number, page in enumerate(pages, 1):
        # Scaling by the page's size also converts from tenths of a millimetre.
        size = numbers([page.get("WIDTH", 0), page.get("HEIGHT", 0)], file)
        if unit != "pixel" and not all(size):
            raise DocumentError(
                file, f"it measures in {unit!r} but gives no page size", "Export it in pixels"
            )
        lines = [(line, line.findall("{*}String")) for line in page.iterfind(".//{*}TextLine")]
        marks = [
            _mark(file, string, line)._replace(line=number)
            for number, (line, strings) in enumerate(lines)
            for string in strings
        ]
        whole = all(len(strings) <= 1 for _, strings in lines)
        if len(pages) == 1:
            yield MarkedPage(marks, image, size=size, lines=whole)
        else:
            name = f"{image or without_suffix(file.name)}#{number}"
            yield MarkedPage(marks, name, sidecar=False, size=size, lines=whole)


def _mark(file: File, string: Element, line: Element) -> StatedBox:
    placed = line if "HPOS" not in string.attrib and len(line.findall("{*}String")) == 1 else string
    return StatedBox.sized(string.get("CONTENT", ""), *numbers(map(placed.get, _PLACE), file))
