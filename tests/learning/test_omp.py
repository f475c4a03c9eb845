import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import orthogonal_mp_gram

from symbrowser.core.arrays import unit_rows
from symbrowser.core.errors import UsageError
from symbrowser.learning.omp import omp


def random_rows(seed, count, size=24):
    return unit_rows(np.random.default_rng(seed).normal(size=(count, size)))


@pytest.mark.parametrize(
    ("ours", "theirs"), [({"epsilon": 0.2}, {"tol": 0.04}), ({"max_atoms": 5}, {"n_nonzero_coefs": 5})]
)
def test_agrees_with_scikit_learn(ours, theirs):
    signals, atoms = random_rows(0, 200), random_rows(1, 101)
    expected = orthogonal_mp_gram(atoms @ atoms.T, atoms @ signals.T, norms_squared=np.ones(200), **theirs)
    assert omp(signals, atoms, **ours).toarray() == pytest.approx(expected.T, abs=1e-4)


@given(st.integers(0, 999), st.floats(0.02, 0.9), st.sampled_from([1e-3, 1, 1e3]))
def test_epsilon_bounds_the_residual_whatever_the_lengths(seed, epsilon, scale):
    signals, atoms = scale * random_rows(seed, 9), random_rows(seed + 1, 60) * np.arange(1, 61)[:, None]
    residuals = signals - omp(signals, atoms, epsilon=epsilon * scale) @ atoms
    assert np.linalg.norm(residuals, axis=1).max() <= epsilon * scale * 1.01


def test_a_tiny_bound_is_met_too():
    signals, atoms = random_rows(0, 20), random_rows(1, 60)
    assert np.abs(signals - omp(signals, atoms, epsilon=1e-6) @ atoms).max() < 1e-6


def test_zero_and_repeated_atoms_are_passed_over():
    codes = omp([[3, 4, 5], [0, 0, 0]], [[0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 2, 0]])
    assert codes.toarray().tolist() == [[0, 3, 0, 2], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("signals", "options"),
    [
        ([1, 0], {}),
        ([[1, 0, 0]], {}),
        ([[np.nan, 0]], {}),
        ([[1, 0]], {"epsilon": -1}),
        ([[1, 0]], {"max_atoms": 0}),
    ],
)
def test_bad_arguments_are_refused(signals, options):
    with pytest.raises(UsageError):
        omp(signals, np.eye(2), **options)
