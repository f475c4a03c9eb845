import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.special import eval_jacobi

from symbrowser.features.interest_points import scip, sift
from symbrowser.features.log_polar import log_polar_histograms
from symbrowser.features.signatures import generic_fourier, r_transform, smooth_ink, zernike_magnitudes
from symbrowser.features.standard_size import standard_symbol
from symbrowser.samples.symbol_sample import draw_symbol


def paper(height=200, width=200):
    return np.full((height, width), 255, np.uint8)


def test_a_shape_context_by_hand():
    contour = np.array([[0, 0], [0.5, 0.1], [-1, 3], [-1, 2], [1, -3], [9, 9]])
    rings = np.array([[1.0, 4.0]])
    level, turned = (
        log_polar_histograms(np.zeros((1, 2)), np.array([a]), contour, rings, 4) for a in (0, np.pi / 2)
    )
    assert (4 * level[0]).tolist() == [[1, 0, 0, 0], [0, 2, 0, 1]]
    assert (4 * turned[0]).tolist() == [[0, 0, 0, 1], [2, 0, 1, 0]]


@given(st.integers(0, 999))
def test_the_order_of_contour_points_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    points, contour, rings = rng.random((5, 2)), rng.random((50, 2)), np.tile([0.2, 0.5, 1], (5, 1))
    first, second = (
        log_polar_histograms(points, points[:, 0], c, rings, 12) for c in (contour, rng.permutation(contour))
    )
    assert np.array_equal(first, second)


def test_contours_are_inner_and_outer_in_the_original_pixels():
    image = cv2.circle(cv2.circle(paper(500, 900), (600, 200), 150, 0, -1), (600, 200), 90, 255, -1)
    radii = np.linalg.norm(scip(image, 12, 4).contour - (600, 200), axis=1)
    outer = radii > 120
    assert np.abs(radii - np.where(outer, 150, 90)).max() < 5
    assert outer.mean() == pytest.approx(150 / 240, abs=0.03)


def test_the_grid_that_is_shown_is_the_one_that_counted():
    seen = scip(np.pad(draw_symbol("diode", 300), ((9, 70), (200, 0)), constant_values=255), 12, 4)
    again = log_polar_histograms(seen.points, seen.orientations, seen.contour, seen.rings[:, 1:], 12)
    assert np.abs(again - seen.histograms).sum(axis=(1, 2)).mean() < 0.03


def test_orientations_turn_with_the_image():
    image = draw_symbol("diode", 120)
    before, after = scip(image, 12, 4), scip(np.ascontiguousarray(np.rot90(image, -1)), 12, 4)
    distances, partners = KDTree(after.descriptors).query(before.descriptors)
    turns = (after.orientations[partners] - before.orientations)[distances < 0.05] % (2 * np.pi)
    assert np.median(turns) == pytest.approx(np.pi / 2, abs=0.05)


@pytest.mark.parametrize("describe", [lambda image: scip(image, 12, 4), sift])
@pytest.mark.parametrize("ink", [np.s_[100, 5:195], np.s_[7, 7], np.s_[:, :]])
def test_the_plainest_shapes_have_points(describe, ink):
    image = paper()
    image[ink] = 0
    descriptors = describe(image).descriptors
    assert len(descriptors) >= 8 and np.isfinite(descriptors).all() and descriptors.any()


def test_specks_and_grey_paper_leave_the_canvas_alone():
    clean = cv2.rectangle(paper(), (60, 60), (140, 120), 0, 3)
    dirty = np.where(clean, 190, 60).astype(np.uint8)
    dirty[5, 190] = dirty[180, 3] = 60
    assert standard_symbol(dirty, 40, 4).ink == pytest.approx(standard_symbol(clean, 40, 4).ink)


def test_zernike_moments_pick_out_their_own_polynomial():
    radii, angles = (np.arange(64)[:, None] + 0.5) / 64, np.arange(256) * 2 * np.pi / 256
    polar = 1 + radii**2 * eval_jacobi(2, 2, 0, 1 - 2 * radii**2) * np.cos(2 * angles + 1)
    magnitudes = zernike_magnitudes(polar, [(6, 2), (4, 2), (8, 2), (6, 0), (5, 3)])
    assert magnitudes == pytest.approx([1 / (2 * np.sqrt(7)), 0, 0, 0, 0], abs=3e-3)


def test_the_fourier_descriptor_finds_a_threefold_pattern():
    polar = np.tile(0.5 + 0.5 * np.cos(3 * np.arange(256) * 2 * np.pi / 256), (64, 1))
    assert generic_fourier(polar, 2, 4) == pytest.approx(np.array([[0.5, 0, 0, 0.5], [0, 0, 0, 0]]), abs=1e-9)


def test_the_r_transform_is_the_energy_of_the_projections():
    ink = smooth_ink(cv2.line(cv2.line(paper(), (20, 50), (180, 50), 0, 9), (90, 50), (90, 120), 0, 9))
    transform = r_transform(ink)
    along_rows, along_columns = ((ink.sum(axis=axis) ** 2).sum() for axis in (1, 0))
    assert transform[0] / transform[64] == pytest.approx(along_rows / along_columns, rel=0.03)
