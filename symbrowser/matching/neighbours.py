"""Every item's nearest neighbours, in time and memory that grow in step with the collection."""

import numpy as np

from symbrowser.core.arrays import Array, offsets_of, unit_rows
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import SILENT, Progress

_CELL_SIZE = 256
_PROBES = 12
_CENTRE_ROUNDS = 4
_SAMPLE_PER_CENTRE = 32
_BLOCK = 1024
_STAGE = "Finding neighbours"


def nearest_neighbours(
    vectors: Array, count: int, progress: Progress = SILENT, *, asking: int | None = None
) -> tuple[Array, Array]:
    """Return each unit vector's nearest others and their cosines, nearest first.

    Both are (items, min(count, items - 1)). The vectors are cut into cells of about 256, and each is
    compared with the 12 cells nearest to it, which is exact up to 3,072 items. With `asking`, only
    that many vectors, the first, get a row.
    """
    total = len(vectors)
    count = min(count, total - 1)
    # Should the probed cells hold too few items, the next ones in the collection stand in.
    found = (
        np.arange(total, dtype=np.int32)[:asking, None] + np.arange(1, count + 1, dtype=np.int32)
    ) % total
    cosines = np.full(found.shape, -1, np.float32)
    if count == 0:
        return found, cosines
    probes = _nearest_cells(vectors, progress)
    members, visitors = _by_cell(probes[:, :1]), _by_cell(probes[:asking])
    tasks = [
        (cell[part], guests[span])
        for cell, guests in zip(members, visitors, strict=False)
        for part in spans(len(cell), _BLOCK)
        for span in spans(len(guests), _BLOCK)
    ]

    def search(task: tuple[Array, Array]) -> tuple[Array, Array, Array]:
        cell, guests = task
        block = _floats(vectors[guests]) @ _floats(vectors[cell]).T
        block[guests[:, None] == cell] = -np.inf
        return guests, *_best(np.broadcast_to(cell, block.shape), block, count)

    for done, (guests, near, values) in enumerate(parallel_map(search, tasks), 1):
        merged = np.hstack([found[guests], near]), np.hstack([cosines[guests], values])
        found[guests], cosines[guests] = _best(*merged, count)
        progress(_STAGE, done, len(tasks))
    for span in spans(len(found), _BLOCK):
        found[span], cosines[span] = nearest_first(found[span], cosines[span], count)
        progress(_STAGE, len(tasks), len(tasks))
    return found, cosines


def nearest_first(neighbours: Array, similarities: Array, count: int) -> tuple[Array, Array]:
    """Sort each row by falling similarity, and keep `count` columns."""
    order = np.argsort(-similarities, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(neighbours, order, 1), np.take_along_axis(similarities, order, 1)


def _nearest_cells(vectors: Array, progress: Progress) -> Array:
    """Return the cells (items, probes) to search for each item, its own first, by spherical k-means."""
    if len(vectors) <= _CELL_SIZE * _PROBES:
        return np.zeros((len(vectors), 1), np.int32)

    def nearest(rows: Array, count: int) -> Array:
        def rank(span: slice) -> Array:
            block = _floats(rows[span]) @ centres.T
            cells = np.broadcast_to(np.arange(len(centres)), block.shape)
            return nearest_first(*_best(cells, block, count), count)[0]

        parts = []
        for part in parallel_map(rank, spans(len(rows), _BLOCK)):
            parts.append(part)
            progress(_STAGE, 0, 1)
        return np.concatenate(parts)

    sample = _floats(vectors[:: _CELL_SIZE // _SAMPLE_PER_CENTRE])
    centres = sample[::_SAMPLE_PER_CENTRE].copy()
    for _ in range(_CENTRE_ROUNDS):
        np.add.at(centres, nearest(sample, 1)[:, 0], sample)
        centres = unit_rows(centres)
    return nearest(vectors, _PROBES)


def _by_cell(cells: Array) -> list[Array]:
    """Return, for each cell, the rows that name it."""
    rows = np.argsort(cells, axis=None, kind="stable") // cells.shape[1]
    return np.split(rows, offsets_of(np.bincount(cells.ravel()))[1:-1])


def _best(names: Array, values: Array, count: int) -> tuple[Array, Array]:
    """Keep each row's `count` highest values and their names, in no order."""
    if count >= values.shape[1]:
        return names, values
    keep = np.argpartition(values, -count, axis=1)[:, -count:]
    return np.take_along_axis(names, keep, 1), np.take_along_axis(values, keep, 1)


def _floats(rows: Array) -> Array:
    return np.asarray(rows, np.float32)
