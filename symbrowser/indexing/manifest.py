"""What each of a collection's images is, found by decoding it once; and which files cannot be used.

An item has two numbers. Its *digest* stands for its decoded pixels: indexes go by that, so names and file
order cannot reach a ranking. Its *page id* stands for its file's bytes: projects go by that, so a user's
work outlasts a change of decoder.
"""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symbrowser.collection.model import Collection, Skipped
from symbrowser.core.arrays import Array, Image
from symbrowser.core.digests import digest_of, pixel_digest
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.item import Item
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.indexing.cache.array_file import copy_arrays, write_arrays
from symbrowser.indexing.cache.folders import folder_for
from symbrowser.indexing.looks import LOOK_BYTES, look_of

_SAVE_EVERY_SECONDS = 5
_PIXELS_A_TASK = 1_000_000
"""Enough to hide the cost of a task, and little enough that Cancel answers at once."""
_MOST_IMAGES_A_TASK = 16
_RECORD = np.dtype(
    [("stamp", "<i8"), ("digest", "<i8"), ("page_id", "<i8"), ("size", "<i4", 2), ("look", "u1", LOOK_BYTES)]
)


@dataclass(frozen=True, eq=False)
class Manifest:
    items: list[Item]
    """The usable items, in the collection's order. A *position* is an index into this list."""
    records: Array
    """One for each item, with the fields digest, page_id, size (width and height) and look."""
    skipped: list[Skipped]

    @cached_property
    def digests(self) -> Array:
        return self.records["digest"].copy()

    @cached_property
    def page_ids(self) -> Array:
        return self.records["page_id"].copy()

    @property
    def distinct(self) -> Array:
        """The sorted distinct digests. A matcher has one row for each."""
        return self._unique[0]

    @property
    def firsts(self) -> Array:
        """(rows,) the position of the first item in each row."""
        return self._unique[1]

    @property
    def rows(self) -> Array:
        """(items,) each item's row."""
        return self._unique[2]

    @cached_property
    def labels(self) -> Array:
        """Each item's label or None, for comparing all at once."""
        return np.array([item.label for item in self.items], object)

    @cached_property
    def position_by_name(self) -> dict[str, int]:
        return {item.name: position for position, item in enumerate(self.items)}

    def positions_of(self, page_id: int) -> list[int]:
        """Return where a page is: nowhere, once, or more often if its file has copies."""
        order, ordered = self._by_page_id
        return order[ordered.searchsorted(page_id) : ordered.searchsorted(page_id, "right")].tolist()

    def item_in(self, row: int) -> Item:
        return self.items[self.firsts[row]]

    def take(self, positions: Sequence[int]) -> "Manifest":
        return Manifest([self.items[at] for at in positions], self.records[list(positions)], self.skipped)

    @cached_property
    def _unique(self) -> tuple[Array, Array, Array]:
        return np.unique(self.digests, return_index=True, return_inverse=True)

    @cached_property
    def _by_page_id(self) -> tuple[Array, Array]:
        order = np.argsort(self.page_ids, kind="stable")
        return order, self.page_ids[order]


def load_unchanged(item: Item, digest: int) -> Image:
    """Load an item, making sure that it is still the image that the manifest describes."""
    try:
        image = item.load()
        if pixel_digest(image) == digest:
            return image
    except ImageError:
        pass
    raise SymbrowserError(f"{item.name} has changed since it was read. Open the collection again.")


def read_manifest(collection: Collection, progress: Progress, executor: Executor | None = None) -> Manifest:
    """Decode the items that are new or changed since the last time."""
    path, items = folder_for(collection) / "manifest", collection.items
    records = np.zeros(len(items), _RECORD)
    records["stamp"] = [digest_of((item.name, item.source.stamp)) for item in items]
    stored = copy_arrays(path)
    known = _recall(records, stored["records"].view(_RECORD)) if stored else np.zeros(len(items), bool)
    unknown, skipped = np.flatnonzero(~known).tolist(), list(collection.skipped)
    saved_count, saved_at = np.count_nonzero(known), time.monotonic()

    def save() -> None:
        nonlocal saved_count, saved_at
        if np.count_nonzero(known) > saved_count:
            write_arrays(path, {"records": records[known].view(np.uint8)})
        saved_count, saved_at = np.count_nonzero(known), time.monotonic()

    try:
        for number, outcome in enumerate(_examine_all([items[at] for at in unknown], executor)):
            position = unknown[number]
            if isinstance(outcome, Skipped):
                skipped.append(outcome)
            else:
                records[position], known[position] = (records["stamp"][position], *outcome), True
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                save()
            progress("Reading images", number + 1, len(unknown))
    finally:
        save()
    if not known.any():
        example = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
        raise SymbrowserError(f"{collection.path} has no usable image{example}. Choose another collection.")
    return Manifest([items[at] for at in np.flatnonzero(known).tolist()], records[known], skipped)


def _recall(records: Array, stored: Array) -> Array:
    """Fill in the records whose stamps are stored, and return which those are."""
    order = np.argsort(stored["stamp"])
    nearest = order[np.searchsorted(stored["stamp"][order], records["stamp"]) % len(stored)]
    known = stored["stamp"][nearest] == records["stamp"]
    records[known] = stored[nearest[known]]
    return known


_Outcome = tuple[int, int, tuple[int, int], Array] | Skipped


def _examine_all(items: Sequence[Item], executor: Executor | None) -> Iterator[_Outcome]:
    """The first image tells whether these are pages or cut-outs, and so how many make a task."""
    for first in _examine(items[:1]):
        yield first
        pixels = _PIXELS_A_TASK if isinstance(first, Skipped) else first[2][0] * first[2][1]
        rest, size = items[1:], min(max(_PIXELS_A_TASK // pixels, 1), _MOST_IMAGES_A_TASK)
        for outcomes in parallel_map(_examine, (rest[span] for span in spans(len(rest), size)), executor):
            yield from outcomes


def _examine(items: Sequence[Item]) -> list[_Outcome]:
    outcomes: list[_Outcome] = []
    for item in items:
        try:
            image = item.load()
            height, width = image.shape
            outcomes.append((pixel_digest(image), item.source.fingerprint(), (width, height), look_of(image)))
        except ImageError as error:
            outcomes.append(Skipped(item.name, str(error)))
    return outcomes
