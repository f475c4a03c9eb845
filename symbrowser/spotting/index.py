"""Searchable pages: the one path that the window, the command and the API all take."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from symbrowser.collection.kinds import guess_kind
from symbrowser.collection.model import Collection, Item, Skipped
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError, SymbrowserError, UsageError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.files import StrPath
from symbrowser.core.geometry import Box
from symbrowser.core.method import Kind, check_kind
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.progress import SILENT, Progress
from symbrowser.methods.table import entry_named
from symbrowser.retrieval.building import Settings, build_index
from symbrowser.retrieval.cache import folder_for, trim_cache
from symbrowser.retrieval.dictionary import Dictionary
from symbrowser.retrieval.query import Query, query_image
from symbrowser.retrieval.survey import survey_collection
from symbrowser.spotting.found import Found, Spotter
from symbrowser.spotting.legends import split_legend
from symbrowser.spotting.review import Review, Spot, rank_spots
from symbrowser.spotting.searches import Place, Search
from symbrowser.spotting.store import PageStore
from symbrowser.spotting.symbols import SymbolSpotter, analyse_drawing
from symbrowser.spotting.template import resized_symbol
from symbrowser.spotting.words import WordSpotter, analyse_writing

_FAINTEST = 24
_LARGEST_BOX = 5000
_SKETCH_SHARE = 1 / 36
_SMALLEST_SKETCH = 80


@dataclass(frozen=True, eq=False)
class PageIndex:
    """Never changes once built, so any thread may search it."""

    collection: Collection
    kind: Kind
    store: PageStore
    spotter: Spotter

    @property
    def pages(self) -> list[Item]:
        """The collection's pages, less those that were skipped."""
        return self.store.survey.items

    @property
    def digests(self) -> Array:
        return self.store.survey.digests

    @property
    def skipped(self) -> list[Skipped]:
        return self.store.survey.skipped

    def search(
        self, query: Query | StrPath | Array, top: int | None = None, progress: Progress = SILENT
    ) -> list[Spot]:
        """Return the hits that count for an image file, an array or a `Query`, or else the `top` best."""
        if top is not None and top < 1:
            raise UsageError(f"top cannot be {top}: give 1 or more.")
        review = self.review(
            Search(query if isinstance(query, Query) else Query((query_image(query),))), progress
        )
        if review.warning:
            progress.note(review.warning)
        return review.counted() if top is None else review.spots[:top]

    def review(self, search: Search, progress: Progress = SILENT) -> Review:
        return self.reviewed(search, Found.join(list(self.find(search.query, progress))))

    def find(self, query: Query, progress: Progress = SILENT) -> Iterator[Found]:
        """Yield what is found as it comes, page by page."""
        with _usable_query():
            yield from self.spotter.find(query, progress)

    def reviewed(self, search: Search, found: Found) -> Review:
        """Apply a search's verdicts to what it has found so far."""
        with _usable_query():
            warning = self.spotter.warning(search.query)
            scores = self.spotter.scores(found)
            automatic = np.inf if warning or not len(found) else self.spotter.threshold(-np.sort(-scores))
            spots = rank_spots(self.store.survey, search, replace(found, scores=scores), automatic)
            return Review(search, found, spots, automatic, warning)

    def boxed(self, page: int, box: Box, name: str = "") -> Search:
        """Return the search for what is in a box on the page at a position in `pages`."""
        if max(box.width, box.height) > _LARGEST_BOX:
            raise SymbrowserError(
                f"That box is over {_LARGEST_BOX:,} pixels long. Zoom in, and box one thing."
            )
        example = self.store.crop(page, box)
        if not example.size or np.ptp(example) < _FAINTEST:
            raise SymbrowserError("There is no ink in that box. Draw it round a symbol or a word.")
        return Search(Query((example,)), name, Place(int(self.digests[page]), box))

    def sketched(self, image: Image) -> Search:
        """Return the search for a sketch. Its own size means nothing, so it is given a likely one."""
        if self.kind == "symbols":
            image = resized_symbol(image, max(_SKETCH_SHARE * max(self.store.size(0)), _SMALLEST_SKETCH))
        return Search(Query((image,)))

    def position_of(self, place: Place | None) -> int | None:
        """Return where a place's page is in `pages`, if it is there."""
        row = self.store.survey.row_of(place.page) if place else None
        return None if row is None else int(self.store.survey.firsts[row])

    def crop(self, spot: Spot) -> Image:
        return self.store.crop(spot.position, spot.box)

    def explain(self, review: Review, spot: Spot) -> list[Exhibit]:
        """Show why a hit matches or, for one added by hand, how the search sees it."""
        with _usable_query():
            if spot.row is None:
                return self.spotter.inspect(self.crop(spot))
            return self.spotter.explain(review.search.query, spot.position, review.found.origins[spot.row])


def index_pages(
    collection: Collection,
    method: str | None = None,
    *,
    kind: Kind | None = None,
    settings: Settings | None = None,
    dictionary: Dictionary | StrPath | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> PageIndex:
    """Index a collection of whole pages, or bring its cached index up to date.

    `kind` is guessed from the pages if absent. The other options choose how words are ranked, as in
    `build_index`; symbols are matched on the page itself, with no method to choose.
    """
    check_kind(kind)
    if method or settings or dictionary:
        if kind == "symbols" or (method and entry_named(method).kind == "symbols"):
            raise UsageError(
                "Symbols on pages have one matcher: leave out the method, its settings and dictionary."
            )
        kind = "words"
    sheets = replace(collection, items=split_legend(collection)[0])
    survey = survey_collection(sheets, progress, chunk=1)
    kind = kind or guess_kind(sheets)
    folder = folder_for(collection)
    store = PageStore(folder / kind, survey, analyse_writing if kind == "words" else analyse_drawing)
    store.fill(progress)
    trim_cache(folder)
    if kind == "symbols":
        return PageIndex(collection, kind, store, SymbolSpotter(store))
    build = partial(
        build_index,
        method=method,
        kind=kind,
        settings=settings,
        dictionary=dictionary,
        seed=seed,
        progress=progress,
    )
    return PageIndex(collection, kind, store, WordSpotter(collection, store, build))


@contextmanager
def _usable_query() -> Iterator[None]:
    try:
        with one_native_thread():
            yield
    except ImageError as error:
        raise SymbrowserError(f"Cannot search with this image: {error}. Choose another.") from error
