"""Lays a collection out in two dimensions, with similar items close together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from symbrowser.core.arrays import Array, unit_rows
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.progress import SILENT, Progress
from symbrowser.search.cutouts import CutoutSearcher

MOST_ITEMS = 1500
_CELLS_AN_ITEM = 2.2
_ASPECT = 2.0


@dataclass(frozen=True)
class Layout:
    positions: Array
    """The items shown, as positions in the searcher's `items`."""
    cells: Array
    """(items, 2) the column and row of each; no two share a cell."""

    def representatives(self, block: int, preferred: Sequence[int]) -> dict[int, tuple[int, int]]:
        """Choose one item for each square of `block` cells a side, and give that square's corner."""
        corners = map(tuple, (self.cells // block * block).tolist())
        corner_of = dict(zip(self.positions.tolist(), corners, strict=True))
        chosen: dict[tuple[int, int], int] = {}
        for position in (*filter(corner_of.__contains__, preferred), *corner_of):
            chosen.setdefault(corner_of[position], position)
        return {position: corner for corner, position in chosen.items()}


def lay_out(
    index: CutoutSearcher, include: Sequence[int] = (), cell_aspect: float = 1.0, progress: Progress = SILENT
) -> Layout:
    """Map all items by t-SNE or, past MOST_ITEMS, those in `include` and a sample of the rest."""
    progress("Laying out the map", 0, 0)
    by_chance = np.argsort(index.manifest.digests, kind="stable")
    wanted = np.isin(by_chance, include)
    positions = np.concatenate([by_chance[wanted], by_chance[~wanted]])[:MOST_ITEMS]
    vectors = unit_rows(np.asarray(index.matcher.vectors(index.manifest.rows[positions]), np.float32))
    return Layout(positions, _snapped(_embedded(vectors), _ASPECT / cell_aspect))


def _embedded(vectors: Array) -> Array:
    from sklearn.manifold import TSNE

    if len(vectors) < 4:
        return np.column_stack([np.arange(len(vectors)), np.zeros(len(vectors))])
    embedding = TSNE(
        perplexity=min(15.0, (len(vectors) - 1) / 3), max_iter=400, angle=0.8, init="random", random_state=0
    )
    with threadpool_limits(1, "openmp"), one_native_thread():  # leave a core for queries
        return embedding.fit_transform(vectors)


def _snapped(points: Array, aspect: float) -> Array:
    """Give each point the nearest free cell, so that thumbnails never overlap yet clusters stay apart."""
    rows = int(np.ceil(np.sqrt(len(points) * _CELLS_AN_ITEM / aspect)))
    columns = int(np.ceil(len(points) * _CELLS_AN_ITEM / rows))
    spread = np.maximum(np.ptp(points, axis=0), 1e-9)
    targets = (points - points.min(axis=0)) / spread * (columns - 1, rows - 1)
    free = np.indices((columns, rows)).reshape(2, -1).T.astype(float)
    cells = np.empty((len(points), 2), int)
    for number, target in enumerate(targets):
        nearest = np.argmin(np.sum((free - target) ** 2, axis=1))
        cells[number] = free[nearest]
        free[nearest] = np.inf
    return cells
