"""What the three kinds of search have in common: whole images, words on pages, symbols on pages."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from symbrowser.collection.model import Collection, Skipped
from symbrowser.core.arrays import Array, Image, best_first
from symbrowser.core.errors import ImageError, SymbrowserError, UsageError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.files import StrPath
from symbrowser.core.geometry import Box, same_box
from symbrowser.core.item import Item
from symbrowser.core.method import Kind
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.patterns import Term, terms_of
from symbrowser.core.progress import SILENT, Progress
from symbrowser.indexing.manifest import Manifest
from symbrowser.search.candidates import Candidates
from symbrowser.search.feedback import pinned, with_feedback
from symbrowser.search.model import Query, Region, Remark, Search, query_image
from symbrowser.search.review import Hit, Review
from symbrowser.search.thresholds import relative_threshold

if TYPE_CHECKING:
    from symbrowser.search.cutouts import CutoutSearcher

_CONSIDERED_FOR_A_THRESHOLD = 5000
_LIKELIER_THAN_NOT = 0.5


class Searcher(ABC):
    """A collection that is ready to be searched. It never changes, so any thread may use it."""

    holds_pages: ClassVar[bool]
    usual_top: ClassVar[int | None] = None
    """How many hits `search` returns by default; None for all that count."""

    def __init__(self, collection: Collection, manifest: Manifest, kind: Kind, method_name: str) -> None:
        self.collection, self.manifest = collection, manifest
        self.kind, self.method_name = kind, method_name

    @property
    def items(self) -> list[Item]:
        """The collection's cut-outs or pages, less those that were skipped."""
        return self.manifest.items

    @property
    def skipped(self) -> list[Skipped]:
        """The files that could not be used, each with its `name` and `reason`."""
        return self.manifest.skipped

    @property
    def cutouts(self) -> "CutoutSearcher | None":
        """The part that ranks whole images by a method, with its dictionary, if there is such a part."""
        return None

    @property
    def is_provisional(self) -> bool:
        """Whether it answers without the dictionary that it should learn."""
        return self.cutouts is not None and self.cutouts.index.is_provisional

    def search(
        self, query: Query | StrPath | Array, top: int | None = None, progress: Progress = SILENT
    ) -> list[Hit]:
        """Find what is like a query.

        Args:
            query: An image file, an array of pixels, or a `Query`.
            top: How many hits to return. By default ten cut-outs or, on pages, all that reach the threshold.
            progress: Hears of each step and of any warning, and may cancel.

        Returns:
            The hits, best first.
        """
        if top is not None and top < 1:
            raise UsageError(f"top cannot be {top}: give 1 or more.")
        query = query if isinstance(query, Query) else Query((query_image(query),))
        review = self.review(self._search_for(query), progress=progress)
        if review.warning:
            progress.note(review.warning)
        top = top or self.usual_top
        return review.counted() if top is None else review.best(top)

    def review(
        self, search: Search, remarks: Mapping[Region, Remark] | None = None, progress: Progress = SILENT
    ) -> Review:
        return self.reviewed(search, self.find_all(search.query, progress), remarks, progress)

    def find_all(self, query: Query, progress: Progress = SILENT) -> Candidates:
        return Candidates.join(list(self.find(query, progress)))

    def find(self, query: Query, progress: Progress = SILENT) -> Iterator[Candidates]:
        """Yield the candidates, each once, as soon as their pages are done. At least one part comes."""
        if not (query.examples or query.text):
            raise UsageError("The query is empty: give an image or a word.")
        with _usable_query():
            yield from self._find(query, progress)

    def reviewed(
        self,
        search: Search,
        found: Candidates,
        remarks: Mapping[Region, Remark] | None = None,
        progress: Progress = SILENT,
    ) -> Review:
        """Apply a search's verdicts, and the user's names, to what it has found so far."""
        located = found.locate(search.verdicts, self.manifest, loosely=self.kind == "words")
        judged = {row: region for region, _, row in located if row is not None}
        steps = count()

        def likeness(row: int) -> Array:
            progress("Learning from verdicts", next(steps), len(judged) + 1)
            return self._likeness(search.query, found, row)

        with _usable_query():
            warning, found = self._warning(search.query), self._settled(found)
            scores = with_feedback(
                found.scores, {row: search.verdicts[it] for row, it in judged.items()}, likeness
            )
        # Verdicts move hits across the threshold, which stays where it is: judged hits would make false gaps.
        best = found.scores[best_first(found.scores, _CONSIDERED_FOR_A_THRESHOLD)]
        automatic = np.inf if warning or not len(found) else self._threshold(best)
        if self._gives_probabilities(search.query):
            automatic = _LIKELIER_THAN_NOT

        added = [(it, at) for it, at, row in located if search.verdicts[it] and _is_unplaced(it, row, judged)]
        judged |= {row: region for row, (region, _) in enumerate(added, len(found))}
        candidates = _with_added(found, added)
        accepted, rejected = np.zeros((2, len(candidates)), bool)
        for row, region in judged.items():
            (accepted if search.verdicts[region] else rejected)[row] = True
        scores = np.append(scores, np.full(len(added), scores.max(initial=1.0)))
        remarks = remarks or {}
        named = candidates.locate(remarks, self.manifest)
        return Review(
            search=search,
            manifest=self.manifest,
            method_name=self.method_name,
            candidates=candidates,
            found=len(found),
            scores=pinned(scores, leading=(accepted, candidates.is_example), trailing=rejected),
            judged=judged,
            remarks={row: (region, remarks[region]) for region, _, row in named if row is not None},
            automatic=automatic,
            warning=warning,
        )

    def reads(self, query: Query) -> bool:
        """Whether the query is typed and is looked for letter by letter, as opposed to by renderings."""
        return False

    def pictures(self, query: Query) -> list[Image]:
        """Return what a query is searched with: its examples or renderings, or else its text in print."""
        from symbrowser.synthesis.text import in_print

        if query.examples or self.reads(query):
            return list(query.examples) or [in_print(query.text)]
        return renderings_of(terms_of(query.text)[0], query)

    def inspect(self, image: Image) -> list[Exhibit]:
        """Show how the search sees an image."""
        with _usable_query():
            return self._inspect(image)

    def explain(self, review: Review, number: int) -> list[Exhibit]:
        """Show why a hit matches or, for one added by hand, how the search sees it."""
        row = int(review.order[number])
        if row >= review.found:
            hit = review.hit(number)
            return self.inspect(self.picture(hit.position, hit.box).load())
        with _usable_query():
            return self._explain(review.search.query, review.candidates, row)

    def picture(self, position: int, box: Box | None) -> Item:
        """Return a region's pixels, to be loaded when they are wanted."""
        return self.items[position]

    def transcribed(self, position: int) -> dict[Box | None, str]:
        """Return what the collection's own files say that an item, or each of its lines, reads."""
        label = self.items[position].label
        return {None: label} if label else {}

    def lesson_pictures(self, position: int, boxes: Sequence[Box | None]) -> list[Image]:
        """Return regions of an item as its method is given them."""
        return [self.picture(position, box).load() for box in boxes]

    def without_given_text(self) -> Self:
        """Return a searcher that sees only the images, since their text may be the truth to be scored by."""
        return self

    def sketched(self, image: Image) -> Image:
        """Return the example for a sketch, whose own size means nothing."""
        return image

    def warm_up(self, progress: Progress) -> None:  # noqa: B027 - most searches have nothing to prepare
        """Compile the kernels that indexing did not need, so that the first query does not wait."""

    @abstractmethod
    def _find(self, query: Query, progress: Progress) -> Iterator[Candidates]: ...

    @abstractmethod
    def _likeness(self, query: Query, found: Candidates, row: int) -> Array:
        """Return the scores that the candidates would have if one of them were the example."""

    @abstractmethod
    def _inspect(self, image: Image) -> list[Exhibit]: ...

    @abstractmethod
    def _explain(self, query: Query, found: Candidates, row: int) -> list[Exhibit]: ...

    def _search_for(self, query: Query) -> Search:
        return Search.of(query)

    def _settled(self, found: Candidates) -> Candidates:
        """Return the candidates scored in the light of each other, in the same rows."""
        return found

    def _gives_probabilities(self, query: Query) -> bool:
        return self.reads(query)

    def _threshold(self, scores: Array) -> float:
        """Return the score from which hits are probably right, given the best scores, highest first."""
        return relative_threshold(scores)

    def _warning(self, query: Query) -> str | None:
        """Say why no hit for this query can be trusted without a look, if that is so."""
        return None


def renderings_of(term: Term, query: Query) -> list[Image]:
    from symbrowser.synthesis.text import render_word

    if term.is_partial:
        raise UsageError(
            f"Only the reader finds parts of words, in a script that it knows: type {term.plain!r} in full."
        )
    return render_word(term.text, query.fonts)


def _is_unplaced(region: Region, row: int | None, judged: Mapping[int, Region]) -> bool:
    """Two verdicts may fall on one candidate. They are two hits if they are not one box."""
    other = None if row is None else judged[row]
    return other is None or bool(region.box and other.box and same_box(region.box, [other.box]) is None)


def _with_added(found: Candidates, added: Sequence[tuple[Region, int]]) -> Candidates:
    if not added:
        return found
    regions, positions = zip(*added, strict=True)
    blank = {name: np.zeros((len(added), *it.shape[1:]), it.dtype) for name, it in found.details.items()}
    boxes = np.array([region.box for region in regions])
    by_hand = Candidates.of(np.array(positions), boxes, np.zeros(len(added)))
    return Candidates.join([found, replace(by_hand, details=blank)])


@contextmanager
def _usable_query() -> Iterator[None]:
    try:
        with one_native_thread():
            yield
    except ImageError as error:
        raise SymbrowserError(f"Cannot search with this image: {error}. Choose another.") from error
