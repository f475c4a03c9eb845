"""Legends: named examples, each a search of its own."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from symbrowser.collection.model import Collection, Skipped
from symbrowser.core.errors import ImageError
from symbrowser.core.item import Item
from symbrowser.search.model import Example, Region, Remark, Search

LEGEND_FOLDER = "legend"
"""A folder of this name among the pages holds their legend, and is not searched."""


def page_positions(items: Sequence[Item]) -> list[int]:
    """Return which items are pages, as opposed to the images of their legend."""
    pages = [at for at, item in enumerate(items) if not item.name.lower().startswith(f"{LEGEND_FOLDER}/")]
    return pages or list(range(len(items)))


def read_legend(items: Iterable[Item], *, by_label: bool = False) -> tuple[list[Search], list[Skipped]]:
    """Make a search of each image, named by its label or else by its file. A name may have several."""
    searches, skipped = [], []
    for item in items:
        name = item.label if by_label and item.label else PurePosixPath(item.name).stem
        try:
            searches.append(Search((Example.of_item(item),), name=name))
        except ImageError as error:
            skipped.append(Skipped(item.name, str(error)))
    return searches, skipped


def legend_of(collection: Collection) -> tuple[list[Search], list[Skipped]]:
    """Read a collection of named images as a legend.

    Args:
        collection: From `open_collection`: images named for their symbols, a folder for each symbol, or with
            `boxes=True` the named boxes of an annotated sheet.

    Returns:
        A search for each image, to give to `count_legend`; and the files that could not be used.
    """
    # Labels from file names would merge `valve1` with `valve2`.
    return read_legend(collection.items, by_label=collection.label_source != "names")


def cutout_names(legend: Iterable[Search], remarks: Mapping[Region, Remark]) -> dict[int, str]:
    """A search names its examples and accepted hits, and a cut-out's own name comes first."""
    names: dict[Region, str] = {}
    for search in legend:
        sources = (example.source for example in search.examples)
        members = {**dict.fromkeys(filter(None, sources), True), **search.verdicts}
        names |= {region: search.name for region, accepted in members.items() if accepted}
    names |= {region: remark.name for region, remark in remarks.items() if remark.name}
    return {region.page_id: name for region, name in names.items() if region.box is None}
