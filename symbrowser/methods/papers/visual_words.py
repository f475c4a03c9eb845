"""The method of "Sparse Representation over Learned Dictionary for Symbol Recognition", and its variants.

Local descriptors (SCIP or SIFT) become visual words (by K-SVD or k-means), and items are compared by
the cosine of their tf-idf vectors. `resources/help/symbol-methods.md` lists our choices and departures.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, best_first, offsets_of
from symbrowser.core.exhibits import Atoms, AtomUse, Correspondences, Exhibit, SharedPart
from symbrowser.core.geometry import Box
from symbrowser.core.method import Matcher, Method, Pose
from symbrowser.core.parameters import Stage, parameter
from symbrowser.core.progress import Progress
from symbrowser.features.interest_points import LocalFeatures, scip, sift
from symbrowser.learning.kmeans import kmeans, nearest_centres
from symbrowser.learning.ksvd import ksvd
from symbrowser.learning.omp import Pursuit, SparseCodes
from symbrowser.matching.tfidf import VectorModel, bags_of, collection_statistics

Coder = Callable[[Array], SparseCodes]

_DESCRIPTORS_PER_WORD = 4
"""With fewer, each descriptor becomes a word of its own and no two items share any."""


@dataclass(frozen=True)
class VisualWords(Method[LocalFeatures]):
    atoms: int = parameter(
        512, "Dictionary size", "The number of visual words (the paper's K).", Stage.TRAIN, limits=(2, 4096)
    )
    iterations: int = parameter(
        10, "Iterations", "Rounds of coding and updating the dictionary.", Stage.TRAIN, limits=(0, 200)
    )
    descriptors: int = parameter(
        30_000,
        "Training descriptors",
        "The most descriptors to learn from, drawn at random from up to 500 images.",
        Stage.TRAIN,
        limits=(100, 200_000),
    )

    training_images: ClassVar[int] = 500
    noun: ClassVar[str]

    @property
    @abstractmethod
    def bins(self) -> tuple[int, int]:
        """The shape of a descriptor."""

    @abstractmethod
    def learn(
        self, signals: Array, size: int, start: Array | None, rng: np.random.Generator, progress: Progress
    ) -> Array:
        """Return (words, dimensions)."""

    @abstractmethod
    def coder(self, words: Array) -> Coder:
        """Return the function that turns descriptors into words."""

    def train(
        self,
        sample: Sequence[LocalFeatures],
        *,
        start: Arrays | None,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Arrays:
        signals = rng.permutation(np.concatenate([one.descriptors for one in sample]))[: self.descriptors]
        size = min(self.atoms, max(len(signals) // _DESCRIPTORS_PER_WORD, 2))
        if size < self.atoms:
            progress.note(f"{len(signals)} descriptors can train only {size} of the {self.atoms} words.")
        return {"atoms": self.learn(signals, size, start["atoms"] if start else None, rng, progress)}

    def encode(self, features: Sequence[LocalFeatures], dictionary: Arrays) -> Codes:
        code = self.coder(dictionary["atoms"])
        return bags_of([np.bincount(code(one.descriptors).atoms) for one in features])

    def summarise(self, codes: Codes, dictionary: Arrays, *, progress: Progress) -> Arrays:
        return collection_statistics(codes, len(dictionary["atoms"]))

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[LocalFeatures]:
        return _TfIdfMatcher(self, dictionary["atoms"], VectorModel(codes, summary))


@dataclass(frozen=True)
class _Scip(VisualWords):
    angles: int = parameter(
        12, "Angles", "Sectors of the log-polar histogram.", Stage.DESCRIBE, limits=(4, 32)
    )
    radii: int = parameter(4, "Radii", "Rings of the log-polar histogram.", Stage.DESCRIBE, limits=(1, 8))

    @property
    def bins(self) -> tuple[int, int]:
        return self.radii, self.angles

    def describe(self, image: Image) -> LocalFeatures:
        return scip(image, self.angles, self.radii)


@dataclass(frozen=True)
class _Sift(VisualWords):
    @property
    def bins(self) -> tuple[int, int]:
        return 16, 8

    def describe(self, image: Image) -> LocalFeatures:
        return sift(image)


def _epsilon(default: float) -> float:
    meaning = "A descriptor gets atoms until its residual's norm is this small (the paper's epsilon)."
    return parameter(default, "Error bound", meaning, Stage.TRAIN, limits=(0.001, 0.9))


@dataclass(frozen=True)
class _Ksvd(VisualWords):
    epsilon: float = _epsilon(0.1)
    exact_svd: bool = parameter(
        False,
        "Exact K-SVD",
        "Use the full SVD and every descriptor in each iteration, which is slower.",
        Stage.TRAIN,
    )

    noun: ClassVar[str] = "atom"

    def learn(
        self, signals: Array, size: int, start: Array | None, rng: np.random.Generator, progress: Progress
    ) -> Array:
        return ksvd(
            signals,
            size,
            epsilon=self.epsilon,
            iterations=self.iterations,
            exact=self.exact_svd,
            start=start,
            seed=rng,
            progress=progress,
        )

    def coder(self, words: Array) -> Coder:
        pursuit = Pursuit(words)
        return lambda descriptors: pursuit.code(descriptors, epsilon=self.epsilon)


@dataclass(frozen=True)
class _Kmeans(VisualWords):
    noun: ClassVar[str] = "centre"

    def learn(
        self, signals: Array, size: int, start: Array | None, rng: np.random.Generator, progress: Progress
    ) -> Array:
        return kmeans(signals, size, iterations=self.iterations, start=start, seed=rng, progress=progress)

    def coder(self, words: Array) -> Coder:
        def code(descriptors: Array) -> SparseCodes:
            ones = np.ones(len(descriptors), np.float32)
            return SparseCodes(nearest_centres(descriptors, words), ones, offsets_of(ones))

        return code


@dataclass(frozen=True)
class ScipKsvd(_Ksvd, _Scip):
    """The paper's method."""


@dataclass(frozen=True)
class ScipKmeans(_Kmeans, _Scip):
    """One word for each shape context."""


@dataclass(frozen=True)
class SiftKsvd(_Ksvd, _Sift):
    """SIFT descriptors are longer than SCIP's, which sum to one, so the error bound is wider."""

    epsilon: float = _epsilon(0.5)


@dataclass(frozen=True)
class SiftKmeans(_Kmeans, _Sift):
    """The classic bag of visual words."""


class _TfIdfMatcher(Matcher[LocalFeatures]):
    def __init__(self, method: VisualWords, words: Array, model: VectorModel) -> None:
        self._method, self._words, self._model = method, words, model
        self._code = method.coder(words)

    def scores(self, query: LocalFeatures, pose: Pose) -> Array:
        return self._model.cosines(
            np.bincount(self._code(query.descriptors).atoms, minlength=len(self._words))
        )

    def vectors(self, items: Array) -> Array:
        return self._model.vectors(items)

    def inspect(self, image: Image) -> list[Exhibit]:
        features, codes = self._coded(image)
        rebuilt = (codes @ self._words).reshape(features.histograms.shape)
        caption = (
            "Each point records the shape around it, turned to its own direction, and is rebuilt from the "
            f"dictionary. Here {len(codes)} interest points use {np.count_nonzero(codes.any(axis=0))} "
            "visual words."
        )
        return [features.exhibit(image, "Interest points", caption, codes=codes, reconstructions=rebuilt)]

    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        (ours, our_codes), (theirs, their_codes) = self._coded(query), self._coded(hit)
        our_vector, their_vector = (
            self._model.vector(np.count_nonzero(codes, axis=0)) for codes in (our_codes, their_codes)
        )
        shares = our_vector * their_vector
        parts = []
        for word in best_first(shares, int(np.count_nonzero(shares))):
            here, there = np.flatnonzero(our_codes[:, word]), np.flatnonzero(their_codes[:, word])
            partners = there[nearest_centres(ours.descriptors[here], theirs.descriptors[there])]
            links = np.hstack([ours.points[here], theirs.points[partners]])
            parts.append(SharedPart(f"Word {word}", float(shares[word]), links))
        caption = (
            f"The two symbols share {len(parts)} visual words; lines join the points that use them. The "
            f"words' shares add up to the cosine of the tf-idf vectors, {shares.sum():.3f}."
        )
        return [Correspondences(title="Shared words", caption=caption, query=query, hit=hit, parts=parts)]

    def atoms(self) -> Atoms:
        polar = isinstance(self._method, _Scip)
        layout = "where the contour lies around a point" if polar else "16 cells (rows) of 8 edge directions"
        return Atoms(
            noun=self._method.noun,
            caption=f"Each visual word is a pattern of {layout}. Rare words (high idf) count for more.",
            pictures=self._words.reshape(-1, *self._method.bins),
            polar=polar,
            usage=self._model.usage,
            idf=self._model.idf,
        )

    def places(self, atom: int, load: Callable[[int], Image], count: int) -> list[AtomUse]:
        strengths = self._model.cosines(np.arange(len(self._words)) == atom)
        found = []
        for item in best_first(strengths, count)[: self._model.usage[atom]].tolist():
            features, codes = self._coded(load(item))
            point = np.abs(codes[:, atom]).argmax()
            (x, y), reach = features.points[point], max(features.reaches[point], 2)
            found.append(AtomUse(item, Box(*map(round, (x - reach, y - reach, 2 * reach, 2 * reach)))))
        return found

    def _coded(self, image: Image) -> tuple[LocalFeatures, Array]:
        features = self._method.describe(image)
        return features, self._code(features.descriptors).dense(len(self._words))
