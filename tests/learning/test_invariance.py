import numpy as np
import scipy.linalg

from symbrowser.core.arrays import unit_rows
from symbrowser.learning.invariance import invariant_axes


def test_axes_solve_the_generalised_eigenproblem():
    spread, nuisance = (rows.T @ rows for rows in np.random.default_rng(0).normal(size=(2, 30, 6)))
    expected = scipy.linalg.eigh(spread, nuisance)[1][:, :-4:-1]
    np.testing.assert_allclose(np.abs(invariant_axes(spread, nuisance, 3, 0)), np.abs(expected), atol=1e-4)


def test_the_widest_direction_is_dropped_only_if_versions_differ_along_it():
    spread = np.diag([9.0, 1, 0.1])
    for nuisance, expected in ((np.diag([9.0, 0.1, 0.1]), [0, 1, 0]), (np.zeros((3, 3)), [1, 0, 0])):
        np.testing.assert_allclose(np.abs(unit_rows(invariant_axes(spread, nuisance, 1, 0.1).T)[0]), expected)
