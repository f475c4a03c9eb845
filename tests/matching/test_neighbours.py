import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from symbrowser.core.arrays import unit_rows
from symbrowser.matching.neighbours import nearest_neighbours


def clustered(count):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(100, 16))
    return unit_rows(centres[rng.integers(100, size=count)] + 0.5 * rng.normal(size=(count, 16)))


@pytest.mark.parametrize(("count", "recall"), [(1500, 0.999), (6000, 0.97)])
def test_it_finds_what_an_exhaustive_search_finds(count, recall):
    vectors = clustered(count)
    found, cosines = nearest_neighbours(vectors, 5, asking=300)
    expected = NearestNeighbors(n_neighbors=6).fit(vectors).kneighbors(vectors[:300])[1][:, 1:]
    assert np.mean(found == expected) >= recall
    np.testing.assert_allclose(cosines, np.einsum("id,ikd->ik", vectors[:300], vectors[found]), atol=1e-5)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_collection_lists_all_the_others(count):
    found, _ = nearest_neighbours(clustered(count), 5)
    assert [sorted([own, *row]) for own, row in enumerate(found)] == [list(range(count))] * count


def test_identical_vectors_get_distinct_neighbours_other_than_themselves():
    found, cosines = nearest_neighbours(np.full((3200, 4), 0.5), 4)
    assert all(len({own, *row}) == 5 for own, row in enumerate(found))
    assert (cosines == 1).all()
