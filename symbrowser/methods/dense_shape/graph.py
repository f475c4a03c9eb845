"""Links each symbol to those that align best with it, once for each way of setting the switches."""

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes
from symbrowser.core.method import Pose
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.matching.diffusion import neighbour_graph
from symbrowser.matching.neighbours import nearest_neighbours
from symbrowser.methods.dense_shape.poses import allowed_scores, fit_items, is_second_pose, worth_aligning
from symbrowser.methods.dense_shape.shape_codes import rows_of

_CANDIDATES_A_NEIGHBOUR = 3
_GRAPHS = {"any": Pose(), "unmirrored": Pose(mirror=False), "upright": Pose(rotation=False, mirror=False)}
_BLOCK = 2048
_STAGE = "Linking similar symbols"


def link_shapes(
    codes: Codes, dictionary: Arrays, signatures: Array, count: int, progress: Progress
) -> Arrays:
    """Return graphs of up to `count` neighbours, chosen among the nearest `signatures` (2, items, d)."""
    items, mirrored = _candidates(signatures, count * _CANDIDATES_A_NEIGHBOUR, progress)
    scores, tilts = _aligned(codes, dictionary, items, mirrored, progress)
    graphs = {}
    for name, pose in _GRAPHS.items():
        similarities = np.empty(items.shape, np.float32)
        for span in spans(len(items), _BLOCK):
            allowed = allowed_scores(scores[span], tilts[span], mirrored[span], pose).max(axis=2)
            similarities[span] = np.where(is_second_pose(items[span], allowed), 0, allowed)
            progress(_STAGE, len(items), len(items))
        graph = neighbour_graph(items, similarities, count, progress)
        graphs[f"{name}_neighbours"], graphs[f"{name}_weights"] = graph
    return graphs


def graph_for(summary: Arrays, pose: Pose) -> tuple[Array, Array]:
    """Return the neighbours and weights of a graph whose links need no pose that the query forbids."""
    name = "upright" if not pose.rotation else "any" if pose.mirror else "unmirrored"
    return summary[f"{name}_neighbours"], summary[f"{name}_weights"]


def _candidates(signatures: Array, count: int, progress: Progress) -> tuple[Array, Array]:
    total = signatures.shape[1]
    found, cosines = nearest_neighbours(signatures.reshape(2 * total, -1), 2 * count, progress, asking=total)
    parts = []
    for span in spans(total, _BLOCK):
        parts.append(worth_aligning(found[span], cosines[span], total, count))
        progress(_STAGE, 0, total)
    items, mirrored = map(np.concatenate, zip(*parts, strict=True))
    return items, mirrored.astype(np.int8)


def _aligned(
    codes: Codes, dictionary: Arrays, items: Array, mirrored: Array, progress: Progress
) -> tuple[Array, Array]:
    """Return each candidate's `Fit.scores` and tilt. Two items that list each other are aligned once."""
    scores, tilts = np.zeros((*items.shape, 2), np.float32), np.zeros(items.shape, np.float32)

    def measure(span: slice) -> tuple[slice, Array, Array]:
        own = np.arange(span.start, span.stop)[:, None]
        returned = (items[items[span]] == own[..., None]) & (mirrored[items[span]] == mirrored[span, :, None])
        known = returned.any(axis=2) & (items[span] <= own)
        for item, fresh in enumerate(~known, span.start):
            if fresh.any():
                query = rows_of(codes, slice(item, item + 1))
                fit = fit_items(query, codes, items[item, fresh], mirrored[item, fresh], dictionary)
                scores[item, fresh], tilts[item, fresh] = fit.scores, fit.tilts
        return span, known, returned.argmax(axis=2)

    # Results come in order, so the earlier item of a pair is always done by now.
    for span, known, slots in parallel_map(measure, spans(len(items), 16)):
        for values in (scores, tilts):
            values[span][known] = values[items[span][known], slots[known]]
        progress(_STAGE, span.stop, len(items))
    return scores, tilts
