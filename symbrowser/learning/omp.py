"""Batch orthogonal matching pursuit.

After "Efficient Implementation of the K-SVD Algorithm using Batch Orthogonal Matching Pursuit": the
residual is never formed, only its correlations with the atoms. In place of that report's Cholesky
solve at each step, the chosen atoms' Gram rows are orthogonalised, which gives the same codes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from symbrowser.core.arrays import Array, offsets_of
from symbrowser.core.errors import UsageError
from symbrowser.core.kernels import kernel
from symbrowser.core.parallel import one_native_thread, parallel_map, spans
from symbrowser.core.progress import SILENT, Progress

_TASK = 1024
_BLOCK = 128
"""Signals correlated at once: few enough that the product stays in the processor's cache."""

_FINEST_SINGLE = 5e-3
"""The smallest residual, relative to its signal, that single precision measures reliably."""


@dataclass(frozen=True)
class SparseCodes:
    """Signal i uses `atoms[offsets[i]:offsets[i + 1]]`, in the order chosen, with those `values`."""

    atoms: Array
    values: Array
    offsets: Array

    @property
    def signals(self) -> Array:
        """The signal that each entry belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def dense(self, n_atoms: int) -> Array:
        codes = np.zeros((len(self.offsets) - 1, n_atoms), self.values.dtype)
        codes[self.signals, self.atoms] = self.values
        return codes


class Pursuit:
    """A dictionary of (atoms, dimensions) with its Gram matrix, ready to code signals from any thread."""

    def __init__(self, atoms: Array, dtype: DTypeLike = np.float32) -> None:
        self._lengths = np.maximum(np.linalg.norm(atoms, axis=1), 1e-30).astype(dtype)
        self._columns = np.ascontiguousarray(atoms.T / self._lengths, dtype)
        with one_native_thread():
            # The copy avoids numpy's symmetric product, whose mirroring is slower than the sums it saves.
            self._gram = np.matmul(
                self._columns.T.copy(), self._columns, out=_aligned(len(atoms), len(atoms), dtype)
            )

    def code(
        self,
        signals: Array,
        *,
        epsilon: float = 0.0,
        max_atoms: int | None = None,
        progress: Progress = SILENT,
    ) -> SparseCodes:
        """Add atoms to each signal until its residual's norm is at most `epsilon`, or it has `max_atoms`."""
        signals = np.ascontiguousarray(signals, self._columns.dtype)
        limit = min(*self._columns.shape, max_atoms or len(self._gram))
        tasks = [signals[span] for span in spans(len(signals), _TASK)]
        if len(tasks) <= 1:
            with one_native_thread():
                parts = [self._code(signals, epsilon, limit)]
        else:
            parts = []
            for part in parallel_map(lambda task: self._code(task, epsilon, limit), tasks):
                parts.append(part)
                progress("Coding", len(parts), len(tasks))
        atoms, values, counts = map(np.concatenate, zip(*parts, strict=True))
        return SparseCodes(atoms, values, offsets_of(counts))

    def _code(self, signals: Array, epsilon: float, limit: int) -> tuple[Array, Array, Array]:
        atoms = np.empty(len(signals) * limit, np.int32)
        values = np.empty(len(atoms), signals.dtype)
        counts = np.empty(len(signals), np.int32)
        energies = np.einsum("ij,ij->i", signals, signals)
        rows = _aligned(limit, len(self._gram), signals.dtype)
        products = _aligned(_BLOCK, len(self._gram), signals.dtype)
        factor = np.zeros((limit, limit + 3), signals.dtype)
        tiny = 16 * float(np.finfo(signals.dtype).eps)
        end = 0
        for span in spans(len(signals), _BLOCK):
            correlations = np.matmul(signals[span], self._columns, out=products[: len(counts[span])])
            block = correlations, energies[span], self._gram, float(epsilon) ** 2, tiny
            end += _pursue(*block, rows, factor, atoms[end:], values[end:], counts[span])
        return atoms[:end], values[:end] / self._lengths[atoms[:end]], counts


def omp(signals: ArrayLike, atoms: ArrayLike, *, epsilon: float = 0.0, max_atoms: int | None = None) -> Any:
    """Return the sparse codes of the signals, as a `scipy.sparse.csr_array` of (signals, atoms).

    Rows are signals and atoms, so `codes @ atoms` rebuilds the signals. Each gets atoms until its
    residual's norm is at most `epsilon`, it has `max_atoms`, or no atom can help. The work is in single
    precision unless `epsilon` alone ends it and is too small for that. This is
    Batch-OMP, from "Efficient Implementation of the K-SVD Algorithm using Batch Orthogonal Matching Pursuit".

    Args:
        signals: (signals, values).
        atoms: (atoms, values).
        epsilon: The norm of the residual at which a code is finished.
        max_atoms: The most atoms in one code.
    """
    from scipy.sparse import csr_array

    signals, atoms = checked_rows(signals, "signals"), checked_rows(atoms, "atoms")
    check_stopping(epsilon, max_atoms)
    if signals.shape[1] != atoms.shape[1]:
        raise UsageError(
            f"Signals have {signals.shape[1]} values and atoms {atoms.shape[1]}: give both as rows."
        )
    longest = np.sqrt(np.einsum("ij,ij->i", signals, signals).max())
    double = max_atoms is None and epsilon < _FINEST_SINGLE * longest
    pursuit = Pursuit(atoms, np.float64 if double else np.float32)
    codes = pursuit.code(signals, epsilon=epsilon, max_atoms=max_atoms)
    return csr_array((codes.values, codes.atoms, codes.offsets), shape=(len(signals), len(atoms)))


def checked_rows(rows: ArrayLike, name: str) -> Array:
    rows = np.asarray(rows)
    if rows.ndim != 2 or not rows.size or rows.dtype.kind not in "biuf" or not np.isfinite(rows).all():
        raise UsageError(f"The {name} must be the rows of a two-dimensional array of finite numbers.")
    return rows if rows.dtype in (np.float32, np.float64) else rows.astype(np.float64)


def check_stopping(epsilon: float, max_atoms: int | None) -> None:
    if not epsilon >= 0 or (max_atoms is not None and max_atoms < 1):
        raise UsageError("epsilon cannot be negative, and max_atoms must be at least 1.")


def _aligned(rows: int, columns: int, dtype: DTypeLike) -> Array:
    """Allocate at the start of a cache line: vector loads that straddle two cost a fifth of the speed."""
    room = np.empty(rows * columns + 16, dtype)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + rows * columns].reshape(rows, columns)


@kernel
def _pursue(
    correlations: Array,
    energies: Array,
    gram: Array,
    target: float,
    tiny: float,
    rows: Array,
    factor: Array,
    atoms: Array,
    values: Array,
    counts: Array,
) -> int:
    """Code each signal from its correlations with the atoms; return the number of entries written.

    `rows[t]` holds every atom's correlation with the t-th orthonormalised choice, and `factor` is the
    Cholesky factor of the choices' Gram matrix, with reciprocals on its diagonal.
    """
    width, limit, end = len(gram), len(factor), 0
    real = gram.dtype.type
    for signal in range(len(correlations)):
        left, energy, step = correlations[signal], np.float64(energies[signal]), 0
        while step < limit and (energy > target or target == 0):
            # Magnitudes order as their bits do, and integer maxima vectorise where an arg-max does not.
            peak, best = np.int32(0), np.int32(width)
            for k in range(width):
                peak = max(peak, np.float32(abs(left[k])).view(np.int32))
            for k in range(width):
                is_peak = np.float32(abs(left[k])).view(np.int32) == peak
                best = min(best, np.int32(k) if is_peak else np.int32(width))

            weights, pivot = factor[step], 1.0
            for j in range(step):
                weights[j] = rows[j, best]
                pivot -= weights[j] * weights[j]
            if pivot < tiny or left[best] ** 2 <= tiny * tiny * energies[signal]:
                break
            scale = real(1 / np.sqrt(pivot))
            share = left[best] * scale
            atoms[end + step], values[end + step] = best, share
            energy -= share * share

            if step + 1 < limit and (energy > target or target == 0):
                row, source = rows[step], gram[best]
                for k in range(width):
                    row[k] = source[k]
                # Four rows a pass, to spare loads and stores; the last pass is padded with zero weights.
                for j in range(step, step + 3):
                    weights[j] = 0
                for j in range(0, step, 4):
                    a, b, c, d = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
                    first, second = rows[j], rows[min(j + 1, step - 1)]
                    third, fourth = rows[min(j + 2, step - 1)], rows[min(j + 3, step - 1)]
                    for k in range(width):
                        row[k] -= a * first[k] + b * second[k] + c * third[k] + d * fourth[k]
                for k in range(width):
                    row[k] *= scale
                    left[k] -= share * row[k]
            weights[step] = scale
            step += 1

        for j in range(step - 1, -1, -1):
            values[end + j] *= factor[j, j]
            for i in range(j):
                values[end + i] -= factor[j, i] * values[end + j]
        counts[signal] = step
        end += step
    return end
