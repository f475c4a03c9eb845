import numpy as np
import pytest

from symbrowser.synthesis.strokes import draw_strokes, parse_stroke, pose


def ink(text, pen):
    return (255 - draw_strokes([parse_stroke(text)], pen)).sum() / 255


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("line 0 0 60 80", 100),
        ("polygon 0 0 90 0 0 120", 360),
        ("box 0 0 100 50", 300),
        ("box 0 0 100 50 25", 100 + 50 * np.pi),
        ("circle 5 5 50", 100 * np.pi),
        ("ellipse 0 0 60 30", 290.7),
        ("arc 0 0 100 90 180", 50 * np.pi),
        ("curve 0 0 10 0 20 0 30 0 30 20 30 40 30 70", 100),
    ],
)
def test_a_stroke_covers_its_length_times_the_pen(text, length):
    assert ink(text, 3) == pytest.approx(3 * length, rel=0.12)


def test_solid_shapes_are_filled():
    assert ink("solid circle 0 0 39.5", 1) == pytest.approx(np.pi * 40**2, rel=0.02)


def test_a_pose_mirrors_before_it_turns():
    (stroke,) = pose([parse_stroke("line 0 0 1 0")], 2, 90, mirrored=True)
    assert stroke.points[1] == pytest.approx((0, 2))
