"""The paper's method and its baselines, each held to the invariances that it claims."""

from functools import cache

import numpy as np
import pytest

from symbrowser.core.method import Pose
from symbrowser.indexing.method_steps import fit_matcher, train_on
from symbrowser.methods.registry import make_method
from symbrowser.samples.symbol_sample import draw_symbol, symbol_names
from symbrowser.synthesis.degradation import turn
from tests.support import SYMBOL_CLASSES, Listener, symbol

VISUAL_WORDS = ["scip-ksvd", "scip-kmeans", "sift-ksvd", "sift-kmeans"]
WHOLE_SHAPE = ["shape-context", "zernike-low", "zernike-high", "gfd", "r-signature"]
ORIGINALS = [draw_symbol(name, 160, pen=5) for name in SYMBOL_CLASSES]
CHANGES = {
    "moved": lambda image: np.pad(image, ((90, 3), (0, 41)), constant_values=255),
    "turned": lambda image: turn(image, 37, 1),
    "upside down": lambda image: turn(image, 180, 1),
    "halved": lambda image: turn(image, 0, 0.5),
    "turned and enlarged": lambda image: turn(image, 250, 2.2),
}


@cache
def fitted(name):
    method = make_method(name)
    features = [method.describe(image) for image in ORIGINALS]
    others = [method.describe(symbol(name)) for name in symbol_names()[::2] if method.training_images]
    return method, fit_matcher(method, features, train_on(method, features + others, seed=0))


def misses(name, change):
    method, matcher = fitted(name)
    firsts = [matcher.scores(method.describe(change(image)), Pose()).argmax() for image in ORIGINALS]
    return sum(first != original for original, first in enumerate(firsts))


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", VISUAL_WORDS + WHOLE_SHAPE)
def test_a_changed_copy_finds_its_original(name, change):
    # SIFT sees only a point's surroundings, and on line drawings those are much alike.
    assert misses(name, CHANGES[change]) <= name.startswith("sift")


@pytest.mark.parametrize("name", WHOLE_SHAPE)
def test_a_mirrored_copy_finds_its_original(name):
    assert misses(name, lambda image: image[:, ::-1].copy()) == 0


def test_shape_context_honours_the_switches():
    method, letter = make_method("shape-context"), np.full((90, 60), 255, np.uint8)
    letter[5:85, 5:15] = letter[5:15, 5:55] = letter[40:50, 5:35] = 0
    features = [method.describe(image.copy()) for image in (letter, letter[::-1, ::-1], letter[:, ::-1])]
    matcher = fit_matcher(method, features, {})
    alike = {
        (rotation, mirror): (matcher.scores(features[0], Pose(rotation, mirror)) > 0.9).tolist()
        for rotation, mirror in ((False, False), (True, False), (False, True))
    }
    assert list(alike.values()) == [[True, False, False], [True, True, False], [True, False, True]]


def test_items_beyond_the_shortlist_rank_below_it():
    method = make_method("shape-context", {"shortlist": 2})
    features = [method.describe(image) for image in ORIGINALS]
    short = fit_matcher(method, features, {}).scores(features[0], Pose())
    exact = np.isclose(short, fitted("shape-context")[1].scores(features[0], Pose()))
    assert exact.sum() == 2 and short[exact].min() > short[~exact].max()


@pytest.mark.parametrize("name", [*VISUAL_WORDS, "shape-context"])
def test_shares_add_up_to_the_score(name):
    method, matcher = fitted(name)
    query = symbol("diode")
    scores = matcher.scores(method.describe(query), Pose())
    for hit in (1, 4):
        (exhibit,) = matcher.compare(query, ORIGINALS[hit], Pose())
        assert sum(part.share for part in exhibit.parts) == pytest.approx(scores[hit], abs=1e-5)


def test_reconstructions_are_within_the_error_bound():
    (exhibit,) = fitted("scip-ksvd")[1].inspect(symbol("lamp"))
    residuals = np.linalg.norm(exhibit.histograms - exhibit.reconstructions, axis=(1, 2))
    assert 0.05 < residuals.max() <= 0.1001


def test_places_are_at_points_that_use_the_atom():
    matcher = fitted("scip-ksvd")[1]
    usage = matcher.atoms().usage
    atom = int(np.flatnonzero(usage == 2)[0])
    places = matcher.places(atom, ORIGINALS.__getitem__, 5)
    assert len(places) == 2
    for place in places:
        (seen,), (x, y, width, height) = matcher.inspect(ORIGINALS[place.item]), place.box
        users = seen.points[seen.codes[:, atom] != 0]
        assert np.linalg.norm(users - (x + width / 2, y + height / 2), axis=1).min() < 1.5


def test_three_copies_of_a_square_train_fewer_atoms_and_say_so():
    method, listener = make_method("scip-ksvd"), Listener()
    square = method.describe(np.pad(np.zeros((40, 40), np.uint8), 9, constant_values=255))
    atoms = train_on(method, [square] * 3, seed=0, progress=listener)["atoms"]
    assert len(atoms) < 512 and "of the 512" in listener.notes[0]
    assert np.linalg.norm(atoms, axis=1) == pytest.approx(1, abs=1e-5)
