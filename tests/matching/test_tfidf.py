from math import log

import numpy as np
import pytest

from symbrowser.matching.tfidf import VectorModel, bags_of, collection_statistics, weights


def model_of(frequencies):
    bags = bags_of(frequencies)
    return VectorModel(bags, collection_statistics(bags, frequencies.shape[1]))


def test_equations_5_and_6_by_hand():
    frequencies = np.array([[4, 2, 0, 1], [0, 3, 1, 1], [0, 0, 5, 1]])
    model = model_of(frequencies)
    rare, common = log(3), log(3 / 2)
    assert weights(frequencies[0], model.idf) == pytest.approx([rare, common / 2, 0, 0], abs=1e-6)
    cosine = (common / 2 * common) / (np.hypot(rare, common / 2) * np.hypot(common, common / 3))
    assert model.cosines(frequencies[0]) == pytest.approx([1, cosine, 0], abs=1e-6)


@pytest.mark.parametrize("frequencies", [[[2, 1, 0]], [[2, 1, 0], [1, 5, 0]]])
def test_an_item_finds_itself_when_every_idf_is_zero(frequencies):
    scores = model_of(np.array(frequencies)).cosines(np.array(frequencies[0]))
    assert scores[0] == pytest.approx(1) and (scores[1:] < 0.9).all()
