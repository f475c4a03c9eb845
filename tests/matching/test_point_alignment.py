import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.matching.point_alignment import align

POINTS = 40
_rng = np.random.default_rng(0)
_angles = _rng.uniform(0, 2 * np.pi, POINTS)
QUERY = np.array([*_rng.normal(0, 0.7, (2, POINTS)), np.cos(_angles), np.sin(_angles)], np.float32)
ORDER = _rng.permutation(POINTS)
COSINES = np.eye(POINTS, dtype=np.float32)[None, ORDER]


def shuffled_copy(affine):
    tangents = affine[:, :2] @ QUERY[2:]
    moved = np.vstack([affine[:, :2] @ QUERY[:2] + affine[:, 2:], tangents / np.hypot(*tangents)])
    return np.ascontiguousarray(moved[None, :, ORDER], np.float32)


@given(st.floats(0, 2 * np.pi), st.floats(0.9, 1.1))
def test_it_recovers_a_planted_map_and_the_partners(angle, stretch):
    cos, sin = np.cos(angle), np.sin(angle)
    planted = np.array([[stretch * cos, -sin, 0.05], [stretch * sin, cos, -0.05]])
    fit = align(COSINES, QUERY, shuffled_copy(planted), rounds=4)
    pose = fit.scores[0].argmax()
    np.testing.assert_allclose(fit.maps[0, pose], planted, atol=0.01)
    np.testing.assert_array_equal(fit.partners[0, pose], [np.argsort(ORDER), ORDER])
    assert fit.scores[0, pose] == pytest.approx(1, abs=1e-3)


def test_the_upright_alignment_does_not_follow_a_quarter_turn():
    upright, turned = align(COSINES, QUERY, shuffled_copy(np.array([[0, -1, 0], [1, 0, 0]]))).scores[0]
    assert upright < 0.6 < 0.99 < turned


def test_a_worked_score():
    """Every pair lies exactly and has a cosine of 0.4: 1 - (0.6 / 1.2) ** 2."""
    scores = align(0.4 * COSINES, QUERY, shuffled_copy(np.eye(2, 3))).scores
    np.testing.assert_allclose(scores, [[0.75, 0]], atol=1e-3)
