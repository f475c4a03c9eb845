"""Word search on whole pages: the proposed words become a collection, which any word method ranks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Array, Arrays, Image, best_first, offsets_of
from symbrowser.core.digests import digest_of, key_of
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.geometry import Box
from symbrowser.core.item import Item
from symbrowser.core.progress import Progress
from symbrowser.indexing.build import Recipe, index_images
from symbrowser.indexing.cache.array_file import read_arrays, write_arrays
from symbrowser.indexing.cache.folders import discard, folder_for
from symbrowser.indexing.manifest import read_manifest
from symbrowser.indexing.page_store import PageStore, packed, unpacked
from symbrowser.search.candidates import Candidates, one_per_place
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.model import Query
from symbrowser.search.pages import PageSearcher, region_name
from symbrowser.search.thresholds import CHANCE_RANK
from symbrowser.search.words.proposals import propose_words

_LISTED = 1000
_CLEAR = 2.0
_CLARITY_WEIGHT = 0.15
_REQUERY_WEIGHTS = (1.0, 0.5)
_SAME_WORD = 0.4


def analyse_writing(page: Image) -> Arrays:
    proposals = propose_words(page)
    return {
        "boxes": np.array([proposal.box for proposal in proposals], np.int64).reshape(-1, 4),
        "clarity": np.array([proposal.clarity for proposal in proposals]),
        **packed("words", [proposal.image for proposal in proposals]),
    }


@dataclass(frozen=True, slots=True)
class _ProposedWord:
    """A `Source`."""

    arrays: Arrays
    number: int
    stamp: str

    def fingerprint(self) -> int:
        return digest_of(self.stamp)

    def load(self) -> Image:
        return unpacked(self.arrays, "words", self.number)


class WordSearcher(PageSearcher):
    """A candidate's one detail is `word`: its position among the proposed words."""

    def __init__(
        self, collection: Collection, store: PageStore, recipe: Recipe, progress: Progress, retrain: bool
    ) -> None:
        arrays = _all_words(collection, store)
        starts, boxes, items = arrays["starts"].tolist(), arrays["boxes"].tolist(), []
        for position, page in enumerate(store.manifest.items):
            digest = int(store.manifest.digests[position])
            for number in range(starts[position], starts[position + 1]):
                word = _ProposedWord(arrays, number, f"{digest}/{number - starts[position]}")
                items.append(Item(region_name(page, Box(*boxes[number])), None, word))
        if not items:
            raise SymbrowserError(
                f"No writing was found in {collection.path}. Search it for symbols instead."
            )
        words = Collection(collection.path, items, [], "none", ("none",), cut="proposed words")
        manifest = read_manifest(words, progress)
        self._words = CutoutSearcher(
            words, manifest, index_images(words, manifest, recipe, progress, retrain=retrain)
        )
        numbers = np.array([item.source.number for item in manifest.items])  # type: ignore[attr-defined]
        self._positions = np.searchsorted(starts, numbers, side="right") - 1
        self._boxes, self._clarity = arrays["boxes"][numbers], arrays["clarity"][numbers]
        super().__init__(collection, store, "words", self._words.method_name)

    @property
    def cutouts(self) -> CutoutSearcher:
        return self._words

    def _find(self, query: Query, progress: Progress) -> Iterator[Candidates]:
        progress("Searching pages", 0, 1)
        scores = self._favouring_clear(self._words.scores(query))
        # The best hits are the word again, cut clear of its neighbours and in the pages' own hand.
        for weight, word in zip(_REQUERY_WEIGHTS, self._best(scores, len(_REQUERY_WEIGHTS)), strict=False):
            scores += weight * self._favouring_clear(
                self._words.scores(Query((self._words.items[word].load(),)))
            )
            progress("Searching pages", 0, 1)
        scores /= 1 + sum(_REQUERY_WEIGHTS)
        words = self._best(scores, _LISTED)
        yield Candidates.of(self._positions[words], self._boxes[words], scores[words], word=words)

    def _likeness(self, query: Query, found: Candidates, row: int) -> Array:
        words = found.details["word"]
        scores = self._words.scores_like(words[row], query.pose)[self._words.manifest.rows]
        return self._favouring_clear(scores)[words]

    def _explain(self, query: Query, found: Candidates, row: int) -> list[Exhibit]:
        return self._words.compare(query, found.details["word"][row])

    def _inspect(self, image: Image) -> list[Exhibit]:
        return self._words.inspect(image)

    def _favouring_clear(self, scores: Array) -> Array:
        """Ink that gaps barely set off is more often part of a word, or two, so it loses a little."""
        spread = np.ptp(scores[best_first(scores, CHANCE_RANK)])
        return scores + _CLARITY_WEIGHT * spread * np.minimum(np.log(self._clarity / _CLEAR), 0)

    def _best(self, scores: Array, count: int) -> Array:
        words = best_first(scores, 8 * count)
        return words[one_per_place(self._positions[words], self._boxes[words], scores[words], _SAME_WORD)][
            :count
        ]


def _all_words(collection: Collection, store: PageStore) -> Arrays:
    """Gather the pages' proposals in one file, since indexing visits them in no order of pages."""
    path = folder_for(collection) / f"{key_of(store.manifest.digests.tobytes())}.words"

    def column(name: str) -> Iterator[Array]:
        return (store.arrays(page)[name] for page in range(len(store)))

    arrays = read_arrays(path)
    if arrays is None:
        for other in path.parent.glob("[!.]*.words"):
            discard(other)
        lengths = [np.diff(offsets) for offsets in column("words offsets")]
        offsets = {
            "starts": offsets_of(list(map(len, lengths))),
            "words offsets": offsets_of(np.concatenate(lengths)),
        }
        arrays = write_arrays(path, {name: column(name) for name in ("boxes", "clarity", "words")} | offsets)
    return arrays
