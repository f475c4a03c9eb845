"""Lloyd's k-means, started and enriched as our K-SVD is, so that the two compare fairly."""

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import SILENT, Progress
from symbrowser.learning.ksvd import dictionary_size


def nearest_centres(signals: Array, centres: Array) -> Array:
    closeness = signals @ centres.T
    closeness -= np.einsum("ij,ij->i", centres, centres) / 2
    return closeness.argmax(axis=1)


def kmeans(
    signals: Array,
    n_centres: int,
    *,
    iterations: int = 10,
    start: Array | None = None,
    seed: int | np.random.Generator = 0,
    progress: Progress = SILENT,
) -> Array:
    """Return (centres, dimensions). Those of `start` come first and never move."""
    from scipy.sparse import csr_array

    kept = signals[:0] if start is None else start
    wanted = dictionary_size(n_centres, len(kept))
    distinct = np.random.default_rng(seed).permutation(np.unique(signals, axis=0))
    centres = np.concatenate([kept, distinct])[:wanted]
    if len(centres) < wanted:
        progress.note(f"The dictionary has {len(centres)} centres, not {wanted}: few of the signals differ.")
    chunks = [signals[span] for span in spans(len(signals), 2048)]
    for iteration in range(iterations):
        parts = []
        for part in parallel_map(lambda chunk: nearest_centres(chunk, centres), chunks):
            parts.append(part)
            progress(
                "Learning the dictionary", iteration * len(chunks) + len(parts), iterations * len(chunks)
            )
        owners = np.concatenate(parts)
        errors = ((signals - centres[owners]) ** 2).sum(axis=1)
        progress.measure("Residual", float(np.sqrt(errors.mean())))
        members = np.ones(len(signals), signals.dtype), (owners, np.arange(len(signals)))
        sizes = np.bincount(owners, minlength=len(centres))
        means = (
            csr_array(members, shape=(len(centres), len(signals))) @ signals / np.maximum(sizes, 1)[:, None]
        )
        empty = len(kept) + np.flatnonzero(sizes[len(kept) :] == 0)
        means[empty] = signals[np.argsort(-errors, kind="stable")[: len(empty)]]
        centres[len(kept) :] = means[len(kept) :]
    return centres
