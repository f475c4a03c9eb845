"""The default method for symbols: dense shape contexts, sparse codes, alignment and diffusion.

A bag of sparse codes picks a shortlist, aligning the points ranks it, and the collection's graph of
neighbours brings in what resembles the best hits. `resources/help/dense-shape.md` says what each adds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, best_first, unit_rows
from symbrowser.core.exhibits import Atoms, AtomUse, Exhibit
from symbrowser.core.method import Matcher, Method, Pose
from symbrowser.core.parameters import Stage, parameter
from symbrowser.core.progress import Progress
from symbrowser.features.outline import Outline, trace_outline
from symbrowser.matching.diffusion import diffused_scores
from symbrowser.methods.dense_shape import shape_exhibits as exhibits
from symbrowser.methods.dense_shape.graph import graph_for, link_shapes
from symbrowser.methods.dense_shape.poses import allowed_scores, fit_items, worth_aligning
from symbrowser.methods.dense_shape.shape_codes import (
    ShapeCoder,
    learn_shapes,
    learn_signatures,
    signatures_of,
)


@dataclass(frozen=True)
class DenseShape(Method[Outline]):
    despeckle: bool = parameter(
        True, "Despeckle", "Clean the images that are covered in specks.", Stage.DESCRIBE
    )
    unstretch: float = parameter(
        0.5,
        "Unstretch",
        "How much of a symbol's elongation is ignored: at 1, a rectangle is almost a square.",
        Stage.DESCRIBE,
        limits=(0, 1),
    )
    focus: bool = parameter(
        True,
        "Focus",
        "Count a symbol's middle for more than its rim, its leads and cracks in it.",
        Stage.DESCRIBE,
    )
    atoms: int = parameter(
        512,
        "Dictionary size",
        "The number of atoms, with their mirror images.",
        Stage.TRAIN,
        limits=(16, 1024),
    )
    neighbours: int = parameter(
        16,
        "Neighbours",
        "How many similar items each one may pass its score on to; 0 turns diffusion off.",
        Stage.INDEX,
        limits=(0, 50),
    )
    shortlist: int = parameter(
        150,
        "Shortlist",
        "How many candidates are aligned with each query; 0 ranks by the sparse codes alone.",
        Stage.SEARCH,
        limits=(0, 5000),
    )

    switches: ClassVar[frozenset[str]] = frozenset({"rotation", "mirror"})
    training_images: ClassVar[int] = 200

    def describe(self, image: Image) -> Outline:
        return trace_outline(image, unstretch=self.unstretch, focus=self.focus, despeckle=self.despeckle)

    def train(
        self, sample: Sequence[Outline], *, start: Arrays | None, rng: np.random.Generator, progress: Progress
    ) -> Arrays:
        return learn_shapes(sample, self.atoms, start, rng, progress)

    def encode(self, features: Sequence[Outline], dictionary: Arrays) -> Codes:
        return ShapeCoder(dictionary).encode(features)

    def summarise(self, codes: Codes, dictionary: Arrays, *, progress: Progress) -> Arrays:
        summary = learn_signatures(codes, progress)
        if not self.neighbours:
            return summary
        return {**summary, **link_shapes(codes, dictionary, summary["signatures"], self.neighbours, progress)}

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[Outline]:
        return _ShapeMatcher(self, codes, dictionary, summary)


@dataclass(frozen=True, eq=False)
class _ShapeMatcher(Matcher[Outline]):
    method: DenseShape
    codes: Codes
    dictionary: Arrays
    summary: Arrays

    def scores(self, query: Outline, pose: Pose) -> Array:
        scores = self._direct_scores(self._coder.encode([query]), pose)
        return diffused_scores(scores, *graph_for(self.summary, pose)) if self.method.neighbours else scores

    def vectors(self, items: Array) -> Array:
        # Adding the mirror image's signature puts left- and right-handed twins together.
        return unit_rows(self.summary["signatures"][:, items].sum(axis=0))

    def inspect(self, image: Image) -> list[Exhibit]:
        return [exhibits.edge_points(image, self.method.describe(image), self._coder)]

    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        outlines = self.method.describe(query), self.method.describe(hit)
        return exhibits.comparison((query, hit), outlines, self._coder, pose)

    def atoms(self) -> Atoms:
        return exhibits.atom_pictures(self._coder, self.summary["usage"])

    def places(self, atom: int, load: Callable[[int], Image], count: int) -> list[AtomUse]:
        strengths = self.codes["bags"][:, atom].max(axis=1).astype(int)
        users = best_first(strengths, count)[: np.count_nonzero(strengths)].tolist()
        return [
            AtomUse(item, exhibits.strongest_place(self.method.describe(load(item)), self._coder, atom))
            for item in users
        ]

    @cached_property
    def _coder(self) -> ShapeCoder:
        return ShapeCoder(self.dictionary)

    def _direct_scores(self, query: Codes, pose: Pose) -> Array:
        """Align the shortlist with the query; the other items follow it in their signatures' order."""
        signatures = self.summary["signatures"][: 2 if pose.mirror else 1]
        cosines = signatures @ signatures_of(query, self.summary, upright=not pose.rotation)[0, 0]
        scores = (1 + cosines.max(axis=0)) / 2
        if not self.method.shortlist:
            return scores
        nearest = best_first(cosines.ravel(), 2 * self.method.shortlist)[None]
        (items,), (mirrored,) = worth_aligning(
            nearest, cosines.take(nearest), len(scores), self.method.shortlist
        )
        fit = fit_items(query, self.codes, items, mirrored, self.dictionary)
        aligned = allowed_scores(fit.scores, fit.tilts, mirrored, pose).max(axis=1)
        scores *= 0.99 * aligned.min()
        np.maximum.at(scores, items, aligned)
        return scores
