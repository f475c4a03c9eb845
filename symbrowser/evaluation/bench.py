"""The paper's protocol: random splits, in which 15% of the items query the other 85%."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Array, Arrays, Image
from symbrowser.core.combined_progress import CombinedProgress
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.method import Kind, Matcher, Method, Pose
from symbrowser.core.parameters import Stage, settings_of
from symbrowser.core.progress import Progress
from symbrowser.evaluation.comparison import measures_of
from symbrowser.evaluation.retrieval import Probe, Trial
from symbrowser.indexing.manifest import load_unchanged, read_manifest
from symbrowser.indexing.method_steps import describe_all, fit_matcher, train_on
from symbrowser.synthesis.degradation import Degradation, degrade

TEST_SHARE = 0.15

Result = dict[str, Any]
"""The measures of one method on one split, with its mean curve as 'precision'."""


@dataclass(frozen=True)
class Protocol:
    kind: Kind = "symbols"
    methods: tuple[str, ...] = ()
    """None given means the study's own choice."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """Each goes to every method that has such a parameter."""
    vectors: tuple[Path, ...] = ()
    repeats: int = 10
    max_items: int = 2000
    """Descriptors stay in memory, so a larger collection is sampled."""
    full: bool = False
    """Whether `parameters` makes the paper's whole sweep."""
    seed: int = 0


@dataclass(frozen=True)
class Split:
    """Numbers are positions in `Bench.items`."""

    seed: int
    training: Array
    trial: Trial


@dataclass(frozen=True)
class _Described:
    features: dict[int, Any]
    milliseconds: float


class Bench:
    """Holds a collection's splits, and describes each image once for all methods that would do it alike."""

    def __init__(self, collection: Collection, protocol: Protocol, progress: Progress) -> None:
        self.protocol = protocol
        self.manifest = manifest = read_manifest(collection, progress)
        # Rows are distinct images in digest order, so no copy of a query is in training, and names are moot.
        rows = np.sort(
            np.random.default_rng(protocol.seed).permutation(len(manifest.distinct))[: protocol.max_items]
        )
        self.items = [manifest.item_in(row) for row in rows]
        self.positions, self._digests = manifest.firsts[rows], manifest.distinct[rows]
        self.progress = CombinedProgress(progress, "Running the study", 0)
        self._described: dict[object, _Described] = {}
        self.splits = [self._split(repeat) for repeat in range(protocol.repeats)]
        if manifest.skipped:
            self.progress.note(f"Files that could not be used: {len(manifest.skipped):,}.")
        if copies := len(manifest.items) - len(manifest.distinct):
            self.progress.note(f"Exact copies of other images, set aside: {copies:,}.")
        if len(rows) < len(manifest.distinct):
            self.progress.note(f"The items are a seeded sample: {len(rows):,} of {len(manifest.distinct):,}.")
        if left_out := sum(split.trial.left_out for split in self.splits):
            self.progress.note(
                f"Queries left out over all splits, for want of a label or a match: {left_out:,}."
            )

    def dictionary(self, method: Method[Any], split: Split, learn_from: Array | None = None) -> Arrays:
        features = self._features(method, split.training if learn_from is None else learn_from)
        return train_on(method, features, seed=split.seed, progress=self.progress)

    def matcher(self, method: Method[Any], split: Split, dictionary: Arrays | None = None) -> Matcher[Any]:
        dictionary = self.dictionary(method, split) if dictionary is None else dictionary
        return fit_matcher(method, self._features(method, split.training), dictionary, self.progress)

    def judge(
        self, method: Method[Any], matcher: Matcher[Any], trial: Trial, change: Degradation | None = None
    ) -> Result:
        """A query's time includes reading and describing its image."""
        described = self._describe(method, change)
        result = self.judge_scores(
            trial, lambda probe: matcher.scores(described.features[probe.position], Pose())
        )
        return result | {"milliseconds": result["milliseconds"] + described.milliseconds}

    def judge_scores(self, trial: Trial, score: Callable[[Probe], Array]) -> Result:
        evaluation = trial.judge("", score, progress=self.progress)
        self.progress.advance()
        return {**measures_of(evaluation), "precision": evaluation.precision}

    def forget(self) -> None:
        """Free the descriptors that a study has finished with."""
        self._described.clear()

    def _features(self, method: Method[Any], numbers: Sequence[int] | Array) -> list[Any]:
        features = self._describe(method, None).features
        return [features[number] for number in numbers]

    def _describe(self, method: Method[Any], change: Degradation | None) -> _Described:
        def load(number: int) -> Image:
            image = load_unchanged(self.items[number], self._digests[number])
            return (
                degrade(image, change, np.random.default_rng([self.protocol.seed, number]))
                if change
                else image
            )

        key = type(method).describe, tuple(settings_of(method, Stage.DESCRIBE).items()), change
        if key not in self._described:
            queries = {probe.position for split in self.splits for probe in split.trial.probes}
            numbers = sorted(queries) if change else range(len(self.items))
            started = time.process_time()
            features = dict(zip(numbers, describe_all(method, numbers, load, self.progress), strict=True))
            self._described[key] = _Described(features, 1000 * (time.process_time() - started) / len(numbers))
        return self._described[key]

    def _split(self, repeat: int) -> Split:
        rng = np.random.default_rng([self.protocol.seed, repeat])
        test, training = map(
            np.sort, np.split(rng.permutation(len(self.items)), [round(TEST_SHARE * len(self.items))])
        )
        gallery = [self.items[number] for number in training]
        classes = {item.label for item in gallery}
        queries = ((self.items[number], number) for number in test.tolist())
        probes = [
            Probe(item.name, item.label, item, number, False)
            for item, number in queries
            if item.label is not None and item.label in classes
        ]
        if not probes:
            raise SymbrowserError(
                "A split has no query with a match to find. Label several images of each class."
            )
        trial = Trial(gallery, self._digests[training], probes, len(test) - len(probes))
        return Split(int(rng.integers(2**31)), training, trial)
