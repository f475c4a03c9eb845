import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.matching.diffusion import diffused_scores, neighbour_graph


def similarities(places, to):
    return np.exp(-np.linalg.norm(np.asarray(to)[..., None, :] - places, axis=-1) / 10).astype(np.float32)


def graph_of(places, count):
    everyone = np.tile(np.arange(len(places)), (len(places), 1))
    return neighbour_graph(everyone, similarities(places, places), count)


def test_the_far_end_of_a_chain_beats_the_near_end_of_another():
    places = np.array([(x, y) for y in (0, 5) for x in range(10)], float)
    scores = similarities(places, [-0.5, 0])
    assert scores[9] < scores[10]
    diffused = diffused_scores(scores, *graph_of(places, 3))
    assert diffused[:10].min() > diffused[10:].max()


@given(st.integers(1, 30), st.integers(1, 8), st.integers(0, 1000))
def test_the_same_scores_come_back_and_the_two_best_stay_put(size, count, seed):
    places = np.random.default_rng(seed).normal(size=(size, 2))
    scores = similarities(places, [0, 0])
    diffused = diffused_scores(scores, *graph_of(places, count))
    np.testing.assert_array_equal(np.sort(diffused), np.sort(scores))
    best = np.argsort(-scores)[:2]
    np.testing.assert_array_equal(diffused[best], scores[best])


def test_an_edge_that_is_not_returned_is_weak_and_an_ignored_slot_is_no_edge():
    candidates = np.array([[1, 2], [0, 2], [1, 0], [0, 1]])
    values = np.array([[0.9, 0.1], [0.9, 0.2], [0.2, 0.1], [0, 0]], np.float32)
    neighbours, weights = neighbour_graph(candidates, values, 1)
    assert neighbours[:3, 0].tolist() == [1, 0, 1]
    assert weights[0, 0] == weights[1, 0] > 5 * weights[2, 0] > weights[3, 0] == 0
