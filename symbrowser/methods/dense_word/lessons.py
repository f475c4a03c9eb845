"""Learns, without labels, what strokes look like and how two writings of one word differ."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, best_first, unit_rows
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import HEIGHT, ink_around, ink_image
from symbrowser.features.word_patches import word_patches
from symbrowser.learning.invariance import invariant_axes
from symbrowser.learning.kmeans import kmeans
from symbrowser.learning.pca import principal_axes
from symbrowser.matching.dtw import warping_path
from symbrowser.methods.dense_word.ranking import column_costs, similar_words
from symbrowser.methods.dense_word.word_codes import WordCoder, codes_of

PATCH_PICTURE = 24
"""The side of the square that shows a patch."""

_PATCHES = 16_000
_PATCH_DIMENSIONS = 40
_PATCHES_A_PICTURE = 12
_DIMENSIONS = 40
_SHRINKAGE = 0.15
_COPY_WEIGHT = 0.5
_CANDIDATES = 16
_MUTUAL = 3
_PAIRS_A_WORD = 0.4
_CLEARANCE = 0.15
_BATCH = 24

# Budgets are in pixels of width, so that whole lines take no more time or memory than words.
_WIDTH_FOR_ATOMS = 25_000
_WIDTH_FOR_COPIES = 25_000
_WIDTH_FOR_SPREAD = 70_000
_WIDTH_FOR_PAIRS = 260_000


def learn_atoms(inks: Sequence[Array], count: int, rng: np.random.Generator, progress: Progress) -> Arrays:
    """Cluster the words' patches, and picture each cluster."""
    inks = _within(inks, _WIDTH_FOR_ATOMS)
    patches = list(parallel_map(word_patches, inks))
    owners = np.repeat(np.arange(len(inks)), [len(word.histograms) for word in patches])
    chosen = rng.permutation(len(owners))[:_PATCHES]
    centres = np.concatenate([word.centres for word in patches])
    histograms = np.concatenate([word.histograms for word in patches])[chosen]
    mean, axes = principal_axes(histograms, _PATCH_DIMENSIONS, whitening=0.5)
    reduction = {"patch_mean": mean, "patch_axes": axes}
    directions = WordCoder(reduction).directions(histograms)
    atoms = unit_rows(kmeans(directions, count, iterations=4, seed=rng, progress=progress))

    pictures = []
    for done, likeness in enumerate(atoms @ directions.T):
        progress("Picturing the dictionary", done, len(atoms))
        windows = [
            ink_around(inks[owners[patch]], centres[patch], PATCH_PICTURE, PATCH_PICTURE)
            for patch in chosen[best_first(likeness, _PATCHES_A_PICTURE)]
        ]
        pictures.append(ink_image(np.mean(windows, axis=0)))
    return {**reduction, "atoms": atoms, "pictures": np.array(pictures)}


def learn_projection(
    inks: Sequence[Array], known: Arrays, lessons: str, rng: np.random.Generator, progress: Progress
) -> Arrays:
    """Return `known`, which has atoms, with a projection of the pooled columns.

    `lessons` names the pairs that show what to ignore: 'none', distorted 'copies', or also 'neighbours'.
    If `known` has a projection already, its statistics are kept and the words' are added to them.
    """
    inks = _within(inks, _WIDTH_FOR_PAIRS)
    pool = WordCoder(known).pooled
    pooled = []
    for columns in parallel_map(pool, inks):
        pooled.append(columns)
        progress("Pooling strokes", len(pooled), len(inks))
    seed = int(rng.integers(1 << 31))

    def from_copy(word: int) -> Array:
        return pooled[word] - pool(_distorted(inks[word], np.random.default_rng([seed, word])))

    some = len(_within(inks, _WIDTH_FOR_SPREAD))
    mean = np.concatenate([columns.sum(axis=0, keepdims=True) for columns in pooled[:some]]).sum(axis=0)
    mean /= sum(map(len, pooled[:some]))
    moments = _mean_products(pooled.__getitem__, some, "Measuring the columns", progress)
    nuisance = np.zeros_like(moments)

    def projection() -> Arrays:
        learned = {"column_mean": mean, "moments": moments, "nuisance": nuisance}
        words = len(inks) + known.get("words", np.zeros(1, np.float32))
        share = len(inks) / words
        learned = {name: share * new + (1 - share) * known.get(name, 0) for name, new in learned.items()}
        spread = learned["moments"] - np.outer(learned["column_mean"], learned["column_mean"])
        axes = invariant_axes(spread, learned["nuisance"], _DIMENSIONS, _SHRINKAGE)
        return {**known, **learned, "words": words, "column_axes": axes}

    if lessons != "none":
        copies = len(_within(inks, _WIDTH_FOR_COPIES))
        nuisance += _COPY_WEIGHT * _mean_products(from_copy, copies, "Learning from copies", progress)
    if lessons == "neighbours" and len(inks) > 1:
        nuisance += _neighbours_differences(pooled, WordCoder(projection()), progress)
    return projection()


def _neighbours_differences(pooled: list[Array], coder: WordCoder, progress: Progress) -> Array:
    """Return the scatter of the differences between aligned columns of words that seem to be the same."""
    words = list(parallel_map(coder.projected, pooled))
    pairs = _likely_pairs(*similar_words(codes_of(words), _CANDIDATES, progress))

    def differences(pair: int) -> Array:
        one, other = pairs[pair]
        # Neighbouring columns overlap, so every second one tells as much as all.
        path = warping_path(column_costs(words[one], words[other]))[::2]
        return pooled[one][path[:, 0]] - pooled[other][path[:, 1]]

    return _mean_products(differences, len(pairs), "Learning from neighbours", progress)


def _likely_pairs(neighbours: Array, similarities: Array) -> Array:
    """Return (pairs, 2) words that are among each other's nearest, and very alike or well clear of the rest.

    Writings by different hands are seldom very alike, and they have the most to teach.
    """
    near, own = neighbours[:, :_MUTUAL], np.arange(len(neighbours))[:, None]
    mutual = (near[near] == own[:, :, None]).any(axis=2) & (own < near)
    pairs = np.column_stack([np.nonzero(mutual)[0], near[mutual]])
    likeness = similarities[:, :_MUTUAL][mutual]
    likely = likeness - similarities[pairs, similarities.shape[1] // 2].mean(axis=1) > _CLEARANCE
    likely[best_first(likeness, round(_PAIRS_A_WORD * len(neighbours)))] = True
    return pairs[likely]


def _mean_products(rows_of: Callable[[int], Array], count: int, stage: str, progress: Progress) -> Array:
    """Return the mean outer product of all the rows that `rows_of` gives for 0 to `count`."""

    def products(span: slice) -> tuple[Array, int]:
        rows = np.concatenate([rows_of(number) for number in range(span.start, span.stop)])
        return rows.T @ rows, len(rows)

    total, rows = np.zeros((), np.float32), 0
    for batch, (part, size) in enumerate(parallel_map(products, spans(count, _BATCH))):
        progress(stage, batch * _BATCH, count)
        total, rows = total + part, rows + size
    return total / max(rows, 1)


def _within(inks: Sequence[Array], width: int) -> Sequence[Array]:
    return inks[: int(np.searchsorted(np.cumsum([ink.shape[1] for ink in inks]), width)) + 1]


def _distorted(ink: Array, rng: np.random.Generator) -> Array:
    """Change the slant, height, level, shape and pen, but leave each column about where it is."""
    width = ink.shape[1]

    def wobble() -> Array:
        knots = rng.normal(0, 1.5, (4, width // 20 + 2)).astype(np.float32)
        return cv2.resize(knots, (width, HEIGHT), interpolation=cv2.INTER_CUBIC)

    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
    slant, stretch, lift = rng.normal(0, (0.15, 0.18, 2.5)).tolist()
    rise = y - HEIGHT / 2
    copy = cv2.remap(ink, x + slant * rise + wobble(), y + stretch * rise + lift + wobble(), cv2.INTER_LINEAR)
    nib = np.ones((2, 2), np.uint8)
    return (copy, cv2.dilate(copy, nib), 0.8 * cv2.erode(copy, nib) + 0.2 * copy)[rng.integers(3)]
