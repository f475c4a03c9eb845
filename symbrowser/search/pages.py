"""What searching for words and for symbols on whole pages have in common."""

import numpy as np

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
