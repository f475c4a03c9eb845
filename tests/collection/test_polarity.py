import cv2
import numpy as np
import pytest

from symbrowser.collection.decoding.frames import as_image
from symbrowser.samples.symbol_sample import draw_symbol, symbol_names
from tests.collection.drawing import flag


def white(height=100, width=100):
    return np.full((height, width), 255, np.uint8)


def filled(*corners):
    return cv2.fillPoly(white(), [np.array(corners)], 0)


def written_page():
    page = np.full((400, 300), 220, np.uint8)
    for y in range(30, 390, 22):
        cv2.putText(page, "a line of some words", (15, y), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 40)
    return page


def shaded_photograph():
    page = np.repeat(np.linspace(70, 230, 300), 200).reshape(300, 200).astype(np.uint8)
    page[100:160, 50:140][flag() == 0] -= 60
    return page


CASES = {
    "disc touching every side": cv2.circle(white(101, 101), (50, 50), 50, 0, -1),
    "large triangle": filled((0, 99), (99, 99), (70, 0), (30, 0)),
    "bow tie": filled((0, 0), (99, 99), (99, 0), (0, 99)),
    "goblet": filled(
        (0, 0), (99, 0), (90, 40), (55, 50), (55, 85), (99, 99), (0, 99), (45, 85), (45, 50), (9, 40)
    ),
    "square with a margin": filled((12, 12), (88, 12), (88, 88), (12, 88)),
    "empty frame": np.pad(white(), 4),
    "crossed frame": cv2.line(np.pad(white(), 6), (0, 0), (111, 111), 0, 6),
    "symbol in a frame": np.pad(flag(), 6),
    "page with a dark border": np.pad(written_page(), 25, constant_values=15),
    "page on a wide dark table": np.pad(written_page(), 90, constant_values=15),
    "shaded photograph": shaded_photograph(),
    "one row": np.uint8([[255, 255, 0, 255, 255]]),
}


@pytest.mark.parametrize("name", CASES)
def test_an_image_and_its_negative_both_come_out_dark_on_light(name):
    assert np.array_equal(as_image(CASES[name]), CASES[name])
    assert np.array_equal(as_image(255 - CASES[name]), CASES[name])


def test_the_gaps_in_a_heavy_outline_are_paper():
    bars = np.tile(np.pad(white(6, 80), 3), (3, 1))
    assert np.array_equal(as_image(bars), bars)


@pytest.mark.parametrize("negative", [False, True])
def test_symbols_cropped_to_their_ink_come_out_right(negative):
    for name in symbol_names():
        image = draw_symbol(name, 80, pen=2, margin=0)
        assert np.array_equal(as_image(~image if negative else image), image), name
