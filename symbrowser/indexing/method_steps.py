"""A method's steps, run in parallel and in memory. Indexing and the studies both build on these."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, join_codes
from symbrowser.core.method import F, Matcher, Method
from symbrowser.core.parallel import one_native_thread, parallel_map, spans
from symbrowser.core.progress import SILENT, Progress

T = TypeVar("T")

CHUNK = 8
"""Items a task: few enough that Cancel answers at once, enough to hide the cost of a task."""


def describe_all(
    method: Method[F], sources: Sequence[T], load: Callable[[T], Image], progress: Progress = SILENT
) -> list[F]:
    def describe(span: slice) -> list[F]:
        return [method.describe(load(source)) for source in sources[span]]

    features: list[F] = []
    for described in parallel_map(describe, spans(len(sources), CHUNK)):
        features += described
        progress("Describing images", len(features), len(sources))
    return features


def training_sample(method: Method[F], count: int, seed: int) -> Array:
    """Choose which of `count` images a dictionary learns from."""
    return np.sort(np.random.default_rng(seed).permutation(count)[: method.training_images])


def train_on(
    method: Method[F],
    features: Sequence[F],
    *,
    seed: int,
    start: Arrays | None = None,
    lessons: Sequence[tuple[F, str]] = (),
    progress: Progress = SILENT,
) -> Arrays:
    """Learn a dictionary's arrays from as many of the features as the method wants."""
    sample = [features[position] for position in training_sample(method, len(features), seed)]
    rng = np.random.default_rng(seed)
    with one_native_thread():
        if lessons:
            return method.teach(sample, lessons, start=start, rng=rng, progress=progress)
        return method.train(sample, start=start, rng=rng, progress=progress)


def encode_all(
    method: Method[F], features: Sequence[F], dictionary: Arrays, progress: Progress = SILENT
) -> Codes:
    chunks = spans(len(features), CHUNK)
    parts = []
    for codes in parallel_map(lambda span: method.encode(features[span], dictionary), chunks):
        parts.append(codes)
        progress("Coding images", chunks[len(parts) - 1].stop, len(features))
    return join_codes(parts)


def fit_matcher(
    method: Method[F], features: Sequence[F], dictionary: Arrays, progress: Progress = SILENT
) -> Matcher[F]:
    """Return a matcher whose items are the features, in their order."""
    codes = encode_all(method, features, dictionary, progress)
    with one_native_thread():
        return method.matcher(codes, dictionary, method.summarise(codes, dictionary, progress=progress))
