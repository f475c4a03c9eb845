"""Codes the images that the cache lacks, saving as it goes, so that an interrupted run resumes."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.core.arrays import Arrays, Codes, join_codes
from symbrowser.core.item import Item
from symbrowser.core.method import Method
from symbrowser.core.parallel import one_native_thread, parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.indexing.cache.segments import merge_segments, read_segments, write_segment
from symbrowser.indexing.manifest import Manifest, load_unchanged
from symbrowser.indexing.method_steps import CHUNK

# Saving less often as a run goes on keeps the segments few, while a kill loses at most this share.
_SHARE_AT_RISK = 0.08
_SHORTEST_SAVE_SECONDS = 3


@dataclass(frozen=True)
class _Task:
    item: Item
    digest: int
    features: Any
    """None unless training has described the image already."""


def cached_codes(
    folder: Path,
    manifest: Manifest,
    method: Method[Any],
    dictionary: Arrays,
    described: dict[int, Any],
    progress: Progress,
    executor: Executor | None,
) -> Codes:
    """Return the codes of the manifest's rows, memory-mapped. Takes what it uses out of `described`."""
    segments = read_segments(folder)
    stored = np.concatenate([np.empty(0, np.int64), *(segment.digests for segment in segments)])
    missing = np.flatnonzero(~np.isin(manifest.distinct, stored))
    tasks = (
        [
            _Task(manifest.item_in(row), manifest.distinct[row], described.pop(row, None))
            for row in missing[span]
        ]
        for span in spans(len(missing), CHUNK)
    )
    unsaved: list[Codes] = []
    saved = done = 0
    started = saved_at = time.monotonic()

    def save() -> None:
        nonlocal saved, saved_at
        if unsaved:
            segments.append(
                write_segment(folder, manifest.distinct[missing[saved:done]], join_codes(unsaved))
            )
        unsaved.clear()
        saved, saved_at = done, time.monotonic()

    try:
        for codes in parallel_map(partial(_encode, method, dictionary), tasks, executor):
            unsaved.append(codes)
            done = min(done + CHUNK, len(missing))
            if time.monotonic() - saved_at > max(
                _SHORTEST_SAVE_SECONDS, _SHARE_AT_RISK * (saved_at - started)
            ):
                save()
            progress("Coding images", done, len(missing))
    finally:
        save()
    return merge_segments(segments, manifest.distinct, progress)


def _encode(method: Method[Any], dictionary: Arrays, tasks: Sequence[_Task]) -> Codes:
    with one_native_thread():  # a cluster's worker is outside our parallel map
        features = [
            method.describe(load_unchanged(task.item, task.digest))
            if task.features is None
            else task.features
            for task in tasks
        ]
        return method.encode(features, dictionary)
