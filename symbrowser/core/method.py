"""What a retrieval method provides. Methods know nothing of files, names or labels."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image
from symbrowser.core.errors import UsageError
from symbrowser.core.exhibits import Atoms, AtomUse, Exhibit
from symbrowser.core.patterns import Term
from symbrowser.core.progress import Progress

F = TypeVar("F")
"""A method's own description of one image."""

Kind = Literal["symbols", "words"]
KINDS: tuple[Kind, ...] = ("symbols", "words")


def check_kind(kind: str | None) -> None:
    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind '{kind}': choose {' or '.join(KINDS)}.")


@dataclass(frozen=True)
class Pose:
    """How a hit may be turned relative to the query."""

    rotation: bool = True
    """Whether a turned copy is the same symbol."""
    mirror: bool = True
    """Whether a mirror image is."""


@dataclass(frozen=True)
class Sizes:
    """How large a symbol on a page may be, as multiples of its example. The defaults are the limits."""

    smallest: float = 1 / 3
    largest: float = 3.0

    def __post_init__(self) -> None:
        if not 0.33 <= self.smallest <= self.largest <= 3:
            raise UsageError("Sizes run from 0.33 to 3 times the example's, with the smaller one first.")


class Matcher(ABC, Generic[F]):
    """Compares queries with a collection's codes. It never changes, so any thread may use it."""

    @abstractmethod
    def scores(self, query: F, pose: Pose) -> Array:
        """Return one finite score per item; higher is better, and an item scores highest with itself."""

    def typed_scores(self, renderings: Sequence[F]) -> Array:
        """Score the items against several renderings of one typed word."""
        return np.max([self.scores(rendering, Pose()) for rendering in renderings], axis=0)

    def reads(self, terms: Sequence[Term]) -> bool:
        """Whether it takes these typed terms as text, with `text_scores`, and so needs no renderings."""
        return False

    def text_scores(self, terms: Sequence[Term]) -> Array:
        """Return the probability that each item says one of the terms."""
        raise NotImplementedError

    def compare_text(self, terms: Sequence[Term], hit: Image) -> list[Exhibit]:
        """Show where a hit has the letters of one of the terms."""
        raise NotImplementedError

    @abstractmethod
    def vectors(self, items: Array) -> Array:
        """Return a fixed-length vector for each of the items, for the map."""

    @abstractmethod
    def inspect(self, image: Image) -> list[Exhibit]:
        """Show how the method sees an image."""

    @abstractmethod
    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        """Show why a hit matches the query."""

    def state(self) -> str:
        """Say, in a sentence or two, what the method has made of the collection."""
        return ""

    def atoms(self) -> Atoms | None:
        """Picture the dictionary, if the method has one."""
        return None

    def places(self, atom: int, load: Callable[[int], Image], count: int) -> list[AtomUse]:
        """Return up to `count` places in the collection that use an atom, the strongest first."""
        return []


@dataclass(frozen=True)
class Method(ABC, Generic[F]):
    """The steps from images to a matcher. Subclasses' fields are their parameters."""

    switches: ClassVar[frozenset[str]] = frozenset()
    """The fields of `Pose` that the matcher honours."""

    training_images: ClassVar[int] = 0
    """The most images that `train` is given; 0 for a method with no dictionary."""

    works_untrained: ClassVar[bool] = False
    """Whether an empty dictionary will do for first results."""

    pads_small_samples: ClassVar[bool] = True
    """Whether `train` is also given distorted copies when a collection has few images."""

    teachable: ClassVar[bool] = False

    def for_lines(self) -> "Method[F] | None":
        """Return the method for the straightened lines of pages, if it can search inside those."""
        return None

    @abstractmethod
    def describe(self, image: Image) -> F:
        """Describe any image that has ink, however small or large."""

    def train(
        self, sample: Sequence[F], *, start: Arrays | None, rng: np.random.Generator, progress: Progress
    ) -> Arrays:
        """Learn a dictionary or, given `start`, enrich that one without forgetting what it knew."""
        return {}

    def teach(
        self,
        sample: Sequence[F],
        lessons: Sequence[tuple[F, str]],
        *,
        start: Arrays | None,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Arrays:
        """Like `train`, with some images whose text the user has given. Only for a `teachable` method."""
        raise NotImplementedError

    @abstractmethod
    def encode(self, features: Sequence[F], dictionary: Arrays) -> Codes:
        """Code a few items. Each code depends on its item and the dictionary alone, so it is cached."""

    def summarise(self, codes: Codes, dictionary: Arrays, *, progress: Progress) -> Arrays:
        """Compute what depends on the whole collection: idf, centring, neighbours. Cached too."""
        return {}

    @abstractmethod
    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[F]:
        """Wrap the arrays, which may be read-only memory maps, without heavy work."""
