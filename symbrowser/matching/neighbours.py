"""Every item's nearest neighbours, in time and memory that grow in step with the collection."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import SILENT, Progress

_CELL_SIZE = 256
_PROBES = 12
_CENTRE_ROUNDS = 4
_SAMPLE_PER_CENTRE = 40
_BLOCK = 512
_STAGE = "Finding neighbours"

_Search = Callable[[Array, int], tuple[Array, Array]]
"""Gives some vectors' nearest items and their cosines; -1 where it has found too few."""


def nearest_neighbours(
    vectors: Array, count: int, progress: Progress = SILENT, *, asking: int | None = None
) -> tuple[Array, Array]:
    """Return each unit vector's nearest others and their cosines, nearest first.

    Both are (items, min(count, items - 1)). Up to 3,072 items the search is exact; beyond, Faiss cuts them
    into cells of about 256 and searches the nearest 12. With `asking`, only that many vectors, the first,
    get a row.
    """
    total = len(vectors)
    count = min(count, total - 1)
    search = _exact(vectors) if total <= _CELL_SIZE * _PROBES else _by_cells(vectors, progress)

    def others(span: slice) -> tuple[Array, Array]:
        own = np.arange(span.start, span.stop)[:, None]
        found, cosines = search(_floats(vectors[span]), count + 1)
        # Should the probed cells hold too few items, the next ones in the collection stand in.
        missing = found < 0
        found, cosines = (
            np.where(missing, (own + np.arange(count + 1)) % total, found),
            np.where(missing, -1, cosines),
        )
        return nearest_first(found.astype(np.int32), np.where(found == own, -np.inf, cosines), count)

    blocks, parts = spans(asking or total, _BLOCK), []
    for part in parallel_map(others, blocks):
        parts.append(part)
        progress(_STAGE, len(parts), len(blocks))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def nearest_first(neighbours: Array, similarities: Array, count: int) -> tuple[Array, Array]:
    """Sort each row by falling similarity, and keep `count` columns."""
    order = np.argsort(-similarities, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(neighbours, order, 1), np.take_along_axis(similarities, order, 1)


def _exact(vectors: Array) -> _Search:
    everything = _floats(vectors)

    def search(rows: Array, count: int) -> tuple[Array, Array]:
        cosines = rows @ everything.T
        found = np.argpartition(cosines, -count, axis=1)[:, -count:]
        return found, np.take_along_axis(cosines, found, 1)

    return search


def _by_cells(vectors: Array, progress: Progress) -> _Search:
    import faiss

    faiss.omp_set_num_threads(1)  # it holds for the calling thread only; the parallel map uses the cores
    cells: Any = faiss.index_factory(
        vectors.shape[1], f"IVF{len(vectors) // _CELL_SIZE},Flat", faiss.METRIC_INNER_PRODUCT
    )
    cells.nprobe, cells.cp.niter = _PROBES, _CENTRE_ROUNDS
    cells.train(_floats(vectors[:: _CELL_SIZE // _SAMPLE_PER_CENTRE]))
    for span in spans(len(vectors), 8 * _BLOCK):
        progress("Sorting items into cells", span.start, len(vectors))
        cells.add(_floats(vectors[span]))

    def search(rows: Array, count: int) -> tuple[Array, Array]:
        faiss.omp_set_num_threads(1)
        cosines, found = cells.search(rows, count)
        return found, cosines

    return search


def _floats(rows: Array) -> Array:
    return np.ascontiguousarray(rows, np.float32)
