from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.learning.baum_welch import baum_welch


def brute_force(sequences, weights):
    """Sum over every path; return the log-likelihood, the occupancy and the updated weights."""
    states = len(weights)
    log_likelihood, occupancies, counts = 0, [], np.zeros_like(weights)
    for likelihoods in sequences:
        frames = np.arange(len(likelihoods))
        emissions = likelihoods @ weights.T
        occupancy = np.zeros_like(emissions)
        for handovers in combinations(frames[1:], states - 1):
            path = np.searchsorted(handovers, frames, side="right")
            occupancy[frames, path] += emissions[frames, path].prod()
        log_likelihood += np.log(occupancy[0].sum())
        occupancies.append(occupancy / occupancy[0].sum())
        for frame, state in np.ndindex(emissions.shape):
            shares = weights[state] * likelihoods[frame] / emissions[frame, state]
            counts[state] += occupancies[-1][frame, state] * shares
    return log_likelihood, np.concatenate(occupancies), counts / counts.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("lengths", "states"), [((6,), 3), ((7, 4, 5), 4), ((3,), 3), ((4,), 1)])
def test_an_update_agrees_with_the_sum_over_all_paths(lengths, states):
    rng = np.random.default_rng(0)
    sequences, prior = [rng.random((length, 4)) ** 3 for length in lengths], np.array([0.1, 0.2, 0.3, 0.4])
    log_likelihood, occupancy, weights = brute_force(
        sequences, baum_welch(sequences, states, prior, 0).weights
    )
    fit = baum_welch(sequences, states, prior, 1)
    assert fit.log_likelihoods == pytest.approx([log_likelihood])
    np.testing.assert_allclose(fit.occupancy, occupancy, atol=1e-6)
    np.testing.assert_allclose(fit.weights, weights, atol=1e-6)


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 3))
def test_the_likelihood_never_falls(seed, states, count):
    rng = np.random.default_rng(seed)
    sequences = [np.exp(-30 * rng.random((states + rng.integers(20), 8))) for _ in range(count)]
    assert np.diff(baum_welch(sequences, states, np.full(8, 1 / 8), 10).log_likelihoods).min() > -1e-5


def test_states_move_from_the_even_split_to_the_planted_boundary():
    likelihoods = np.repeat([[1, 0.01], [0.01, 1]], [3, 17], axis=0)
    fit = baum_welch([likelihoods], 2, np.array([0.5, 0.5]), 30)
    np.testing.assert_allclose(fit.occupancy.sum(axis=0), [3, 17], atol=0.1)
    np.testing.assert_allclose(fit.weights, np.eye(2), atol=0.01)


def test_a_long_and_peaked_sequence_does_not_underflow():
    rng = np.random.default_rng(0)
    sequences = [np.exp(-40 * (rng.random((length, 50)) > 0.02)).astype(np.float32) for length in (1300, 600)]
    fit = baum_welch(sequences, 500, np.full(50, 0.02, np.float32), 3)
    np.testing.assert_allclose(fit.occupancy.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(fit.weights.sum(axis=1), 1, atol=1e-4)
