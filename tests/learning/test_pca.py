import numpy as np
import pytest
from sklearn.decomposition import PCA

from symbrowser.learning.pca import principal_axes

ROWS = np.random.default_rng(0).normal(size=(500, 6)) * [8, 5, 3, 2, 1, 0.5] + 4


def test_the_projection_is_scikit_learns_up_to_sign():
    mean, axes = principal_axes(ROWS, 4)
    np.testing.assert_allclose(np.abs((ROWS - mean) @ axes), np.abs(PCA(4).fit_transform(ROWS)), atol=1e-3)


def test_full_whitening_gives_every_component_the_first_ones_variance():
    mean, axes = principal_axes(ROWS, 6, whitening=1)
    variances = ((ROWS - mean) @ axes).var(axis=0)
    np.testing.assert_allclose(variances, variances[0], rtol=1e-3)


@pytest.mark.parametrize("rows", [ROWS[:1], ROWS[:2], np.ones((5, 6))])
def test_too_few_distinct_rows_still_give_bounded_axes(rows):
    _, axes = principal_axes(rows, 10, whitening=1)
    assert axes.shape == (6, 6)
    assert np.abs(axes).max() <= 100.01
