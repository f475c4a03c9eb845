"""Compares words' columns: signatures choose a shortlist, and dynamic time warping ranks it."""

from collections.abc import Sequence

import numpy as np

from symbrowser.core.arrays import Array, Codes, Ragged, best_first, unit_rows
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.matching.dtw import mean_warping_costs
from symbrowser.matching.neighbours import nearest_first, nearest_neighbours
from symbrowser.methods.dense_word.word_codes import LEVELS, signature

_SIGNATURE_SHARE = 0.1
_LOWEST = 0.01
_AGREEING_SHARE = 0.2


def column_costs(columns: Array, query: Array) -> Array:
    """One less the cosine, cubed, so that one wrong letter outweighs many slightly different ones."""
    gaps = columns.astype(np.float32) @ (query.T * np.float32(-1 / LEVELS**2))
    gaps += 1
    gaps *= gaps * gaps
    return np.abs(gaps, out=gaps)  # rounding to bytes can take a cosine just past one


def direct_scores(versions: Sequence[Array], codes: Codes, shortlist: int) -> Array:
    """Score the items from 0 to 1 against several versions of a query; the rest follow the shortlist.

    An item takes the mean of the best fifth of the versions, which of a few versions is the best one.
    """
    signatures = np.array([signature(version) for version in versions])
    scores = (1 + codes["signatures"] @ unit_rows(signatures.mean(axis=0))) / 2
    if shortlist:
        items = best_first(scores, shortlist)
        words = codes["columns"].take(items)
        cosines = signatures @ codes["signatures"][items].T
        each = [
            aligned_similarities(version, words, row) for version, row in zip(versions, cosines, strict=True)
        ]
        aligned = np.sort(each, axis=0)[-max(1, round(_AGREEING_SHARE * len(versions))) :].mean(axis=0)
        scores *= 0.99 * aligned.min()
        scores[items] = aligned
    return scores


def similar_words(codes: Codes, count: int, progress: Progress) -> tuple[Array, Array]:
    """Return, for each word, the `count` nearest by signature and their similarities, the best first."""
    columns = codes["columns"]
    candidates, scores = nearest_neighbours(codes["signatures"], count, progress)

    def align(span: slice) -> int:
        for item in range(span.start, span.stop):
            scores[item] = aligned_similarities(columns[item], columns.take(candidates[item]), scores[item])
        return span.stop

    for done in parallel_map(align, spans(len(columns) if candidates.size else 0, 32)):
        progress("Aligning neighbours", done, len(columns))
    return nearest_first(candidates, scores, candidates.shape[1])


def aligned_similarities(query: Array, words: Ragged, cosines: Array) -> Array:
    """Blend the likeness of the aligned columns with the signatures' `cosines`."""
    likeness = 1 - np.cbrt(mean_warping_costs(query, words, column_costs))
    return np.clip((1 - _SIGNATURE_SHARE) * likeness + _SIGNATURE_SHARE * cosines, _LOWEST, 1)
