import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

from symbrowser.core.errors import Cancelled
from symbrowser.core.method import Pose
from symbrowser.indexing.method_steps import encode_all, fit_matcher, train_on
from symbrowser.methods.dense_shape.shape_method import DenseShape
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.synthesis.degradation import Degradation, degrade, turn
from tests.support import COPIES, SYMBOL_CLASSES, Listener, symbol

METHOD = DenseShape()
IMAGES = [symbol(name, copy) for name in SYMBOL_CLASSES for copy in range(COPIES)]
LABELS = np.repeat(SYMBOL_CLASSES, COPIES)


def letter_f(seed=0):
    strokes = [np.array([(30, 110), (30, 10), (90, 10)]), np.array([(30, 55), (70, 55)])]
    image = cv2.polylines(np.full((120, 120), 255, np.uint8), strokes, False, 0, 4)
    return degrade(image, Degradation(distortion=0.2), np.random.default_rng(seed))


def described(images):
    return [METHOD.describe(np.ascontiguousarray(image)) for image in images]


def scores(matcher, image, **pose):
    return matcher.scores(described([image])[0], Pose(**pose))


@pytest.fixture(scope="module")
def dictionary():
    return train_on(METHOD, described(IMAGES), seed=0)


@pytest.fixture(scope="module")
def matcher(dictionary):
    return fit_matcher(METHOD, described(IMAGES), dictionary)


@pytest.mark.parametrize("name", SYMBOL_CLASSES)
def test_a_turned_scaled_noisy_outside_query_finds_its_whole_class(matcher, name):
    query = degrade(
        draw_symbol(name, 80), Degradation(angle=130, scale=2.5, noise=0.4), np.random.default_rng(1)
    )
    found = scores(matcher, query)
    assert found[name == LABELS].min() > found[name != LABELS].max()


def test_scores_run_from_zero_to_one_for_the_item_itself(matcher):
    for own, image in enumerate(IMAGES):
        found = scores(matcher, image)
        assert found.argmax() == own
        assert found.min() >= 0 and 0.99 < found.max() <= 1


@pytest.mark.parametrize("rotation", [True, False])
@pytest.mark.parametrize("mirror", [True, False])
def test_each_switch_admits_its_own_poses(dictionary, rotation, mirror):
    poses = [np.asarray, np.rot90, np.fliplr, np.transpose]
    images = [pose(letter_f(seed)) for pose in poses for seed in range(3)]
    matcher = fit_matcher(METHOD, described(images + IMAGES), dictionary)
    found = scores(matcher, letter_f(9), rotation=rotation, mirror=mirror)[:12].reshape(4, 3)
    allowed = np.array([True, rotation, mirror, rotation and mirror])
    assert found[allowed].min() > 0.9
    assert (found[~allowed] < 0.8).all()


@pytest.mark.parametrize("angle", [35, 45, -60, 90, 180])
def test_with_rotation_off_a_tilt_is_forgiven_and_a_turn_is_not(dictionary, angle):
    matcher = fit_matcher(METHOD, described(turn(letter_f(), by, 1) for by in (10, angle)), dictionary)
    tilted, turned = scores(matcher, letter_f(), rotation=False, mirror=False)
    assert turned < 0.8 < 0.95 < tilted


def test_turning_and_mirroring_cost_a_little(dictionary):
    image = letter_f()
    matcher = fit_matcher(METHOD, described([image, np.rot90(image), np.fliplr(image)]), dictionary)
    upright, *others = scores(matcher, image)
    assert all(0.97 < other < upright for other in others)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_collection_tells_like_from_unlike_with_a_foreign_dictionary(dictionary, count):
    images = [letter_f(), symbol("lamp"), symbol("stairs")][:count]
    like, *unlike = scores(fit_matcher(METHOD, described(images), dictionary), letter_f(1))
    assert like > 0.9
    assert all(score < 0.7 for score in unlike)


def test_a_short_shortlist_keeps_the_class_on_top(dictionary):
    found = scores(
        fit_matcher(replace(METHOD, shortlist=6), described(IMAGES), dictionary), symbol("lamp", 9)
    )
    assert set(LABELS[np.argsort(-found)[:COPIES]]) == {"lamp"}


def test_the_sparse_codes_alone_find_the_class(dictionary):
    matcher = fit_matcher(replace(METHOD, shortlist=0, neighbours=0), described(IMAGES), dictionary)
    assert LABELS[scores(matcher, np.rot90(symbol("diode", 9))).argmax()] == "diode"


def test_enriching_keeps_the_old_atoms_and_the_new_ones_serve_the_new_symbols(dictionary):
    newcomers = described(letter_f(seed) for seed in range(8))
    enriched = train_on(METHOD, newcomers, seed=0, start=dictionary)
    old = len(dictionary["atoms"])
    np.testing.assert_allclose(enriched["atoms"][:old], dictionary["atoms"], atol=1e-6)

    def share_of_new_atoms(features):
        bags = encode_all(METHOD, features, enriched)["bags"].astype(float) ** 2
        usage = bags.reshape(len(features), 2, -1, 2).sum(axis=(0, 1, 3))
        return usage[old:].sum() / usage.sum()

    assert share_of_new_atoms(newcomers) > 0.4 > 0.1 > share_of_new_atoms(described(IMAGES))


@pytest.mark.parametrize(
    ("angle", "flip", "words"),
    [(70, False, "clockwise"), (-120, False, "anticlockwise"), (0, True, "mirrored,")],
)
def test_the_overlay_lays_the_hit_on_the_query_and_names_the_pose(matcher, angle, flip, words):
    hit = turn(np.fliplr(letter_f()).copy() if flip else letter_f(), angle, 3)
    overlay, _ = matcher.compare(letter_f(), hit, Pose())
    ours, theirs = overlay.query < 128, overlay.hit < 128
    assert np.sum(ours & theirs) / np.sum(ours | theirs) > 0.75
    assert f" {words}" in overlay.caption
    degrees = re.search(r"(\d+)°", overlay.caption)
    assert (int(degrees[1]) if degrees else 0) == pytest.approx(abs(angle), abs=2)


def test_links_join_the_same_places_and_their_shares_add_up_to_the_score(dictionary):
    query, hit = letter_f(), np.rot90(letter_f()).copy()
    matcher = fit_matcher(METHOD, described([hit]), dictionary)
    parts = matcher.compare(query, hit, Pose())[1].parts
    assert sum(part.share for part in parts) == pytest.approx(scores(matcher, query)[0], abs=0.01)
    x, y, hit_x, hit_y = np.concatenate([part.links for part in parts]).T
    assert np.median(np.hypot(hit_x - y, hit_y - (query.shape[1] - 1 - x))) < 3


def test_points_lie_on_the_pictured_edges_and_their_codes_rebuild_them(matcher):
    (exhibit,) = matcher.inspect(IMAGES[0])
    x, y = np.rint(exhibit.points).astype(int).T
    assert (cv2.erode(exhibit.image, np.ones((7, 7)))[y, x] < 200).all()
    assert np.corrcoef(exhibit.histograms.ravel(), exhibit.reconstructions.ravel())[0, 1] > 0.9


def test_an_atoms_places_are_in_items_that_use_it(matcher):
    usage = matcher.atoms().usage
    atom = int(np.flatnonzero(usage == 3)[0])
    places = matcher.places(atom, IMAGES.__getitem__, 10)
    assert len(places) == 3
    for place in places:
        assert matcher.inspect(IMAGES[place.item])[0].codes[:, atom].any()
        assert place.box.crop(IMAGES[place.item]).min() < 128


def test_map_vectors_put_each_item_beside_its_class(matcher):
    vectors = matcher.vectors(np.arange(len(IMAGES)))
    assert (LABELS[np.argsort(-vectors @ vectors.T)[:, 1]] == LABELS).all()


@pytest.mark.parametrize("stage", ["Comparing codes", "Finding neighbours", "Linking similar symbols"])
def test_every_stage_can_be_cancelled(dictionary, stage):
    with pytest.raises(Cancelled):
        fit_matcher(METHOD, described(IMAGES[:5]), dictionary, Listener(cancel_at=stage))
