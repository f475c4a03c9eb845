"""Word search on whole pages: the proposed words become a collection, which any word method ranks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from symbrowser.collection.model import Collection, Item
from symbrowser.core.arrays import Array, Arrays, Image, best_first, offsets_of, unit_rows
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.progress import Progress
from symbrowser.retrieval.cache import discard, folder_for, key_of
from symbrowser.retrieval.index import Index
from symbrowser.retrieval.query import Query
from symbrowser.retrieval.shelf import read_shelf, write_shelf
from symbrowser.spotting.found import Found, Spotter, one_per_place
from symbrowser.spotting.proposals import propose_words
from symbrowser.spotting.store import PageStore, packed, unpacked

_LISTED = 1000
_CLEAR = 2.0
_CLARITY_WEIGHT = 0.15
_CHANCE_RANK = 200
_REQUERY_WEIGHTS = (1.0, 0.5)
_USUAL_SHARE = 0.72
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
    """A `Source`. Its item's name, which includes the page's digest, already says all about its pixels."""

    arrays: Arrays
    number: int
    stamp: str = ""

    def load(self) -> Image:
        return unpacked(self.arrays, "words", self.number)


class WordSpotter(Spotter):
    def __init__(
        self, collection: Collection, store: PageStore, build: Callable[[Collection], Index]
    ) -> None:
        arrays = _all_words(collection, store)
        starts, digests = arrays["starts"].tolist(), store.survey.digests.tolist()
        words = {
            f"{digests[page]}/{page}/{number - starts[page]}": _ProposedWord(arrays, number)
            for page in range(len(store))
            for number in range(starts[page], starts[page + 1])
        }
        items = [Item(name, None, word) for name, word in words.items()]
        if not items:
            raise SymbrowserError(
                f"No writing was found in {collection.path}. Search it for symbols instead."
            )
        self.index = build(Collection(collection.path, items, [], "none", ("none",), cut="proposed words"))
        numbers = np.array([words[item.name].number for item in self.index.items])
        self._pages = np.searchsorted(starts, numbers, side="right") - 1
        self._boxes, self._clarity = arrays["boxes"][numbers], arrays["clarity"][numbers]

    def find(self, query: Query, progress: Progress) -> Iterator[Found]:
        progress("Searching pages", 0, 1)
        scores = self._scores(query)
        # The best hits are the word again, cut clear of its neighbours and in the pages' own hand.
        for weight, row in zip(_REQUERY_WEIGHTS, self._best(scores, len(_REQUERY_WEIGHTS)), strict=False):
            scores += weight * self._scores(Query((self.index.items[row].load(),)))
            progress("Searching pages", 0, 1)
        scores /= 1 + sum(_REQUERY_WEIGHTS)
        rows = self._best(scores, _LISTED)
        looks = unit_rows(self.index.matcher.vectors(self.index.survey.rows[rows]))
        yield Found(
            self._pages[rows], self._boxes[rows], scores[rows], looks, rows, np.zeros(len(rows), bool)
        )

    def threshold(self, scores: Array) -> float:
        """Return the widest gap near a fixed share of the way from chance to the second hit."""
        if len(scores) < 3:
            return float(scores[0])
        chance = scores[:_CHANCE_RANK][-1]
        middles = (scores[1:] + scores[:-1]) / 2
        shares = (middles - chance) / max(scores[1] - chance, 1e-9)
        return float(
            middles[np.argmax(-np.diff(scores) * np.exp(-0.5 * ((shares - _USUAL_SHARE) / 0.2) ** 2))]
        )

    def explain(self, query: Query, page: int, origin: Array) -> list[Exhibit]:
        from symbrowser.synthesis.text import render_word

        example = query.examples[0] if query.examples else render_word(query.text, query.fonts)[0]
        return self.index.matcher.compare(example, self.index.items[int(origin)].load(), query.pose)

    def inspect(self, image: Image) -> list[Exhibit]:
        return self.index.matcher.inspect(image)

    def _scores(self, query: Query) -> Array:
        """Ink that gaps barely set off is more often part of a word, or two, so it loses a little."""
        scores = self.index.scores(query)
        spread = np.ptp(scores[best_first(scores, _CHANCE_RANK)])
        return scores + _CLARITY_WEIGHT * spread * np.minimum(np.log(self._clarity / _CLEAR), 0)

    def _best(self, scores: Array, count: int) -> Array:
        rows = best_first(scores, 8 * count)
        return rows[one_per_place(self._pages[rows], self._boxes[rows], scores[rows], _SAME_WORD)][:count]


def _all_words(collection: Collection, store: PageStore) -> Arrays:
    """Gather the pages' proposals in one file, since indexing visits them in no order of pages."""
    path = folder_for(collection) / f"{key_of(store.survey.digests.tobytes())}.words"

    def column(name: str) -> Iterator[Array]:
        return (store.arrays(page)[name] for page in range(len(store)))

    arrays = read_shelf(path)
    if arrays is None:
        for other in path.parent.glob("[!.]*.words"):
            discard(other)
        lengths = [np.diff(offsets) for offsets in column("words offsets")]
        offsets = {
            "starts": offsets_of(list(map(len, lengths))),
            "words offsets": offsets_of(np.concatenate(lengths)),
        }
        arrays = write_shelf(path, {name: column(name) for name in ("boxes", "clarity", "words")} | offsets)
    return arrays
