"""Opens a folder, a zip or one file as a collection."""

import os
from collections.abc import Mapping
from pathlib import Path

from symbrowser.collection.boxes import find_boxes
from symbrowser.collection.contents import Contents, list_contents
from symbrowser.collection.crops import cut_crops
from symbrowser.collection.decoding.frames import VECTOR_SUFFIXES
from symbrowser.collection.documents import DocumentError
from symbrowser.collection.labels import LABEL_SOURCES, Labels
from symbrowser.collection.listing import without_suffix
from symbrowser.collection.model import SYNTHETIC_MARK, Collection
from symbrowser.collection.references import some_of
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.files import PROJECT_SUFFIX, StrPath
from symbrowser.core.item import Item, Source
from symbrowser.core.progress import SILENT, Progress

_Offers = dict[str, tuple[Labels, list[str]]]
"""The labels and notes that each source would give, best first."""


def open_collection(
    path: StrPath, *, labels: str | None = None, boxes: bool = False, progress: Progress = SILENT
) -> Collection:
    """List the images at a path, without decoding them.

    Args:
        path: A folder, a zip or one file.
        labels: 'csv', 'grec', 'folders', 'names' or 'none'; by default, the first of these that is offered.
        boxes: Make items of the boxes that the annotation files mark, instead of the images.
        progress: Hears of each step, and may cancel.

    Returns:
        The items in natural order, with the files that were refused and any notes on the labels.

    Raises:
        SymbrowserError: If there is no image at the path.
    """
    path = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 - a link keeps the name it was given
    if path.suffix.lower() == PROJECT_SUFFIX and path.is_file():
        raise UsageError(f"{path.name} is a project, which is of no use here. Name its images instead.")
    contents = list_contents(path, progress)
    if not contents.pages:
        why = "".join(f" ({skipped.name}: {skipped.reason})" for skipped in contents.skipped[:1])
        raise SymbrowserError(f"{path} holds no images{why}. Choose a folder, zip or file of images.")
    sources, offers = (
        _cut_boxes(path, contents, progress) if boxes else (contents.pages, _label_offers(contents, labels))
    )
    source = next(iter(offers)) if labels is None else labels
    if source not in offers:
        raise UsageError(f"{path} has no labels from '{source}'. Choose from: {', '.join(offers)}.")
    found, notes = offers[source]
    marks = (path / SYNTHETIC_MARK, path.parent / SYNTHETIC_MARK)
    return Collection(
        path,
        [Item(name, found.get(name), pixels) for name, pixels in sources.items()],
        contents.skipped,
        label_source=source,
        label_sources=tuple(offers),
        notes=(*notes, *([] if boxes else _twins(contents))),
        synthetic=any(mark.is_file() for mark in marks),
        cut="boxes" if boxes else "",
    )


def _cut_boxes(path: Path, contents: Contents, progress: Progress) -> tuple[Mapping[str, Source], _Offers]:
    annotations, notes = find_boxes(path, contents, progress)
    if not annotations:
        why = f" {notes[0]}" if notes else ""
        raise SymbrowserError(
            f"{path} has no boxes.{why} Add CSV, PAGE, ALTO, COCO or YOLO files that mark them."
        )
    crops, labels = cut_crops(contents.pages, annotations)
    return crops, ({"boxes": (labels, notes)} if labels else {}) | {"none": ({}, notes)}


def _twins(contents: Contents) -> list[str]:
    """Warn of drawings that are there both as vectors and as pixels."""
    vectors = [name for name in contents.pages if name.lower().endswith(VECTOR_SUFFIXES)]
    if not vectors:
        return []
    bitmaps = set(map(without_suffix, contents.pages.keys() - vectors))
    twins = [name for name in vectors if without_suffix(name) in bitmaps]
    return [f"Some images are here in two formats, and may count twice: {some_of(twins)}."] if twins else []


def _label_offers(contents: Contents, wanted: str | None) -> _Offers:
    names = list(contents.pages)
    offers = {}
    passed_over: list[str] = []
    for source, read in LABEL_SOURCES.items():
        notes: list[str] = []
        try:
            found = read(names, contents.documents, notes)
        except DocumentError as error:
            if source == wanted:
                raise
            found, notes = {}, [f"Labels were not read from {error}"]
        if found:
            offers[source] = found, passed_over + notes
        else:
            passed_over += notes
    return offers | {"none": ({}, passed_over)}
