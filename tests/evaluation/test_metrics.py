import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import auc, average_precision_score, precision_recall_curve

from symbrowser.core.report import Column, tabulate
from symbrowser.evaluation.metrics import curve_of
from tests.support import query_curve


def test_a_ranking_by_hand():
    curve = curve_of([True, False, True, False, False, False, False, True])
    assert curve.average_precision == pytest.approx((1 + 2 / 3 + 3 / 8) / 3)
    assert curve.auc_pr == pytest.approx((1 + (1 / 2 + 2 / 3) / 2 + (2 / 7 + 3 / 8) / 2) / 3)
    assert curve.interpolated[[0, 33, 34, 66, 67, 100]] == pytest.approx([1, 1, 2 / 3, 2 / 3, 3 / 8, 3 / 8])
    assert curve.precision_at(5) == 2 / 5
    assert curve.bullseye(with_query=False) == 2 / 3
    assert curve.bullseye(with_query=True) == 3 / 4


@given(st.lists(st.booleans(), min_size=1, max_size=40).filter(any))
def test_agrees_with_scikit_learn(relevant):
    scores = np.random.default_rng(0).random(len(relevant))
    curve, (precision, recall, _) = (
        query_curve(scores, np.array(relevant)),
        precision_recall_curve(relevant, scores),
    )
    assert curve.average_precision == pytest.approx(average_precision_score(relevant, scores))
    assert curve.auc_pr == pytest.approx(auc(recall, precision))


def test_equal_scores_are_chance_even_when_sorted_by_class():
    assert query_curve(np.zeros(1000), np.arange(1000) < 100).average_precision == pytest.approx(
        0.1, abs=0.04
    )


def test_of_identical_images_the_wrong_one_goes_first():
    for relevant in ([True, False], [False, True]):
        assert query_curve(np.ones(2), np.array(relevant), np.array([7, 7])).ranks.tolist() == [2]


def test_nothing_relevant_scores_zero():
    curve = curve_of([False, False])
    assert curve.average_precision == curve.auc_pr == curve.interpolated.max() == 0


def test_marks_are_the_rank_sum_test_against_the_best():
    # Of the 70 ways to split eight ranks in two, 2 are as extreme as no overlap (3%), and 4 as one swap (6%).
    samples = [[[5, 6, 7, 8]], [[1, 2, 3, 4]], [[1, 2, 3, 5.5]], [[1, 2]], [[]]]
    table = tabulate("", "", "abcde", [Column("x", 1)], samples)
    assert [row[0].text for row in table.cells] == ["6.5", "2.5 (-)", "2.9 (=)", "1.5", ""]
    assert [row[0].best for row in table.cells] == [True, False, False, False, False]
