import threading

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from symbrowser.core.arrays import best_first
from symbrowser.core.parallel import parallel_map


def native_threads():
    return [
        cv2.getNumThreads(),
        *(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"),
    ]


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("SYMBROWSER_THREADS", "3")


def test_results_keep_their_order_even_when_nested():
    sums = parallel_map(lambda count: sum(parallel_map(abs, range(count))), range(30))
    assert list(sums) == [count * (count - 1) // 2 for count in range(30)]


def test_leaving_early_abandons_the_rest_and_its_threads():
    started, before = [], threading.active_count()
    for _ in parallel_map(started.append, range(10_000)):
        break
    assert len(started) < 20
    assert threading.active_count() == before


def test_libraries_get_one_thread_inside_and_their_own_back_after():
    before = native_threads()
    assert [set(inside) for inside in parallel_map(lambda _: native_threads(), [0])] == [{1}]
    assert native_threads() == before


@given(st.lists(st.integers(0, 4), min_size=1, max_size=30), st.integers(1, 35))
def test_best_first_is_a_stable_sort_cut_short(scores, count):
    expected = sorted(range(len(scores)), key=lambda at: -scores[at])[:count]
    assert best_first(np.array(scores), count).tolist() == expected
