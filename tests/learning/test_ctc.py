from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.learning.ctc import best_path, occupancy


def paths_of(probabilities):
    """Every way through the frames, with its probability and what it spells."""
    frames, classes = probabilities.shape
    for path in product(range(classes), repeat=frames):
        yield path, probabilities[np.arange(frames), path].prod(), [c for c, _ in groupby(path) if c]


@given(st.integers(0, 999), st.integers(1, 6), st.lists(st.integers(1, 2), max_size=3))
def test_occupancy_and_likelihood_are_sums_over_all_paths(seed, frames, letters):
    probabilities = np.random.default_rng(seed).dirichlet(np.ones(3), frames)
    total, expected = 0.0, np.zeros((frames, len(letters)))
    for path, chance, spelled in paths_of(probabilities):
        if spelled == letters:
            total += chance
            numbers = np.cumsum([c and c != before for before, c in zip((0, *path), path, strict=False)]) - 1
            expected[np.flatnonzero(path), numbers[np.flatnonzero(path)]] += chance
    shares, likelihood = occupancy(probabilities, np.array(letters, int))
    assert np.exp(likelihood) == pytest.approx(total, abs=1e-9)
    np.testing.assert_allclose(shares, expected / (total or 1), atol=1e-5)


def test_a_long_line_with_a_wrong_text_does_not_underflow():
    probabilities = np.full((900, 40), 1e-9)
    probabilities[:, 0] = 1
    shares, likelihood = occupancy(probabilities, np.arange(200) % 39 + 1)
    assert np.isfinite(likelihood) and np.isfinite(shares).all()
    assert (shares >= 0).all() and (shares.sum(axis=1) <= 1.001).all()


def test_the_best_path_keeps_a_doubled_letter_only_across_a_blank():
    letters, frames = best_path(np.eye(3)[[1, 1, 0, 1, 2, 2, 0]])
    assert (letters.tolist(), frames.tolist()) == ([1, 1, 2], [0, 3, 4])
