"""Links each symbol to those that align best with it, once for each way of setting the switches."""

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes
from symbrowser.core.method import Pose
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.matching.diffusion import neighbour_graph
from symbrowser.matching.neighbours import nearest_neighbours
from symbrowser.methods.dense_shape_poses import best_allowed, pose_scores, shapes_in

_CANDIDATES_A_NEIGHBOUR = 2.4
_GRAPHS = {"any": Pose(), "unmirrored": Pose(mirror=False), "upright": Pose(rotation=False, mirror=False)}
_STAGE = "Linking similar symbols"


def link_shapes(
    codes: Codes, dictionary: Arrays, signatures: Array, count: int, progress: Progress
) -> Arrays:
    """Return the graphs of up to `count` neighbours, chosen among the nearest `signatures` (2, items, d)."""
    if not count:
        return {}
    total = signatures.shape[1]
    # Candidate `total + i` is the mirror image of item i.
    both_hands = signatures.reshape(2 * total, -1)
    candidates = nearest_neighbours(both_hands, round(count * _CANDIDATES_A_NEIGHBOUR), progress)[0][:total]
    mirrors, items = np.divmod(candidates, total)
    scores = _candidate_scores(codes, dictionary, items, mirrors, progress)
    graphs = {}
    for name, pose in _GRAPHS.items():
        similarities = np.empty(items.shape, np.float32)
        for span in spans(total, 1024):
            similarities[span] = _once_each(items[span], best_allowed(scores[span], mirrors[span], pose))
            progress(_STAGE, total, total)
        similarities[items == np.arange(total)[:, None]] = 0
        graphs[f"{name}_neighbours"], graphs[f"{name}_weights"] = neighbour_graph(
            items, similarities, count, progress
        )
    return graphs


def graph_for(summary: Arrays, pose: Pose) -> tuple[Array, Array]:
    """Return the neighbours and weights of a graph whose links need no pose that the query forbids."""
    name = "upright" if not pose.rotation else "any" if pose.mirror else "unmirrored"
    return summary[f"{name}_neighbours"], summary[f"{name}_weights"]


def _candidate_scores(
    codes: Codes, dictionary: Arrays, items: Array, mirrors: Array, progress: Progress
) -> Array:
    """Return `pose_scores` as (items, candidates, 2). Two items that list each other are aligned once."""
    scores = np.zeros((*items.shape, 2), np.float32)

    def measure(span: slice) -> tuple[slice, Array, Array]:
        own = np.arange(span.start, span.stop)[:, None]
        returned = (items[items[span]] == own[..., None]) & (mirrors[items[span]] == mirrors[span, :, None])
        known = returned.any(axis=2) & (items[span] <= own)
        for item, fresh in enumerate(~known, span.start):
            if fresh.any():
                hits = shapes_in(codes, items[item, fresh], mirrors[item, fresh], dictionary)
                scores[item, fresh] = pose_scores(shapes_in(codes, [item], [0], dictionary), hits)
        return span, known, returned.argmax(axis=2)

    for span, known, slots in parallel_map(measure, spans(len(items), 16)):
        scores[span][known] = scores[items[span][known], slots[known]]
        progress(_STAGE, span.stop, len(items))
    return scores


def _once_each(items: Array, similarities: Array) -> Array:
    """Where a row lists an item both as it is and mirrored, zero the worse of the two."""
    places = np.argsort(np.argsort(similarities, axis=1, kind="stable"), axis=1)
    beaten = (items[:, :, None] == items[:, None]) & (places[:, :, None] < places[:, None])
    return np.where(beaten.any(axis=2), 0, similarities)
