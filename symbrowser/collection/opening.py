"""Opens a folder, a zip or one file as a collection."""

import os
from pathlib import Path

from symbrowser.collection.contents import Contents, list_contents
from symbrowser.collection.documents import DocumentError
from symbrowser.collection.labels import LABEL_SOURCES, Labels
from symbrowser.collection.model import Collection, Item
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.files import StrPath

SYNTHETIC_MARK = "SYNTHETIC.txt"
"""The file by which a generated sample is known."""


def open_collection(path: StrPath, *, labels: str | None = None, boxes: bool = False) -> Collection:
    """List the images at a path, without decoding them.

    `labels` is 'csv', 'grec', 'folders', 'names' or 'none'; by default, the first of these that the
    collection offers. With `boxes`, the items are the boxes that its annotation files mark on the images.
    """
    path = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 - a link keeps the name it was given
    contents = list_contents(path)
    if not contents.pages:
        why = "".join(f" ({skipped.name}: {skipped.reason})" for skipped in contents.skipped[:1])
        raise SymbrowserError(f"{path} holds no images{why}. Choose a folder, zip or file of images.")
    offers = _label_offers(contents, labels)
    source = next(iter(offers)) if labels is None else labels
    if source not in offers:
        raise UsageError(f"{path} has no labels from '{source}'. Choose from: {', '.join(offers)}.")
    found, notes = offers[source]
    return Collection(
        path,
        [Item(name, found.get(name), page) for name, page in contents.pages.items()],
        contents.skipped,
        label_source=source,
        label_sources=tuple(offers),
        notes=tuple(notes),
        synthetic=any(file.name == SYNTHETIC_MARK for file in contents.documents)
        or (path.parent / SYNTHETIC_MARK).is_file(),
    )


def _label_offers(contents: Contents, wanted: str | None) -> dict[str, tuple[Labels, list[str]]]:
    """Return each source's labels and notes, best first."""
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
