"""Spreads a query's scores along the collection's graph of mutual nearest neighbours.

After Iscen et al., "Efficient diffusion on region manifolds": the graph is cut down to the query's
shortlist, so the cost does not grow with the collection, and a query need not be one of the items.
"""

import numpy as np

from symbrowser.core.arrays import Array, best_first

_SHORTLIST = 1000
_STEPS = 20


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
