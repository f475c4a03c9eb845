"""A searchable collection."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.collection.model import Collection, Item, Skipped
from symbrowser.core.arrays import Array, Image, best_first
from symbrowser.core.errors import UsageError
from symbrowser.core.exhibits import Place
from symbrowser.core.files import StrPath
from symbrowser.core.method import Kind, Matcher, Method, Pose
from symbrowser.core.parallel import one_native_thread
from symbrowser.methods.table import entry_named
from symbrowser.retrieval.dictionary import Dictionary
from symbrowser.retrieval.feedback import combined_scores
from symbrowser.retrieval.fitting import describe_all
from symbrowser.retrieval.query import Hit, Query, query_image
from symbrowser.retrieval.survey import Survey, digest_of, load_unchanged

_REMEMBERED_BYTES = 64 << 20
_PINNING_MARGIN = 1e-4
"""Large enough to survive the rounding of printed scores."""


class _RecentScores:
    """Remembers each example's scores, so that one more verdict costs one more search."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scores: dict[Hashable, Array] = {}

    def get(self, key: Hashable, compute: Callable[[], Array]) -> Array:
        with self._lock:
            scores = self._scores.pop(key, None)
        scores = compute() if scores is None else scores
        with self._lock:
            self._scores[key] = scores
            while len(self._scores) > max(1, _REMEMBERED_BYTES // scores.nbytes):
                del self._scores[next(iter(self._scores))]
        return scores


@dataclass(frozen=True, eq=False)
class Index:
    """Never changes once built, so any thread may search it."""

    collection: Collection
    survey: Survey
    method: Method[Any]
    dictionary: Dictionary
    matcher: Matcher[Any]
    _recent: _RecentScores = field(default_factory=_RecentScores, repr=False)

    @property
    def items(self) -> list[Item]:
        """The collection's items, less those that were skipped."""
        return self.survey.items

    @property
    def digests(self) -> Array:
        return self.survey.digests

    @cached_property
    def labels(self) -> Array:
        """Each item's label or None, for comparing all at once."""
        return np.array([item.label for item in self.items], object)

    @property
    def skipped(self) -> list[Skipped]:
        return self.survey.skipped

    @property
    def method_name(self) -> str:
        return self.dictionary.method

    @property
    def kind(self) -> Kind:
        return entry_named(self.method_name).kind

    def search(self, query: Query | StrPath | Array, top: int = 10) -> list[Hit]:
        """Return the best hits for an image file, an array of pixels or a `Query`."""
        if top < 1:
            raise UsageError(f"top cannot be {top}: give 1 or more.")
        query = query if isinstance(query, Query) else Query((query_image(query),))
        scores = self.scores(query)
        return self.hits(query, scores, self.ranking(scores, top))

    def scores(self, query: Query) -> Array:
        """Score every item. Copies of the examples lead, then accepted hits; rejected hits trail."""
        judged = ((self.survey.row_of(digest), verdict) for digest, verdict in query.verdicts.items())
        verdicts = {row: verdict for row, verdict in judged if row is not None}
        accepted = [row for row in verdicts if verdicts[row]]
        rejected = [row for row in verdicts if not verdicts[row]]
        with one_native_thread():
            wanted = [self._image_scores(image, query.pose) for image in query.examples]
            if query.text:
                wanted.append(self._typed_scores(query.text, query.fonts))
            if not wanted:
                raise UsageError("The query is empty: give an image or a word.")
            wanted += [self._row_scores(row, query.pose) for row in accepted]
            scores = combined_scores(wanted, [self._row_scores(row, query.pose) for row in rejected]).astype(
                float
            )
        copies = (self.survey.row_of(digest_of(image)) for image in query.examples)
        _lift(scores, accepted)
        _lift(scores, [row for row in copies if row is not None])
        scores *= -1
        _lift(scores, rejected)
        return -scores[self.survey.rows]

    def ranking(self, scores: Array, top: int) -> list[int]:
        """Return the best items' positions. Ties go by digest, which is as good as chance."""
        return self._by_digest[best_first(scores[self._by_digest], top)].tolist()

    def hits(self, query: Query, scores: Array, positions: list[int], first_rank: int = 1) -> list[Hit]:
        """Describe a stretch of a ranking."""
        items, digests = (
            [self.survey.items[position] for position in positions],
            self.digests[positions].tolist(),
        )
        verdicts = map(query.verdicts.get, digests)
        return list(
            map(Hit, count(first_rank), items, scores[positions].tolist(), positions, digests, verdicts)
        )

    def places(self, atom: int, most: int) -> list[Place]:
        """Return where the collection uses an atom most; a place's `item` is a position in `items`."""
        found = self.matcher.places(atom, self._load_row, most)
        return [Place(int(self.survey.firsts[place.item]), place.box) for place in found]

    @cached_property
    def _by_digest(self) -> Array:
        return np.argsort(self.survey.rows, kind="stable")

    def _load_row(self, row: int) -> Image:
        return load_unchanged(self.survey.item_in(row), self.survey.distinct[row])

    def _match(self, image: Image, pose: Pose) -> Array:
        return self.matcher.scores(self.method.describe(image), pose)

    def _image_scores(self, image: Image, pose: Pose) -> Array:
        return self._recent.get((digest_of(image), pose), lambda: self._match(image, pose))

    def _row_scores(self, row: int, pose: Pose) -> Array:
        key = (int(self.survey.distinct[row]), pose)
        return self._recent.get(key, lambda: self._match(self._load_row(row), pose))

    def _typed_scores(self, text: str, fonts: tuple[Path, ...]) -> Array:
        from symbrowser.synthesis.text import render_word

        def compute() -> Array:
            renderings = describe_all(self.method, render_word(text, fonts), lambda image: image)
            return self.matcher.typed_scores(renderings)

        if self.kind != "words":
            raise UsageError(f"{self.method_name} searches symbols: typed queries need a method for words.")
        return self._recent.get((text, fonts), compute)


def _lift(scores: Array, rows: list[int]) -> None:
    """Raise the rows, where needed, just above all the others."""
    if 0 < len(set(rows)) < len(scores):
        scores[rows] = np.maximum(scores[rows], np.delete(scores, rows).max() + _PINNING_MARGIN)
