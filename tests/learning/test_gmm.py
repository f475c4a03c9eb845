import numpy as np
from scipy.stats import multivariate_normal

from symbrowser.learning.gmm import Mixture, fit_mixture


def cloud(rng, centre, spread, count):
    return rng.normal(centre, spread, (count, 2)).astype(np.float32)


def test_densities_agree_with_scipy():
    rng = np.random.default_rng(0)
    mixture, points = (
        Mixture(np.ones(3) / 3, rng.random((3, 4)), rng.random((3, 4)) + 0.1),
        rng.random((9, 4)),
    )
    shapes = zip(mixture.means, mixture.variances, strict=True)
    expected = [multivariate_normal(mean, np.diag(variance)).logpdf(points) for mean, variance in shapes]
    np.testing.assert_allclose(mixture.log_densities(points).T, expected)


def test_it_recovers_a_planted_mixture():
    rng = np.random.default_rng(0)
    points = np.vstack([cloud(rng, (0, 0), (1, 0.5), 3000), cloud(rng, (6, 2), (0.6, 1), 1000)])
    mixture = fit_mixture(points, 2, rng=rng, iterations=40)
    order = np.argsort(-mixture.priors)
    np.testing.assert_allclose(mixture.priors[order], [0.75, 0.25], atol=0.01)
    np.testing.assert_allclose(mixture.means[order], [(0, 0), (6, 2)], atol=0.1)
    np.testing.assert_allclose(np.sqrt(mixture.variances[order]), [(1, 0.5), (0.6, 1)], atol=0.1)


def test_enriching_adds_gaussians_and_keeps_the_old_ones_in_use():
    rng = np.random.default_rng(0)
    old = fit_mixture(cloud(rng, (0, 0), 1, 500), 1, rng=rng)
    new = fit_mixture(cloud(rng, (20, 20), 1, 500), 1, rng=rng, start=old)
    np.testing.assert_array_equal(new.means[0], old.means[0])
    np.testing.assert_allclose(new.means[1], (20, 20), atol=0.2)
    np.testing.assert_allclose(new.priors, [0.5, 0.5], atol=0.01)


def test_identical_points_give_finite_densities():
    points = np.ones((20, 3), np.float32)
    assert np.isfinite(fit_mixture(points, 2, rng=np.random.default_rng(0)).log_densities(points)).all()
