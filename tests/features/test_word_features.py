from dataclasses import replace

import cv2
import numpy as np
import pytest

from symbrowser.core.geometry import Box
from symbrowser.features.word_frames import FEATURE_SETS, MARTI_BUNKE_NAMES, gradient_directions
from symbrowser.features.word_normalisation import HEIGHT, WIDEST, normalise_word
from symbrowser.features.word_patches import patch_frames, word_patches
from symbrowser.synthesis.hands import random_hand, write_word

HAND = replace(random_hand(np.random.default_rng(0)), copybook=False, slant=0.0, width=1.0, size=24.0)


def written(text="handle", **changes):
    return np.pad(
        write_word(text, replace(HAND, **changes), np.random.default_rng(0)), 20, constant_values=255
    )


def likeness(image, other):
    """The correlation of two normalised words, blurred and brought to one width."""
    inks = [cv2.resize(normalise_word(one).ink, (200, HEIGHT)) for one in (image, other)]
    return np.corrcoef([cv2.GaussianBlur(ink, (0, 0), 2).ravel() for ink in inks])[0, 1]


def skewed(image, slope):
    size = image.shape[1], image.shape[0] + 30
    return cv2.warpAffine(image, np.array([[1, 0, 0], [slope, 1, 0]]), size, borderValue=255)


@pytest.mark.parametrize(
    "change",
    [
        lambda image: written(slant=0.7),
        lambda image: written(slant=-0.3),
        lambda image: skewed(image, 0.08),
        lambda image: cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        lambda image: cv2.resize(image, None, fx=14, fy=14),
        lambda image: image // 4 + 150,
        lambda image: np.pad(image, ((300, 5), (7, 400)), constant_values=255),
    ],
    ids=["slanted", "backhand", "skewed", "small", "huge", "faint", "margins"],
)
def test_normalising_undoes(change):
    assert likeness(written(), change(written())) > 0.85 > 0.6 > likeness(written(), written("quarry"))


def test_even_spacing_brings_a_wide_hand_nearer_to_a_narrow_one():
    def ratio(even_spacing):
        wide, narrow = (normalise_word(written(width=width), even_spacing=even_spacing) for width in (2, 1))
        return wide.ink.shape[1] / narrow.ink.shape[1]

    assert ratio(True) < 1.4 < 1.6 < ratio(False)


def test_strokes_from_the_lines_above_and_below_are_erased():
    crowded = written()
    crowded[:14, 60:64] = crowded[-14:, 90:94] = 0
    np.testing.assert_array_equal(normalise_word(crowded).ink, normalise_word(written()).ink)


def test_a_tight_crop_keeps_its_accent():
    loose = written("énorme")
    tight = Box(*cv2.boundingRect((loose < 255).view(np.uint8))).crop(loose)
    assert normalise_word(tight).ink.sum() == pytest.approx(normalise_word(loose).ink.sum(), rel=0.01)
    assert normalise_word(tight).ink[:12].max() > 0.5


def test_a_box_maps_back_to_the_source():
    image = cv2.resize(written("mime", slant=0.6, copybook=False), None, fx=3, fy=3)
    word = normalise_word(image)
    _, _, stats, _ = cv2.connectedComponentsWithStats((word.ink > 0.3).view(np.uint8))
    _, _, source_stats, centres = cv2.connectedComponentsWithStats((image < 128).view(np.uint8))
    box = word.source_box(Box(*stats[stats[:, 4].argmin(), :4]), image)  # the dot of the i
    x, y = centres[source_stats[:, 4].argmin()]
    assert box.x < x < box.x + box.width < box.x + 80
    assert box.y < y < box.y + box.height < box.y + 80


@pytest.mark.parametrize("shape", [(1, 1), (60, 3), (2, 9000), (3000, 1)])
@pytest.mark.parametrize("solid", [True, False])
def test_any_image_gives_finite_features(shape, solid):
    image = np.zeros(shape, np.uint8) if solid else np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    ink = normalise_word(image).ink
    assert len(ink) == HEIGHT
    assert ink.shape[1] <= WIDEST
    for frames in [*(features(ink, 32, 3) for features in FEATURE_SETS.values()), patch_frames(ink)]:
        assert frames.cells.min() >= 0
        assert frames.cells.max() <= 1 + 1e-6
    assert np.isfinite(word_patches(ink).histograms).all()


@pytest.mark.parametrize(("degrees", "expected"), [(0, {0: 1}), (90, {2: 1}), (-22.5, {7: 0.5, 0: 0.5})])
def test_a_ramp_falls_in_its_nearest_directions(degrees, expected):
    y, x = np.mgrid[:21, :21]
    ramp = (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))).astype(np.float32)
    shares = gradient_directions(ramp, 1)[10, 10]
    np.testing.assert_allclose(shares / shares.sum(), [expected.get(bin, 0) for bin in range(8)], atol=0.01)


def bar():
    ink = np.zeros((HEIGHT, 40), np.float32)
    ink[18:46, 16:20] = 1
    return ink


def test_zoning_fits_its_grid_to_the_ink():
    frames = FEATURE_SETS["zoning"](bar(), 16, 4)
    assert frames.windows[5].tolist() == [12, 16, 16, 32]
    expected = np.outer([6, 8, 8, 6], [0, 1, 0, 0]) / 28
    np.testing.assert_allclose(frames.cells[5, :, :, 0] ** 2, expected, atol=1e-6)


def test_lgh_sees_a_bars_two_edges():
    cells = FEATURE_SETS["lgh"](bar(), 32, 2).cells[9]
    assert np.linalg.norm(cells) == pytest.approx(1)
    assert cells[1:3, 1].argmax(axis=1).tolist() == [0, 0]
    assert cells[1:3, 2].argmax(axis=1).tolist() == [4, 4]


def test_marti_bunke_measures_a_column():
    measured = dict(
        zip(MARTI_BUNKE_NAMES, FEATURE_SETS["marti-bunke"](bar(), 32, 1).vectors[17], strict=True)
    )
    expected = [2 * 28 / 64, 0.5, 3 * 28 / 64 / 12**0.5, 18 / 64, 46 / 64, 0.5, 0.5, 0.25, 0.5]
    assert measured == pytest.approx(dict(zip(MARTI_BUNKE_NAMES, expected, strict=True)), abs=0.005)


def test_patches_lie_on_the_ink():
    patches = word_patches(bar())
    np.testing.assert_allclose(np.average(patches.centres, 0, patches.strengths), [17.5, 31.5], atol=0.5)
    np.testing.assert_allclose(np.linalg.norm(patches.histograms, axis=1), 1, atol=1e-4)
