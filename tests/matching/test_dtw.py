import numpy as np
import pytest
from dtaidistance import dtw_ndim
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.core.arrays import Ragged
from symbrowser.matching.dtw import mean_warping_costs, squared_distances, warping_path


def random_sequences(lengths, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.random((length, 5)) for length in lengths]


@given(st.lists(st.integers(1, 30), min_size=2, max_size=8), st.integers(0, 99))
def test_it_agrees_with_dtaidistance(lengths, seed):
    query, *others = random_sequences(lengths, seed)
    expected = [2 * dtw_ndim.distance(query, other) ** 2 / (len(query) + len(other)) for other in others]
    np.testing.assert_allclose(
        mean_warping_costs(query, Ragged.of(others), squared_distances), expected, 1e-3
    )


def test_blocks_and_threads_do_not_change_a_cost(monkeypatch):
    monkeypatch.setenv("SYMBROWSER_THREADS", "3")
    query, *others = random_sequences([40, 5000, *np.random.default_rng(0).integers(1, 200, 400)])
    alone = [mean_warping_costs(query, Ragged.of([other]), squared_distances)[0] for other in others]
    np.testing.assert_allclose(mean_warping_costs(query, Ragged.of(others), squared_distances), alone, 1e-5)


def test_a_hand_worked_path():
    costs = squared_distances(np.array([[0], [1], [1], [5]]), np.array([[0], [1], [4], [5]]))
    assert warping_path(costs).tolist() == [[0, 0], [1, 1], [2, 1], [3, 2], [3, 3]]


@pytest.mark.parametrize("lengths", [(10, 200), (200, 10), (1, 1), (1, 7)])
def test_the_path_costs_what_the_score_says(lengths):
    query, other = random_sequences(lengths)
    costs = squared_distances(other, query)
    path = warping_path(costs)
    assert path[0].tolist() == [0, 0]
    assert path[-1].tolist() == [len(other) - 1, len(query) - 1]
    assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
    mean_cost = mean_warping_costs(query, Ragged.of([other]), squared_distances)[0]
    assert costs[*path.T].sum() == pytest.approx(mean_cost * sum(lengths) / 2, rel=1e-4)
