import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.evaluation.metrics import query_curve


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2), st.booleans()), min_size=1, max_size=30))
def test_its_ranks_are_those_of_a_full_sort(items):
    scores, ties, relevant = map(np.array, zip(*items, strict=True))
    in_order = sorted(items, key=lambda item: (-item[0], *item[1:]))
    expected = [rank for rank, item in enumerate(in_order, 1) if item[2]]
    assert query_curve(scores, relevant, ties).ranks.tolist() == expected
