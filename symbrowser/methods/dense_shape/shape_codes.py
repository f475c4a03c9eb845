"""What `dense-shape` learns and stores: descriptors, their sparse codes, and each symbol's signature.

Everything here has a mirror image that costs nothing. A descriptor's changes only in some signs, and the
second half of the atoms mirrors the first, so a bag's is the same bag with its halves swapped.
"""

from collections.abc import Sequence

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, unit_rows
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.features.edge_contexts import edge_contexts, layouts_of, mirrored_contexts
from symbrowser.features.outline import POINTS, Outline, mirror_points
from symbrowser.learning.ksvd import ksvd
from symbrowser.learning.omp import Pursuit, SparseCodes
from symbrowser.learning.pca import principal_axes

POINT_UNITS = np.array([[32], [32], [127], [127]], np.float32)
"""The int8 steps to one unit of x, y and the tangent."""
DESCRIPTOR_UNIT = 127

_DIMENSIONS = 48
_WHITENING = 0.6
_ATOMS_A_POINT = 4
_ITERATIONS = 4

_SIGNATURE_DIMENSIONS = 64
_SIGNATURE_WHITENING = {"bag": 0.4, "layout": 0.0}
_SIGNATURE_SAMPLE = 2000
_LAYOUT_WEIGHT = 0.5
_UPRIGHT_LAYOUT_WEIGHT = 2.0


def learn_shapes(
    sample: Sequence[Outline], atoms: int, start: Arrays | None, rng: np.random.Generator, progress: Progress
) -> Arrays:
    """Learn the descriptors' axes and the first half of the atoms. Enriching keeps `start`'s axes."""
    parts = []
    for part in parallel_map(edge_contexts, sample):
        parts.append(part)
        progress("Measuring edges", len(parts), len(sample))
    contexts = np.concatenate(parts)
    if start is None:
        both_ways = np.concatenate([contexts, mirrored_contexts(contexts)])
        mean, axes = principal_axes(both_ways, _DIMENSIONS, _WHITENING)
    else:
        mean, axes = start["mean"], start["axes"]
    learned = ksvd(
        unit_rows((contexts - mean) @ axes),
        atoms // 2,
        max_atoms=_ATOMS_A_POINT,
        iterations=_ITERATIONS,
        start=start["atoms"] if start else None,
        seed=rng,
        progress=progress,
    )
    # Axes learned from symbols and their mirror images are each even or odd under mirroring.
    parities = np.where(np.sum(mirrored_contexts(axes.T) * axes.T, axis=1) < 0, -1, 1).astype(np.int8)
    return {"mean": mean, "axes": axes, "parities": parities, "atoms": learned}


class ShapeCoder:
    def __init__(self, dictionary: Arrays) -> None:
        self.dictionary = dictionary
        self.atoms = np.concatenate([dictionary["atoms"], dictionary["atoms"] * dictionary["parities"]])
        self._pursuit = Pursuit(self.atoms)

    def project(self, contexts: Array) -> Array:
        return (contexts - self.dictionary["mean"]) @ self.dictionary["axes"]

    def sparse_codes(self, descriptors: Array) -> SparseCodes:
        return self._pursuit.code(descriptors, max_atoms=_ATOMS_A_POINT)

    def encode(self, outlines: Sequence[Outline]) -> Codes:
        """Return bytes: points (n, 4, POINTS), descriptors (n, POINTS, d) and bags (n, atoms, 2 signs)."""
        count, width = len(outlines), len(self.atoms)
        descriptors = unit_rows(self.project(np.concatenate([edge_contexts(one) for one in outlines])))
        codes = self.sparse_codes(descriptors)
        cells = (codes.signals // POINTS * width + codes.atoms) * 2 + (codes.values < 0)
        bags = np.sqrt(np.bincount(cells, np.abs(codes.values), count * width * 2)).reshape(count, width, 2)
        return {
            "points": _bytes(np.stack([one.points for one in outlines]) * POINT_UNITS),
            "descriptors": _bytes(descriptors.reshape(count, POINTS, -1) * DESCRIPTOR_UNIT),
            "bags": _bytes(bags * 127 / np.sqrt(POINTS)),
        }


def learn_signatures(codes: Codes, progress: Progress) -> Arrays:
    """Fit the signatures' axes to this collection; return them, every signature and each atom's usage."""
    count = len(codes["bags"])
    sample = rows_of(codes, slice(None, None, -(-count // _SIGNATURE_SAMPLE)))
    summary = {}
    for name, parts in _parts(sample).items():
        progress("Comparing codes", 0, count)
        fitted = principal_axes(np.concatenate(parts), _SIGNATURE_DIMENSIONS, _SIGNATURE_WHITENING[name])
        summary[f"{name}_mean"], summary[f"{name}_axes"] = fitted
    signatures = np.empty((2, count, signatures_of(rows_of(codes, slice(1)), summary).shape[2]), np.float32)
    usage = np.zeros(codes["bags"].shape[1], np.int64)
    for span in spans(count, 1024):
        signatures[:, span] = signatures_of(rows_of(codes, span), summary)
        usage += codes["bags"][span].any(axis=2).sum(axis=0)
        progress("Comparing codes", span.stop, count)
    return {**summary, "signatures": signatures, "usage": usage}


def signatures_of(codes: Codes, summary: Arrays, *, upright: bool = False) -> Array:
    """Return unit vectors (2, n, d) for the symbols and for their mirror images.

    Most of a signature is the bag, which no turn changes. The rest is the layout, which favours symbols
    that stand the same way; it leads if only `upright` ones are wanted.
    """
    bag, layout = (
        unit_rows((parts - summary[f"{name}_mean"]) @ summary[f"{name}_axes"])
        for name, parts in _parts(codes).items()
    )
    weight = _UPRIGHT_LAYOUT_WEIGHT if upright else _LAYOUT_WEIGHT
    return unit_rows(np.concatenate([bag, weight * layout], axis=2))


def rows_of(codes: Codes, rows: slice) -> Codes:
    return {name: column[rows] for name, column in codes.items()}


def _parts(codes: Codes) -> dict[str, Array]:
    """Return what signatures are made from, each as (2, n, d): as it is, and mirrored."""
    bags = unit_rows(codes["bags"].reshape(len(codes["bags"]), -1).astype(np.float32))
    points = codes["points"] / POINT_UNITS
    return {
        "bag": np.stack([bags, np.roll(bags, bags.shape[1] // 2, axis=1)]),
        "layout": np.stack([layouts_of(points), layouts_of(mirror_points(points))]),
    }


def _bytes(values: Array) -> Array:
    return np.clip(np.rint(values), -127, 127).astype(np.int8)
