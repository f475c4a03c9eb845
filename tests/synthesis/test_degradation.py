import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.synthesis.degradation import Degradation, degrade
from tests.collection.drawing import flag

FRAME = np.pad(np.full((52, 112), 255, np.uint8), 4)
"""Ink right up to the edges, where cropping would show."""


def degraded(image, seed=0, **amounts):
    return degrade(image, Degradation(**amounts), np.random.default_rng(seed))


def ink(image):
    return (255 - image).sum() / 255


def test_no_degradation_is_a_copy():
    image = flag()
    assert np.array_equal(degraded(image), image)
    assert not np.shares_memory(degraded(image), image)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_right_angles_are_exact_and_anticlockwise(turns):
    assert np.array_equal(degraded(flag(), angle=90 * turns), np.rot90(flag(), turns))


@given(angle=st.floats(-360, 360), scale=st.floats(0.3, 3))
def test_turning_and_scaling_lose_no_ink(angle, scale):
    assert ink(degraded(FRAME, angle=angle, scale=scale)) == pytest.approx(ink(FRAME) * scale**2, rel=0.07)


def test_new_corners_match_grey_paper():
    assert degraded(np.minimum(flag(), 180), angle=45).max() == 180


@given(seed=st.integers(0, 10**6))
def test_distortion_bends_a_frame_but_never_breaks_it(seed):
    bent = degraded(FRAME, seed, distortion=1)
    outside_and_inside = (
        cv2.connectedComponents(np.pad(bent > 160, 1, constant_values=1).view(np.uint8))[0] - 1
    )
    assert outside_and_inside == 2
    assert not np.array_equal(bent, FRAME)


def test_noise_grows_with_the_amount_and_gathers_at_edges():
    image = np.full((200, 200), 255, np.uint8)
    image[:, :100] = 0
    flipped = [(degraded(image, noise=amount) != image).mean(axis=0) for amount in (1e-9, 0.3, 1)]
    assert flipped[0].sum() == 0 < flipped[1].sum() < flipped[2].sum()
    assert flipped[2][100] > 10 * flipped[2][150:].mean()
    assert flipped[2][150:].mean() == pytest.approx(0.02, abs=0.008)


@pytest.mark.parametrize("image", [flag(), flag()[:, 9:12], np.zeros((1, 1), np.uint8)])
def test_a_seed_fixes_the_result_for_any_size(image):
    amounts = {"angle": 33, "scale": 0.6, "distortion": 0.7, "noise": 0.5}
    assert np.array_equal(degraded(image, **amounts), degraded(image, **amounts))
