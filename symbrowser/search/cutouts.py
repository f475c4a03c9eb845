"""Search among whole images: every cut-out is a candidate, and a method scores them all."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Array, Image
from symbrowser.core.digests import pixel_digest
from symbrowser.core.errors import UsageError
from symbrowser.core.exhibits import AtomUse, Exhibit
from symbrowser.core.method import Pose
from symbrowser.core.patterns import terms_of
from symbrowser.core.progress import Progress
from symbrowser.indexing.build import Index
from symbrowser.indexing.manifest import Manifest, load_unchanged
from symbrowser.indexing.method_steps import describe_all
from symbrowser.methods.registry import entry_named
from symbrowser.search.candidates import Candidates
from symbrowser.search.feedback import blended
from symbrowser.search.model import Query, Region, Search
from symbrowser.search.searcher import Searcher, renderings_of

_REMEMBERED_BYTES = 64 << 20


class CutoutSearcher(Searcher):
    """Cut-out symbols or words, indexed by `build_index`.

    Attributes:
        items: The collection's items, less those that were skipped.
        skipped: The files that could not be used, each with its `name` and `reason`.
        method_name: As `symbrowser methods` lists it.
        dictionary: The one in use, which can be saved.
    """

    holds_pages = False
    usual_top = 10

    def __init__(self, collection: Collection, manifest: Manifest, index: Index) -> None:
        name = index.dictionary.method
        super().__init__(collection, manifest, entry_named(name).kind, name)
        self.index = index
        self.method, self.dictionary, self.matcher = index.method, index.dictionary, index.matcher
        # Each example's scores are remembered, so that one more verdict costs one more search.
        self._recent: LRUCache[Hashable, Array] = LRUCache(_REMEMBERED_BYTES, lambda scores: scores.nbytes)
        self._recent_lock = threading.Lock()

    @property
    def cutouts(self) -> "CutoutSearcher":
        return self

    def scores(self, query: Query) -> Array:
        """Score every item.

        Returns:
            One score for each of `items`; higher is better. Copies of the examples lead, then accepted
            hits, and rejected hits trail.
        """
        review = self.review(self._search_for(query))
        scores = np.empty(len(review))
        scores[review.candidates.positions] = review.scores
        return scores

    def scores_like(self, position: int, pose: Pose) -> Array:
        """Return each row's score with an item as the query."""
        row = self.manifest.rows[position]
        key = (int(self.manifest.distinct[row]), pose)
        return self._remembered(key, lambda: self._match(self._load_row(row), pose))

    def compare(self, query: Query, position: int) -> list[Exhibit]:
        hit = self.items[position].load()
        if self.reads(query):
            return self.matcher.compare_text(terms_of(query.text), hit)
        return self.matcher.compare(self.pictures(query)[0], hit, query.pose)

    def reads(self, query: Query) -> bool:
        return not query.examples and self.matcher.reads(terms_of(query.text))

    def uses_of(self, atom: int, most: int) -> list[AtomUse]:
        """Return where the collection uses an atom most; a use's `item` is a position in `items`."""
        found = self.matcher.places(atom, self._load_row, most)
        return [AtomUse(int(self.manifest.firsts[use.item]), use.box) for use in found]

    def _search_for(self, query: Query) -> Search:
        manifest = self.manifest
        verdicts = {
            Region(page_id): accepted
            for digest, accepted in query.verdicts.items()
            for page_id in manifest.page_ids[manifest.digests == digest].tolist()
        }
        return replace(Search.of(query), verdicts=verdicts)

    def _find(self, query: Query, progress: Progress) -> Iterator[Candidates]:
        positions, rows = self._by_digest
        digests = list(map(pixel_digest, query.examples))
        wanted = [
            self._remembered((digest, query.pose), lambda image=image: self._match(image, query.pose))  # type: ignore[misc]
            for digest, image in zip(digests, query.examples, strict=True)
        ]
        if query.text:
            wanted.append(self._remembered((query.text, query.fonts), lambda: self._typed_scores(query)))
        whole = np.broadcast_to(0, (len(rows), 4))
        found = Candidates.of(positions, whole, blended(wanted)[rows])
        yield replace(found, is_example=np.isin(self.manifest.distinct, digests)[rows])

    def _likeness(self, query: Query, found: Candidates, row: int) -> Array:
        return self.scores_like(found.positions[row], query.pose)[self._by_digest[1]]

    def _inspect(self, image: Image) -> list[Exhibit]:
        return self.matcher.inspect(image)

    def _explain(self, query: Query, found: Candidates, row: int) -> list[Exhibit]:
        return self.compare(query, found.positions[row])

    @cached_property
    def _by_digest(self) -> tuple[Array, Array]:
        """The candidates' positions and matcher's rows. Ties go by digest, which is as good as chance."""
        positions = np.argsort(self.manifest.rows, kind="stable")
        return positions, self.manifest.rows[positions]

    def _load_row(self, row: int) -> Image:
        return load_unchanged(self.manifest.item_in(row), self.manifest.distinct[row])

    def _match(self, image: Image, pose: Pose) -> Array:
        return self.matcher.scores(self.method.describe(image), pose)

    def _typed_scores(self, query: Query) -> Array:
        if self.kind != "words":
            raise UsageError(f"{self.method_name} searches symbols: typed queries need a method for words.")
        terms = terms_of(query.text)
        if self.matcher.reads(terms):
            return self.matcher.text_scores(terms)
        each = (describe_all(self.method, renderings_of(term, query), lambda image: image) for term in terms)
        return np.max(list(map(self.matcher.typed_scores, each)), axis=0)

    def _remembered(self, key: Hashable, compute: Callable[[], Array]) -> Array:
        with self._recent_lock:
            scores = self._recent.get(key)
        if scores is None:
            scores = compute()
            with self._recent_lock:
                if scores.nbytes <= _REMEMBERED_BYTES:
                    self._recent[key] = scores
        return scores
