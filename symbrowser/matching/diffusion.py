"""Spreads a query's scores along the collection's graph of mutual nearest neighbours.

After Iscen et al., "Efficient diffusion on region manifolds": the graph is cut down to the query's
shortlist, so the cost does not grow with the collection, and a query need not be one of the items.
"""

import numpy as np

from symbrowser.core.arrays import Array, best_first
from symbrowser.core.parallel import spans
from symbrowser.core.progress import SILENT, Progress
from symbrowser.matching.neighbours import nearest_first

_SHORTLIST = 1000
_STEPS = 20
_HUB = 0.5
_CROWD = 10
_ONE = 0.03
_FAINTEST = 1e-3
_DIRECT = 0.1
_SEEDS = 5
_REACH = 0.9
_PIN = 2


def neighbour_graph(
    candidates: Array, similarities: Array, count: int, progress: Progress = SILENT
) -> tuple[Array, Array]:
    """Choose `count` neighbours among each item's candidates, and weigh the edges to them.

    A similarity of 0 marks a slot to ignore. An item that is close to many others is close to any one of
    them by less merit, so its crowding is taken off its similarities.
    """
    crowding = np.sort(similarities, axis=1)[:, -_CROWD:].mean(axis=1)
    merits = np.where(similarities > 0, similarities - _HUB * crowding[candidates], -np.inf)
    neighbours, merits = nearest_first(candidates, merits, count)
    own = np.arange(len(neighbours), dtype=neighbours.dtype)[:, None]
    neighbours = np.where(np.isfinite(merits), neighbours, own)
    return neighbours, (
        mutual_weights(neighbours) + _ONE / (1 + np.arange(neighbours.shape[1], dtype=np.float32))
    ) * (neighbours != own)


def diffused_scores(scores: Array, neighbours: Array, weights: Array) -> Array:
    """Re-rank scores from 0 to 1 by the flow from the best of them. The best keeps its score."""
    flow = np.log1p(diffuse(scores, neighbours, weights, seeds=_SEEDS, reach=_REACH) / _FAINTEST) / np.log1p(
        1 / _FAINTEST
    )
    leaders = best_first(scores, _PIN)
    blended = (1 - _DIRECT) * scores[leaders[0]] * flow + _DIRECT * scores
    top = scores[leaders[0]]
    blended[leaders] = 0
    rest = min(blended.max(), top * 0.998)
    blended = np.minimum(blended, rest)
    blended[leaders] = np.maximum(scores[leaders], rest * 1.001)
    return blended


def mutual_weights(neighbours: Array) -> Array:
    """Weigh the edges (items, k) to neighbours listed nearest first; an edge that is not returned gets 0."""
    count = neighbours.shape[1]
    weights = np.zeros(neighbours.shape, np.float32)
    closeness = 1 / np.sqrt(1 + np.arange(count))
    items = np.arange(len(neighbours))[:, None]
    for rank in range(count):
        weights[:, rank] = closeness[rank] * ((neighbours[neighbours[:, rank]] == items) @ closeness)
    return weights


def diffuse(scores: Array, neighbours: Array, weights: Array, *, seeds: int = 5, reach: float = 0.9) -> Array:
    """Return, from 0 to 1, how much flows to each item from the `seeds` best. Blend it with the scores.

    `reach` is the share that flows on at each step.
    """
    shortlist = best_first(scores, _SHORTLIST)
    local = np.full(len(scores), -1)
    local[shortlist] = np.arange(len(shortlist))
    ends = local[neighbours[shortlist]]
    edges = np.where(ends >= 0, weights[shortlist], 0)
    scale = 1 / np.sqrt(np.maximum(edges.sum(axis=1), 1e-6))
    edges = reach * edges * scale[:, None] * scale[ends]
    source = np.zeros(len(shortlist))
    source[:seeds] = 1 / (1 + np.arange(len(source[:seeds])))
    flow = source
    for _ in range(_STEPS):
        flow = source + np.einsum("ij,ij->i", edges, flow[ends])
    spread = np.zeros(len(scores), np.float32)
    spread[shortlist] = flow / flow.max()
    return spread
