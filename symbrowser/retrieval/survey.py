"""Identifies each item by a digest of its pixels, and finds the files that cannot be used.

Everything after this goes by digest, so names and file order cannot reach a ranking, and codes and
verdicts follow an image that is renamed or moved.
"""

import hashlib
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from symbrowser.collection.model import Collection, Item, Skipped
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.retrieval.cache import folder_for
from symbrowser.retrieval.shelf import read_shelf, write_shelf

_SAVE_EVERY_SECONDS = 5


@dataclass(frozen=True)
class Survey:
    items: list[Item]
    """The usable items, in the collection's order."""
    digests: Array
    """(items,) int64."""
    skipped: list[Skipped]
    distinct: Array
    """The sorted distinct digests. A matcher has one row for each."""
    rows: Array
    """(items,) each item's row."""
    firsts: Array
    """(rows,) the position of the first item in each row."""

    def row_of(self, digest: int) -> int | None:
        row = int(np.searchsorted(self.distinct, digest))
        return row if row < len(self.distinct) and self.distinct[row] == digest else None

    def item_in(self, row: int) -> Item:
        return self.items[self.firsts[row]]


def digest_of(image: Image) -> int:
    """Verdicts are stored under this number, so it must stay the same in every release."""
    return digest_of_bytes(b"%d %d " % image.shape, np.ascontiguousarray(image).data)


def digest_of_bytes(*parts: bytes | memoryview) -> int:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return int.from_bytes(digest.digest()[:8], signed=True)


def load_unchanged(item: Item, digest: int) -> Image:
    """Load an item, making sure that it is still the image that was surveyed."""
    try:
        image = item.load()
        if digest_of(image) == digest:
            return image
    except ImageError:
        pass
    raise SymbrowserError(f"{item.name} has changed since it was read. Open the collection again.")


def survey_collection(
    collection: Collection, progress: Progress, executor: Executor | None = None, *, chunk: int = 16
) -> Survey:
    """Decode the items that are new or changed since the last survey, `chunk` of them in a task."""
    path = folder_for(collection) / "survey"
    stored = read_shelf(path)
    known = dict(zip(stored["stamps"].tolist(), stored["digests"].tolist(), strict=True)) if stored else {}
    stamps = [digest_of_bytes(ascii((item.name, item.source.stamp)).encode()) for item in collection.items]
    known = {stamp: known[stamp] for stamp in stamps if stamp in known}
    unknown = [position for position, stamp in enumerate(stamps) if stamp not in known]
    groups = [unknown[span] for span in spans(len(unknown), chunk)]
    skipped = list(collection.skipped)
    saved_count, saved_at = len(known), time.monotonic()

    def save() -> None:
        nonlocal saved_count, saved_at
        if len(known) > saved_count:
            write_shelf(path, {"stamps": np.array(list(known)), "digests": np.array(list(known.values()))})
        saved_count, saved_at = len(known), time.monotonic()

    try:
        tasks = ([collection.items[position] for position in group] for group in groups)
        for number, outcomes in enumerate(parallel_map(_examine, tasks, executor)):
            for position, outcome in zip(groups[number], outcomes, strict=True):
                if isinstance(outcome, Skipped):
                    skipped.append(outcome)
                else:
                    known[stamps[position]] = outcome
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                save()
            progress("Reading images", number * chunk + len(outcomes), len(unknown))
    finally:
        save()

    items = [item for item, stamp in zip(collection.items, stamps, strict=True) if stamp in known]
    if not items:
        example = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
        raise SymbrowserError(f"{collection.path} has no usable image{example}. Choose another collection.")
    digests = np.array([known[stamp] for stamp in stamps if stamp in known], np.int64)
    distinct, firsts, rows = np.unique(digests, return_index=True, return_inverse=True)
    return Survey(items, digests, skipped, distinct, rows, firsts)


def _examine(items: Sequence[Item]) -> list[int | Skipped]:
    outcomes: list[int | Skipped] = []
    for item in items:
        try:
            outcomes.append(digest_of(item.load()))
        except ImageError as error:
            outcomes.append(Skipped(item.name, str(error)))
    return outcomes
