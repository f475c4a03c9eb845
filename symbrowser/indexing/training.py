"""Learns a dictionary from a collection."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symbrowser.core.arrays import Image
from symbrowser.core.method import Method
from symbrowser.core.parameters import Stage, settings_of
from symbrowser.core.progress import Progress
from symbrowser.indexing.dictionary import TAUGHT_FROM, Dictionary
from symbrowser.indexing.manifest import Manifest, load_unchanged
from symbrowser.indexing.method_steps import describe_all, train_on, training_sample
from symbrowser.synthesis.degradation import Degradation, degrade

FEWEST_IMAGES = 24
"""A smaller collection is filled up with distorted copies of its images."""


def learn_dictionary(
    manifest: Manifest,
    name: str,
    method: Method[Any],
    seed: int,
    start: Dictionary | None,
    progress: Progress,
    lessons: Sequence[tuple[Image, str]] = (),
) -> tuple[Dictionary, dict[int, Any]]:
    """Return the dictionary, and the features described on the way by row, so that none is done twice."""

    def load(row: int) -> Image:
        return load_unchanged(manifest.item_in(row), manifest.distinct[row])

    def load_distorted(copy: int) -> Image:
        rng = np.random.default_rng([seed, copy])
        change = Degradation(angle=rng.uniform(-4, 4), distortion=rng.uniform(0.2, 0.6))
        return degrade(load(rows[copy % len(rows)]), change, rng)

    rows = training_sample(method, len(manifest.distinct), seed).tolist()
    features = describe_all(method, rows, load, progress)
    sample = list(features)
    if 0 < len(rows) < FEWEST_IMAGES and start is None and method.pads_small_samples:
        progress.note("The collection is small, so the dictionary also learned from distorted copies.")
        sample += describe_all(method, range(FEWEST_IMAGES - len(rows)), load_distorted, progress)
    recorder = _Recorder(progress)
    taught = [(method.describe(image), text) for image, text in lessons]
    known = start.arrays if start else None
    arrays = train_on(method, sample, seed=seed, start=known, lessons=taught, progress=recorder)
    if known and TAUGHT_FROM in known:
        arrays = {**arrays, TAUGHT_FROM: known[TAUGHT_FROM]}
    images = len(rows) + (start.images if start else 0)
    dictionary = Dictionary(name, settings_of(method, Stage.TRAIN), seed, images, arrays, recorder.curves)
    return dictionary, dict(zip(rows, features, strict=True))


class _Recorder(Progress):
    """Passes reports on, and keeps the convergence curves to store with the dictionary."""

    def __init__(self, listener: Progress) -> None:
        self._listener = listener
        self.curves: dict[str, list[float]] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._listener(stage, done, total)

    def measure(self, quantity: str, value: float) -> None:
        self.curves.setdefault(quantity, []).append(float(value))
        self._listener.measure(quantity, value)

    def note(self, text: str) -> None:
        self._listener.note(text)
