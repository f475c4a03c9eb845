"""A query as the user posed it, and all that the Search view shows in reply."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.method import Pose
from symbrowser.evaluation.metrics import Curve, query_curve
from symbrowser.retrieval.index import Index
from symbrowser.retrieval.naming import Guess, likeliest_class
from symbrowser.retrieval.query import Hit, Query, query_image
from symbrowser.retrieval.survey import digest_of, digest_of_bytes
from symbrowser.synthesis.degradation import Degradation, degrade
from symbrowser.synthesis.text import render_word


@dataclass(frozen=True, eq=False)
class Ask:
    title: str
    key: int
    """Its verdicts are stored under this: the digest of the text, or of the image before any editing."""
    images: tuple[Image, ...] = ()
    text: str = ""

    @classmethod
    def of_image(cls, image: Image, title: str) -> "Ask":
        return cls(title, digest_of(image), (image,))

    @classmethod
    def of_text(cls, text: str) -> "Ask":
        return cls(f"“{text}”", digest_of_bytes(text.encode()), text=text)

    def without(self, number: int) -> "Ask":
        """Leave one example out. The first gives the query its name and its verdicts."""
        images = self.images[:number] + self.images[number + 1 :]
        return replace(self if number else Ask.of_image(images[0], "Example"), images=images)


@dataclass(frozen=True)
class Request:
    ask: Ask
    degradation: Degradation
    pose: Pose
    fonts: tuple[Path, ...]
    verdicts: Mapping[int, bool]
    names: Mapping[int, str]
    top: int


@dataclass(frozen=True, eq=False)
class Answer:
    index: Index
    ask: Ask
    degradation: Degradation
    query: Query
    pictures: list[Image]
    """What was searched with: the examples after the sliders, or a typed word's renderings."""
    label: str | None
    scores: Array
    positions: list[int]
    """The items listed: the best, then any rejected ones, so that their verdicts stay in sight."""
    ranks: list[int]
    right: Array | None
    """For each item, whether it has the query's label."""
    own: int | None
    """The query's own position, if it comes from the collection."""
    curve: Curve | None
    guess: Guess | None
    seconds: float

    def hit(self, number: int) -> Hit:
        return self.index.hits(self.query, self.scores, [self.positions[number]], self.ranks[number])[0]

    def is_like(self, other: "Answer") -> bool:
        """Whether only verdicts, names or the list's length can differ between two answers to one query."""
        return (self.index, self.degradation, self.query.pose) == (
            other.index,
            other.degradation,
            other.query.pose,
        )

    def is_right(self, number: int) -> bool | None:
        position = self.positions[number]
        if self.right is None or self.index.items[position].label is None:
            return None
        return bool(self.right[position])

    def number_at(self, rank_without_own: int) -> int:
        """Return where a rank of the curve, which leaves the query itself out, is in the list."""
        own_is_before = self.own in self.positions[:rank_without_own]
        return rank_without_own - 1 + own_is_before


def find_answer(index: Index, request: Request) -> Answer:
    started, ask = time.perf_counter(), request.ask
    # The same noise each time, so that moving one slider changes one thing.
    examples = [degrade(image, request.degradation, np.random.default_rng(0)) for image in ask.images]
    for example in examples:
        query_image(example)  # erasing or noise may have left no ink
    query = Query(tuple(examples), ask.text, request.fonts, request.pose, request.verdicts)
    scores = index.scores(query)
    rejected = [digest for digest, accepted in request.verdicts.items() if not accepted]
    ranking = index.ranking(scores, len(scores) if rejected else request.top)
    listed = np.flatnonzero(
        np.isin(index.digests[ranking], rejected) | (np.arange(len(ranking)) < request.top)
    )
    seconds = time.perf_counter() - started

    row = index.survey.row_of(ask.key)
    own = None if row is None else int(index.survey.firsts[row])
    label = ask.text or (None if own is None else index.items[own].label)
    right = _sharing_label(index, label, typed=bool(ask.text))
    others = np.arange(len(scores)) != own
    curve = (
        query_curve(scores[others], right[others], index.digests[others])
        if right is not None and right[others].any()
        else None
    )
    neighbours = (position for position in ranking if position != own)
    guess = likeliest_class(
        request.names.get(int(index.digests[it])) or index.items[it].label for it in neighbours
    )
    pictures = render_word(ask.text, request.fonts) if ask.text else examples
    positions, ranks = [ranking[number] for number in listed], (listed + 1).tolist()
    return Answer(
        index,
        ask,
        request.degradation,
        query,
        pictures,
        label,
        scores,
        positions,
        ranks,
        right,
        own,
        curve,
        guess,
        seconds,
    )


def _sharing_label(index: Index, label: str | None, *, typed: bool) -> Array | None:
    if label is None:
        return None
    if typed:
        return np.array([(item.label or "").casefold() == label.casefold() for item in index.items])
    return np.asarray(index.labels == label)
