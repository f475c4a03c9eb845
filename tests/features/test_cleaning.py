import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.features.cleaning import ink_mask


def ring(side=400, radius=150, pen=4):
    return cv2.circle(np.full((side, side), 255, np.uint8), (side // 2, side // 2), radius, 0, pen)


def assert_is_the_ring(image, radius):
    """The mask's ink, mapped back to the image, lies on the circle and goes all the way round."""
    mask, to_mask = ink_mask(image)
    rows, columns = np.nonzero(mask)
    x, y, _ = np.linalg.solve(to_mask, [columns, rows, np.ones(len(rows))]) - len(image) // 2
    assert np.mean(np.abs(np.hypot(x, y) / radius - 1) < 0.08) > 0.97
    assert np.histogram(np.arctan2(y, x), 24, (-np.pi, np.pi))[0].all()
    assert np.ptp(columns) > 100  # of 160: specks close by may stay


@pytest.mark.parametrize("radius", [150, 60])
@pytest.mark.parametrize(("pepper", "salt"), [(0.0002, 0), (0.02, 0.02), (0.3, 0), (0, 0.75)])
def test_a_ring_is_found_under_noise(pepper, salt, radius):
    image = ring(radius=radius, pen=3)
    chance = np.random.default_rng(0).random(image.shape)
    assert_is_the_ring(np.where(chance < pepper, 0, np.where(chance > 1 - salt, 255, image)), radius)


def test_a_hairline_survives_beside_solid_ink_in_a_large_scan():
    image = ring(3000, 1400, pen=1)
    image[1490:1530, 2880:2920] = 0
    assert_is_the_ring(image, 1400)


def test_faint_ink_on_grey_paper_gives_the_same_mask():
    faint = np.where(ring(200, 80) == 0, 140, 170).astype(np.uint8)
    np.testing.assert_array_equal(ink_mask(faint)[0], ink_mask(ring(200, 80))[0])


def test_a_dot_beside_the_symbol_is_kept():
    image = cv2.circle(ring(), (200, 20), 4, 0, -1)
    assert cv2.connectedComponents(ink_mask(image)[0])[0] == 3  # with the paper


@given(st.integers(1, 400), st.integers(1, 400), st.floats(0, 1), st.integers(0, 99))
def test_any_image_leaves_some_ink(height, width, share, seed):
    image = np.where(np.random.default_rng(seed).random((height, width)) < share, 0, 255).astype(np.uint8)
    mask, to_mask = ink_mask(image)
    assert mask.any() and np.isfinite(to_mask).all()
