"""Compares words' columns: signatures choose a shortlist, and dynamic time warping ranks it."""

from collections.abc import Sequence

import numpy as np

from symbrowser.core.arrays import Array, Codes, Ragged, best_first
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.matching.dtw import Steps, warping_costs
from symbrowser.matching.neighbours import nearest_first, nearest_neighbours
from symbrowser.methods.dense_word_codes import LEVELS, X, signature


def column_costs(columns: Array, query: Array) -> Array:
    """The square lets one wrong letter count for more than many slightly different ones."""
    gaps = columns.astype(np.float32, copy=False) @ (query.T * np.float32(-1 / LEVELS**2))
    gaps += 1
    return np.square(gaps, out=gaps) if X["cp"] == 2 else np.abs(gaps) ** X["cp"]


def similarities(query: Array, words: Ragged, cosines: Array) -> Array:
    """Blend the aligned columns' likeness with the signatures' `cosines`, from 0 to 1."""
    costs = 2 * warping_costs(query, words, column_costs, Steps(X["diag"], X["stretch"])) / (words.lengths + len(query)) / X["diag"]
    return np.maximum((1 - X["gw"]) * (1 - costs ** (1 / X["cp"])) + X["gw"] * cosines, 0.01)


def direct_scores(versions: Sequence[Array], codes: Codes, shortlist: int) -> Array:
    """Score each item by the version of the query that suits it best. The rest follow the shortlist."""
    signatures = np.array([signature(version) for version in versions])
    scores = (1 + codes["signatures"] @ signatures.mean(axis=0)) / 2
    if shortlist:
        items = best_first(scores, shortlist)
        words = codes["columns"].take(items)
        cosines = signatures @ codes["signatures"][items].T
        aligned = np.max([similarities(version, words, row) for version, row in zip(versions, cosines, strict=True)], axis=0)
        scores *= 0.99 * aligned.min()
        scores[items] = aligned
    return scores


def similar_words(codes: Codes, count: int, progress: Progress) -> tuple[Array, Array]:
    """Return each word's `count` nearest by signature, reordered by alignment, and their similarities."""
    columns = codes["columns"]
    candidates, scores = nearest_neighbours(codes["signatures"], count, progress)

    def align(span: slice) -> slice:
        for item in range(span.start, span.stop):
            scores[item] = similarities(columns[item], columns.take(candidates[item]), scores[item])
        return span

    for span in parallel_map(align, spans(len(columns) if candidates.size else 0, 64)):
        progress("Aligning neighbours", span.stop, len(columns))
    return nearest_first(candidates, scores, count)
