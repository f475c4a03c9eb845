"""What searching for words and for symbols on whole pages have in common."""

import re
from typing import NamedTuple

import numpy as np

from symbrowser.collection.decoding.frames import Frame
from symbrowser.collection.model import Collection
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.geometry import Box
from symbrowser.core.item import Item
from symbrowser.core.method import Kind
from symbrowser.indexing.page_store import PageStore, StoredCrop
from symbrowser.search.model import Example, Region
from symbrowser.search.searcher import Searcher

_FAINTEST = 24
"""Grey levels. A box with less contrast holds only paper."""
_LARGEST_BOX = 5000
_CONTEXT_HEIGHTS = 5
"""How far a hit's surroundings reach to either side, where its line is not known."""


class Context(NamedTuple):
    """The line of writing that a hit is in."""

    box: Box
    number: int | None = None
    """From 1, on its page."""
    text: str = ""
    is_given: bool = False
    """Whether the text came with the page, as opposed to being the reader's."""
    turns: int = 0
    """The anticlockwise quarter turns that make it read from left to right."""


class PageSearcher(Searcher):
    """Whole pages, indexed by `index_pages`.

    Attributes:
        items: The pages, less those that were skipped and those of a `legend` folder.
        skipped: The files that could not be used, each with its `name` and `reason`.
        kind: Whether they are searched for 'symbols' or 'words'.
    """

    holds_pages = True

    def __init__(self, collection: Collection, store: PageStore, kind: Kind, method_name: str) -> None:
        super().__init__(collection, store.manifest, kind, method_name)
        self.store = store

    def picture(self, position: int, box: Box | None) -> Item:
        page = self.items[position]
        return (
            page if box is None else Item(region_name(page, box), None, StoredCrop(self.store, position, box))
        )

    def context(self, position: int, box: Box) -> Context:
        reach, width = _CONTEXT_HEIGHTS * box.height, self.store.size(position)[0]
        left, right = max(box.x - reach, 0), min(box.x + box.width + reach, width)
        return Context(Box(left, box.y, right - left, box.height))

    def label_of(self, position: int) -> str:
        """Return what people call a page: a PDF's own label for it, or else its name."""
        page = self.items[position]
        own = page.source.label() if isinstance(page.source, Frame) else ""
        file, _, number = re.sub(r"\.\w+(?=$|#\d+$)", "", page.name).rpartition("#")
        if not (file and number.isdecimal()):
            return f"{file}#{number}" if file else number
        is_alone = (
            self.collection.path.is_file() and self.collection.path.name == page.name.rpartition("#")[0]
        )
        return (own or number) if is_alone else f"{file}, {own or number}"

    def boxed(self, position: int, box: Box) -> Example:
        """Return what is in a box on the page at a position in `items`, as an example."""
        if max(box.width, box.height) > _LARGEST_BOX:
            raise SymbrowserError(
                f"That box is over {_LARGEST_BOX:,} pixels long. Zoom in, and box one thing."
            )
        image = self.store.crop(position, box)
        if not image.size or np.ptp(image) < _FAINTEST:
            raise SymbrowserError("There is no ink in that box. Draw it round a symbol or a word.")
        return Example(image, self.items[position].name, Region(int(self.manifest.page_ids[position]), box))


def region_name(page: Item, box: Box) -> str:
    return f"{page.name}@{','.join(map(str, box))}"
