"""Legends: named examples, each a search of its own."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from symbrowser.collection.listing import natural_key
from symbrowser.collection.model import Collection, Item, Skipped
from symbrowser.core.errors import ImageError
from symbrowser.retrieval.query import Query
from symbrowser.spotting.searches import Search, resumed, saved_searches

LEGEND_FOLDER = "legend"
"""A folder of this name among the pages holds their legend, and is not searched."""


def split_legend(collection: Collection) -> tuple[list[Item], list[Item]]:
    """Return a collection's pages, and the images of its legend."""
    parts: tuple[list[Item], list[Item]] = ([], [])
    for item in collection.items:
        parts[item.name.lower().startswith(f"{LEGEND_FOLDER}/")].append(item)
    return parts if parts[0] else (parts[1], [])


def read_legend(items: Iterable[Item], *, by_label: bool = False) -> tuple[list[Search], list[Skipped]]:
    """Make a search of each image, named by its label or else by its file. A name may have several."""
    searches, skipped = [], []
    for item in items:
        name = item.label if by_label and item.label else PurePosixPath(item.name).stem
        try:
            searches.append(Search(Query((item.load(),)), name))
        except ImageError as error:
            skipped.append(Skipped(item.name, str(error)))
    return searches, skipped


def legend_of(collection: Collection) -> tuple[list[Search], list[Skipped]]:
    """Read a collection that is a legend. Labels from file names would merge `valve1` with `valve2`."""
    return read_legend(collection.items, by_label=collection.label_source != "names")


def own_searches(collection: Collection, pages: Iterable[int]) -> tuple[list[Search], list[Skipped]]:
    """Return the searches saved for these pages' digests, and those of the collection's legend folder."""
    supplied, skipped = read_legend(split_legend(collection)[1])
    searches = {search.key: search for search in [*map(resumed, supplied), *saved_searches(pages)]}
    return sorted(searches.values(), key=listing_order), skipped


def listing_order(search: Search) -> tuple[object, ...]:
    return not search.name, natural_key(search.name or search.query.text)
