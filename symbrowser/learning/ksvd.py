"""K-SVD dictionary learning.

After "K-SVD: An Algorithm for Designing Overcomplete Dictionaries for Sparse Representation". Unless
`exact` is asked for, three shortcuts reach the same sparsity in a fraction of the time:

- One power step stands in for each singular value decomposition.
- An iteration sees a random part of the signals, which grows each time: rough atoms need few.
- Atoms creep, because each update keeps the supports, so all but the last update are overshot.
"""

import numpy as np
from numpy.typing import ArrayLike

from symbrowser.core.arrays import Array, unit_rows
from symbrowser.core.combined_progress import CombinedProgress
from symbrowser.core.errors import UsageError
from symbrowser.core.kernels import kernel
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.progress import SILENT, Progress
from symbrowser.learning.omp import Pursuit, SparseCodes, check_stopping, checked_rows

_FIRST_SIGNALS_PER_ATOM = 8
_GROWTH = 1.3
_OVERSHOOT = 0.9
_WEAK = 0.25
"""Of the median atom's total coefficient: an atom that carries less is replaced."""
_TWINS = 0.999
"""The cosine above which two atoms count as one."""


def ksvd(
    signals: ArrayLike,
    n_atoms: int,
    *,
    epsilon: float = 0.0,
    max_atoms: int | None = None,
    iterations: int = 10,
    exact: bool = False,
    start: ArrayLike | None = None,
    seed: int | np.random.Generator = 0,
    progress: Progress = SILENT,
) -> Array:
    """Learn unit atoms, as float32 rows, that code the rows of `signals` sparsely.

    `epsilon` and `max_atoms` end each code as in `omp`. If `exact`, every iteration codes all the
    signals and updates each atom by the singular value decomposition. There are fewer atoms than asked
    if there are fewer distinct signals.

    The atoms of `start` come first and never change, so nothing is forgotten. New ones are learned for
    what they code worst: enough to make `n_atoms` in all, and at least a quarter of `n_atoms`.

    Args:
        signals: (signals, values).
        n_atoms: How many atoms to learn.
        epsilon: The norm of the residual at which a code is finished.
        max_atoms: The most atoms in one code.
        iterations: How often the signals are coded and the atoms updated.
        exact: Take no shortcut.
        start: (atoms, values) to keep.
        seed: A number or a generator, for the first atoms and the samples.
        progress: Hears of each step and of the convergence, and may cancel.

    Returns:
        (atoms, values).
    """
    signals = checked_rows(signals, "signals").astype(np.float32, copy=False)
    check_stopping(epsilon, max_atoms)
    if n_atoms < 1 or iterations < 0 or (epsilon == 0 and max_atoms is None):
        raise UsageError("Give at least one atom, no negative iterations, and either epsilon or max_atoms.")
    kept = signals[:0] if start is None else unit_rows(checked_rows(start, "atoms")).astype(np.float32)
    if kept.shape[1] != signals.shape[1]:
        raise UsageError("The atoms to start from must have as many values as the signals.")
    rng = np.random.default_rng(seed)
    wanted = dictionary_size(n_atoms, len(kept))
    sizes = [len(signals)] * iterations if exact else _sample_sizes(len(signals), wanted, iterations)
    report = CombinedProgress(progress, "Learning the dictionary", sum(sizes))

    with one_native_thread():
        atoms = _filled(kept, rng.permutation(signals), wanted)
        if not len(atoms):
            raise UsageError("Every signal is zero, so there is nothing to learn.")
        for iteration, size in enumerate(sizes, 1):
            sample = signals[np.sort(rng.choice(len(signals), size, replace=False))]
            codes = Pursuit(atoms).code(sample, epsilon=epsilon, max_atoms=max_atoms, progress=report)
            before, last = atoms[len(kept) :].copy(), iteration == iterations
            residuals = _update(atoms, len(kept), sample, codes, exact, report)
            if not (exact or last):
                atoms[len(kept) :] = unit_rows((1 + _OVERSHOOT) * atoms[len(kept) :] - _OVERSHOOT * before)
            errors = np.einsum("ij,ij->i", residuals, residuals)
            if epsilon:
                progress.measure("Atoms per signal", len(codes.atoms) / size)
            else:
                progress.measure("Residual", float(np.sqrt(errors.mean())))
            # Under an error bound, the worst-coded signals are those that needed the most atoms.
            worst_first = np.lexsort((-errors, -np.diff(codes.offsets)))
            atoms = _renewed(atoms, len(kept), codes, sample[worst_first], 0 if last else _WEAK)
            report.advance(size)
    if len(atoms) < wanted:
        progress.note(f"The dictionary has {len(atoms)} atoms, not {wanted}: few of the signals differ.")
    return atoms


def dictionary_size(asked: int, kept: int) -> int:
    """Enriching always adds atoms, because the old ones may not change."""
    return max(asked, kept + max(asked // 4, 1))


def _sample_sizes(signals: int, atoms: int, iterations: int) -> list[int]:
    first = min(signals, max(_FIRST_SIGNALS_PER_ATOM * atoms, 2048))
    even = np.geomspace(signals, first, iterations)[::-1]
    return [round(min(size, first * _GROWTH ** min(step, 99))) for step, size in enumerate(even)]


def _filled(atoms: Array, signals: Array, wanted: int) -> Array:
    """Append signals, in their order, until there are `wanted` atoms; twins are passed over."""
    position = 0
    while len(atoms) < wanted and position < len(signals):
        count = min(max(wanted - len(atoms), 64), 1024)
        fresh = unit_rows(signals[position : position + count])
        position += count
        known = (np.abs(fresh @ atoms.T) > _TWINS).any(axis=1) | _twins(fresh) | ~fresh.any(axis=1)
        atoms = np.concatenate([atoms, fresh[~known]])[:wanted]
    return atoms


def _twins(atoms: Array) -> Array:
    """Mark each atom that repeats an earlier one."""
    return np.tril(np.abs(atoms @ atoms.T.copy()) > _TWINS, -1).any(axis=1)


def _renewed(atoms: Array, fixed: int, codes: SparseCodes, worst_first: Array, weak: float) -> Array:
    """Replace weak and repeated atoms with the worst-coded signals."""
    loads = np.bincount(codes.atoms, np.abs(codes.values), len(atoms))
    useful = (loads > weak * np.median(loads)) & ~_twins(atoms)
    useful[:fixed] = True
    renewed = _filled(atoms[useful], worst_first, len(atoms))
    return np.concatenate([renewed, atoms[~useful]])[: len(atoms)]


def _update(
    atoms: Array, fixed: int, signals: Array, codes: SparseCodes, exact: bool, report: CombinedProgress
) -> Array:
    """Refit each atom after the first `fixed`, in place, to the signals that use it; return residuals."""
    from scipy.sparse import csr_array

    matrix = csr_array((codes.values, codes.atoms, codes.offsets), shape=(len(signals), len(atoms)))
    residuals = signals - matrix @ atoms
    by_atom = matrix.tocsc()
    users, values = by_atom.indices.astype(np.int64), by_atom.data
    for atom in range(fixed, len(atoms)):
        own = slice(by_atom.indptr[atom], by_atom.indptr[atom + 1])
        if own.start < own.stop:
            (_refit_exactly if exact else _refit)(atoms[atom], users[own], values[own], residuals)
        if atom % 64 == 0:
            report.advance(0)
    return residuals


def _refit_exactly(atom: Array, users: Array, values: Array, residuals: Array) -> None:
    """The first singular vector of the error without this atom, from its small Gram matrix."""
    error = residuals[users] + np.outer(values, atom)
    direction = np.linalg.eigh(error.T @ error)[1][:, -1]
    atom[:] = direction if direction @ atom >= 0 else -direction
    residuals[users] = error - np.outer(error @ atom, atom)


@kernel
def _refit(atom: Array, users: Array, values: Array, residuals: Array) -> None:
    """One power step towards that singular vector."""
    direction = np.zeros(len(atom), np.float32)
    for i in range(len(users)):
        error, value = residuals[users[i]], values[i]
        for k in range(len(atom)):
            error[k] += value * atom[k]
            direction[k] += value * error[k]
    energy = 0.0
    for k in range(len(atom)):
        energy += np.float64(direction[k]) ** 2
    if energy > 0:
        for k in range(len(atom)):
            atom[k] = direction[k] / np.sqrt(energy)
    for i in range(len(users)):
        error, value = residuals[users[i]], np.float32(0)
        for k in range(len(atom)):
            value += error[k] * atom[k]
        for k in range(len(atom)):
            error[k] -= value * atom[k]
