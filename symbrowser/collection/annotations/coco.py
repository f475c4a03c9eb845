"""COCO JSON."""

import json
from collections.abc import Iterator
from typing import Any

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.documents import DocumentError, read_text
from symbrowser.collection.listing import File


def read(file: File) -> Iterator[MarkedPage]:
    try:
        document = json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise DocumentError(file, f"it is not valid JSON ({error})", "Export it again") from error
    if not isinstance(document, dict) or "annotations" not in document:
        return
    try:
        yield from _pages(file, document)
    except KeyError as error:
        raise DocumentError(file, f"the COCO field or id {error} is missing", "Export it again") from error
    except (TypeError, AttributeError) as error:
        raise DocumentError(file, "it is not laid out as COCO", "Export it again") from error


def _pages(file: File, document: dict[str, Any]) -> list[MarkedPage]:
    # Tools differ on whether an id is a number or text.
    labels = {str(entry["id"]): entry["name"] for entry in document["categories"]}
    pages: dict[str, MarkedPage] = {}
    for image in document["images"]:
        size = numbers([image.get("width") or 0, image.get("height") or 0], file)
        page = MarkedPage([], str(image["file_name"]), sidecar=False, size=size)
        if pages.setdefault(str(image["id"]), page).image != page.image:
            raise DocumentError(file, f"two images have the id {image['id']!r}", "Export it again")
    for entry in document["annotations"]:
        label = labels[str(entry["category_id"])]
        mark = StatedBox.sized("" if label is None else str(label), *numbers(entry["bbox"][:], file))
        pages[str(entry["image_id"])].marks.append(mark)
    return list(pages.values())
