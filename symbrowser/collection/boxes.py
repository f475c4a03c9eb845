"""The boxes that people already have, placed on the pages of a collection."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from symbrowser.collection.annotations import alto, coco, csv_boxes, gtp, page_xml, sesyd, voc, yolo
from symbrowser.collection.annotations.marks import MarkedPage, StatedBox
from symbrowser.collection.annotations.placing import place_marks
from symbrowser.collection.contents import Contents, documents_beside, list_contents
from symbrowser.collection.documents import DocumentError, read_xml
from symbrowser.collection.listing import File
from symbrowser.collection.model import Collection
from symbrowser.collection.references import ImageFinder, some_of
from symbrowser.collection.tables import clean_text
from symbrowser.core.errors import ImageError
from symbrowser.core.geometry import Box
from symbrowser.core.progress import SILENT, Progress

_XML_READERS: dict[str, Callable[[File, Element], Iterator[MarkedPage]]] = {
    "PcGts": page_xml.read,
    "alto": alto.read,
    "gom.OHL": sesyd.read,
    "annotation": voc.read,
}
"""By the root element."""
_ERRORS_SHOWN = 5


class Annotation(NamedTuple):
    page: str
    """The name of the item that the box is on."""
    box: Box
    label: str | None


def read_boxes(collection: Collection, progress: Progress = SILENT) -> list[Annotation]:
    """Read the boxes that a collection's CSV, COCO, PAGE, ALTO, VOC, SESYD, gtp or YOLO files mark.

    Args:
        collection: The pages, from `open_collection`.
        progress: Its `note` is told of whatever is left out.

    Returns:
        Each box with its page's name and its label, in page order and in the page's pixels.
    """
    annotations, notes = find_boxes(collection.path, list_contents(collection.path, progress), progress)
    for note in notes:
        progress.note(note)
    return annotations


def find_boxes(path: Path, contents: Contents, progress: Progress) -> tuple[list[Annotation], list[str]]:
    """Return the boxes and notes on them. A bad file raises DocumentError only if no other has boxes."""
    neighbours = documents_beside(path)
    claims = _Claims(contents)
    readers = _readers(neighbours or contents.documents)
    for done, (file, read) in enumerate(readers):
        progress("Reading boxes", done, len(readers))
        claims.add(file, read)
    annotations: list[Annotation] = []
    for done, name in enumerate(contents.pages):
        progress("Placing boxes", done, len(contents.pages))
        annotations += claims.boxes_on(name)
    if claims.errors and not annotations:
        raise claims.errors[0]
    if neighbours:
        claims.remarks.pop(_MISSING, None)  # the files also describe the images that were not opened
    notes = [f"Boxes were not read from {error}" for error in claims.errors[:_ERRORS_SHOWN]]
    if unshown := claims.errors[_ERRORS_SHOWN:]:
        notes.append(f"Nor were they read from {len(unshown):,} more files.")
    return annotations, notes + [text.format(some_of(list(names))) for text, names in claims.remarks.items()]


def transcribed_marks(collection: Collection, progress: Progress) -> dict[str, list[tuple[int, str, Box]]]:
    """Return, by page, what PAGE and ALTO files say: each word or line with its line's number."""
    contents = list_contents(collection.path, progress)
    claims, found = _Claims(contents), {}
    files = [
        file for file in documents_beside(collection.path) or contents.documents if file.suffix == ".xml"
    ]
    for done, file in enumerate(files):
        progress("Reading transcriptions", done, len(files))
        claims.add(file, _read_xml)
    for done, name in enumerate(contents.pages if files else ()):
        progress("Placing transcriptions", done, len(contents.pages))
        found[name] = [
            (mark.line, clean_text(mark.label), box)
            for mark, box in claims.marks_on(name)
            if mark.line is not None
        ]
    for error in claims.errors[:_ERRORS_SHOWN]:
        progress.note(f"No text was read from {error}")
    return found


_Read = Callable[[File], Iterator[MarkedPage]]
_MISSING = "Boxes are given for images that are not here: {}."


def _readers(documents: Sequence[File]) -> list[tuple[File, _Read]]:
    """Pair files with their readers, the preferred formats first."""
    readers: dict[str, _Read] = {
        ".csv": csv_boxes.read,
        ".tsv": csv_boxes.read,
        ".json": coco.read,
        ".xml": _read_xml,
        ".gtp": gtp.read,
        ".txt": yolo.Reader(documents).read,
    }
    return [(file, read) for suffix, read in readers.items() for file in documents if file.suffix == suffix]


def _read_xml(file: File) -> Iterator[MarkedPage]:
    root = read_xml(file)
    if read := _XML_READERS.get(root.tag.rpartition("}")[2]):
        yield from read(file, root)


class _Claims:
    """Gathers what each file says about each page, and what the user should be told."""

    def __init__(self, contents: Contents) -> None:
        self._pages = contents.pages
        self._finder = ImageFinder(contents.pages)
        self._claims: dict[str, list[tuple[File, MarkedPage]]] = defaultdict(list)
        self.errors: list[DocumentError] = []
        self.remarks: dict[str, dict[str, None]] = defaultdict(dict)
        """For each sentence, the names to put in it."""

    def add(self, file: File, read: _Read) -> None:
        try:
            placed = [(self._image_of(file, marked), marked) for marked in read(file) if marked.marks]
        except DocumentError as error:
            self.errors.append(error)
            return
        for name, marked in placed:
            if name is None:
                self.remarks[_MISSING][repr(marked.image or file.name)] = None
            else:
                self._claims[name].append((file, marked))

    def boxes_on(self, name: str) -> list[Annotation]:
        marks = self.marks_on(name)
        return list(
            dict.fromkeys(Annotation(name, box, clean_text(mark.label) or None) for mark, box in marks)
        )

    def marks_on(self, name: str) -> list[tuple[StatedBox, Box]]:
        """Take a page's boxes from one file, since exports often hold the same ones in several formats."""
        if name not in self._claims:
            return []
        chosen, first = min(self._claims[name], key=lambda claim: claim[1].lines)
        if first.lines:
            self.remarks["The boxes are whole lines, not words, in {}."][chosen.name] = None
        marks: list[tuple[StatedBox, Box]] = []
        for file, marked in self._claims[name]:
            if file == chosen:
                marks += self._place(name, file, marked)
            else:
                self.remarks["Pages that another file marks already are not taken from {}."][file.name] = None
        return marks

    def _image_of(self, file: File, marked: MarkedPage) -> str | None:
        beside = self._finder.beside(file) if marked.sidecar else None
        return beside or self._finder.find(marked.image, file)

    def _place(self, name: str, file: File, marked: MarkedPage) -> Iterator[tuple[StatedBox, Box]]:
        try:
            boxes = place_marks(marked, self._pages[name], file)
        except ImageError:
            self.remarks["Boxes are given for images that cannot be read: {}."][name] = None
            return
        except DocumentError as error:
            self.errors.append(error)
            return
        for mark, box in zip(marked.marks, boxes, strict=True):
            if box:
                yield mark, box
            else:
                self.remarks["Boxes that are empty or off the page are left out of {}."][file.name] = None
