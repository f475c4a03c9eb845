import cv2
import numpy as np
import pytest

from symbrowser.features.edge_contexts import RING_EDGES, edge_contexts, mirrored_contexts, polar_histograms
from symbrowser.features.outline import Outline, mirror_points, trace_outline
from symbrowser.samples.symbol_sample import draw_symbol


def paper():
    return np.full((300, 500), 255, np.uint8)


def flag():
    corners = np.array([(150, 40), (330, 90), (190, 150), (200, 260), (150, 260)])
    return cv2.fillPoly(paper(), [corners], 0)


def test_a_disc_becomes_the_unit_circle():
    outline = trace_outline(cv2.circle(paper(), (320, 140), 90, 0, -1))
    x, y, along_x, along_y = outline.points
    np.testing.assert_allclose(np.hypot(x, y), 1, atol=0.02)
    np.testing.assert_allclose(x * along_x + y * along_y, 0, atol=0.1)
    np.testing.assert_allclose(outline.to_frame @ [320, 140, 1], [0, 0, 1], atol=0.02)


@pytest.mark.parametrize(("unstretch", "aspect"), [(0, 3), (0.5, 3 / 2.4**0.5), (1, 3 / 2.4)])
def test_unstretching_rounds_an_ellipse(unstretch, aspect):
    """Along its edge, an ellipse of 3 to 1 has standard deviations of 2.4 to 1."""
    image = cv2.ellipse(paper(), (250, 150), (180, 60), 0, 0, 360, 0, -1)
    width, height = np.ptp(trace_outline(image, unstretch=unstretch, focus=False).edges[:2], axis=1)
    assert width / height == pytest.approx(aspect, rel=0.05)


def test_focus_keeps_a_long_lead_from_moving_the_centre():
    image = cv2.line(cv2.circle(paper(), (100, 150), 60, 0, 3), (160, 150), (400, 150), 0, 3)
    focused, plain = (np.linalg.inv(trace_outline(image, focus=on).to_frame)[0, 2] for on in (True, False))
    assert focused - 100 < (plain - 100) / 2


def test_one_edge_lands_in_the_bins_worked_by_hand():
    """The point heads down the screen; the edge lies in ring 2, in the middle of the second sector."""
    bearing = np.pi / 2 + 1.5 * np.pi / 4
    points = np.array([[0], [0], [0], [1]], np.float32)
    edges = np.array([[0.52 * np.cos(bearing)], [0.52 * np.sin(bearing)], [1], [0]], np.float32)
    contexts = edge_contexts(Outline(edges, points, np.zeros((1, 2, 1), np.float32), np.eye(3)))
    assert RING_EDGES[2] < 0.52 < RING_EDGES[3]
    assert np.unravel_index(polar_histograms(contexts).argmax(), (4, 8)) == (2, 1)
    assert np.unravel_index(contexts.argmax(), (4, 8, 4)) == (2, 1, 2)  # it runs at a right angle


def test_the_order_of_the_edge_points_does_not_matter():
    outline = trace_outline(draw_symbol("diode", 100))
    backwards = Outline(outline.edges[:, ::-1].copy(), outline.points, outline.paths, outline.to_frame)
    np.testing.assert_allclose(edge_contexts(backwards), edge_contexts(outline), atol=1e-5)


def mean_difference(contexts, places, other):
    nearest = np.linalg.norm(places[:, :, None] - other.points[:2, None], axis=0).argmin(axis=1)
    return np.linalg.norm(contexts - edge_contexts(other)[nearest], axis=1).mean()


def test_turning_the_image_leaves_the_contexts_as_they_were():
    outline, turned = trace_outline(flag()), trace_outline(np.rot90(flag()).copy())
    x, y = outline.points[:2]
    assert mean_difference(edge_contexts(outline), np.array([y, -x]), turned) < 0.2


def test_mirrored_contexts_are_those_of_the_mirrored_image():
    outline, flipped = trace_outline(flag()), trace_outline(flag()[:, ::-1].copy())
    contexts, places = edge_contexts(outline), mirror_points(outline.points)[:2]
    assert mean_difference(mirrored_contexts(contexts), places, flipped) < 0.2
    assert mean_difference(contexts, places, flipped) > 0.6
