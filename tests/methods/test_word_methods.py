"""What the methods for words promise beyond the contract, on words in many simulated hands."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from symbrowser.core.exhibits import Alignment, HeatMap, Overlay, Picture, SlidingWindow, States
from symbrowser.core.method import Pose
from symbrowser.indexing.method_steps import fit_matcher, train_on
from symbrowser.methods.dense_word.word_method import DenseWord
from symbrowser.methods.papers.dtw_baseline import Dtw
from symbrowser.methods.papers.schmm import Schmm
from symbrowser.synthesis.hands import random_hand, write_word
from symbrowser.synthesis.text import render_word
from tests.support import Listener, query_curve

TEXTS = (
    "harbour",
    "letter",
    "garden",
    "winter",
    "market",
    "bridge",
    "journey",
    "village",
    "orchard",
    "doctor",
)
LABELS = np.repeat(TEXTS, 8)
DENSE, SCHMM = DenseWord(atoms=128), Schmm(gaussians=64)
every_method = pytest.mark.parametrize("method", [DENSE, SCHMM, Dtw()], ids=["dense-word", "schmm", "dtw"])
with_a_dictionary = pytest.mark.parametrize("method", [DENSE, SCHMM], ids=["dense-word", "schmm"])


@cache
def images():
    rng = np.random.default_rng(100)
    return [write_word(str(label), random_hand(rng), rng) for label in LABELS]


@cache
def fitted(method):
    features = [method.describe(image) for image in images()]
    dictionary = train_on(method, features, seed=0)
    return features, dictionary, fit_matcher(method, features, dictionary)


def mean_precision(matcher, features):
    def precision(own):
        scores, relevant = matcher.scores(features[own], Pose()), LABELS[own] == LABELS
        return query_curve(np.delete(scores, own), np.delete(relevant, own)).average_precision

    return np.mean([precision(own) for own in range(0, len(LABELS), 3)])


@pytest.mark.parametrize(
    ("method", "least"),
    [
        (DENSE, 0.95),
        (SCHMM, 0.7),
        (Dtw(), 0.7),
        (replace(SCHMM, features="zoning"), 0.45),
        (Dtw(features="marti-bunke"), 0.45),
    ],
)
def test_words_are_found_across_hands(method, least):
    features, _, matcher = fitted(method)
    assert mean_precision(matcher, features) > least  # chance is 0.14


@every_method
def test_scores_run_from_nought_to_one(method):
    features, _, matcher = fitted(method)
    scores = matcher.scores(features[5], Pose())
    assert scores[5] == pytest.approx(1, abs=0.02)
    assert 0 <= scores.min() <= np.delete(scores, 5).max() < 0.95


@every_method
def test_a_typed_word_finds_its_writings(method):
    scores = fitted(method)[2].typed_scores([method.describe(image) for image in render_word("village")])
    assert query_curve(scores, LABELS == "village").average_precision > 0.8


@every_method
def test_exhibits_fit_their_images(method):
    matcher = fitted(method)[2]
    exhibits = matcher.inspect(images()[0]) + matcher.compare(images()[0], images()[1], Pose())
    shown = {type(exhibit): exhibit for exhibit in exhibits}
    width = shown[Picture].image.shape[1]
    assert len(shown[SlidingWindow].windows) == len(shown[SlidingWindow].cells)
    links = shown[Alignment].links
    assert (np.diff(links, axis=0) >= 0).all()
    assert (links[-1] < (width, shown[Alignment].hit.shape[1])).all()
    assert shown[HeatMap].path[-1].tolist() == [side - 1 for side in shown[HeatMap].values.shape[::-1]]
    if not isinstance(method, Dtw):
        assert shown[States].boundaries[[0, -1]] == pytest.approx([0, width], abs=4)
        assert len(shown[States].boundaries) == len(shown[States].weights) + 1
        np.testing.assert_allclose(shown[States].weights.sum(axis=1), 1, atol=1e-3)


@every_method
def test_the_overlay_closes_a_gap_that_only_the_hit_has(method):
    hand = replace(random_hand(np.random.default_rng(1)), tremor=0.0, joining=0.0)
    query, hit = (
        write_word(text, hand, np.random.default_rng(0)) for text in ("wintergarden", "winter  garden")
    )
    (overlay,) = (one for one in fitted(method)[2].compare(query, hit, Pose()) if isinstance(one, Overlay))
    assert np.corrcoef(overlay.query.ravel(), overlay.hit.ravel())[0, 1] > 0.6


@pytest.mark.parametrize("method", [SCHMM, Dtw()], ids=["schmm", "dtw"])
def test_the_drawn_path_gives_the_score(method):
    features, _, matcher = fitted(method)
    (heat,) = (one for one in matcher.compare(images()[0], images()[9], Pose()) if isinstance(one, HeatMap))
    cost = heat.values[heat.path[:, 1], heat.path[:, 0]].sum() / np.mean(heat.values.shape)
    assert matcher.scores(features[0], Pose())[9] == pytest.approx(np.exp(-cost), rel=1e-4)


@pytest.mark.parametrize("compression", [0.02, 0.3, 1.0])
def test_the_compression_factor_sets_the_number_of_states(compression):
    features, dictionary, _ = fitted(SCHMM)
    states = replace(SCHMM, compression=compression).encode(features[:1], dictionary)["states"]
    assert len(states[0]) == max(1, round(compression * len(features[0].frames.cells)))


def test_too_few_frames_give_fewer_gaussians_and_a_note():
    listener = Listener()
    dictionary = train_on(Schmm(), fitted(SCHMM)[0][:2], seed=0, progress=listener)
    assert len(dictionary["means"]) < 256
    assert "not 256" in listener.notes[0]


@with_a_dictionary
def test_atoms_are_pictured_and_lead_to_inked_places(method):
    matcher = fitted(method)[2]
    atoms = matcher.atoms()
    assert len(atoms.pictures) == len(atoms.usage)
    assert 0 < atoms.usage.max() <= len(LABELS)
    places = matcher.places(int(atoms.usage.argmax()), images().__getitem__, 5)
    assert len({place.item for place in places}) == 5
    for place in places:
        crop = place.box.crop(images()[place.item])
        assert crop.min() < 128
        assert crop.size < images()[place.item].size / 2


@with_a_dictionary
def test_enriching_with_other_words_forgets_nothing(method):
    features, dictionary, matcher = fitted(method)
    others = [method.describe(image) for text in ("1755", "τῆς") for image in render_word(text)]
    enriched = train_on(method, others, seed=0, start=dictionary)
    assert any(not np.array_equal(enriched[name], dictionary[name]) for name in dictionary)
    after = mean_precision(fit_matcher(method, features, enriched), features)
    assert after > mean_precision(matcher, features) - 0.03


def test_learning_from_neighbours_widens_the_gap_between_classes():
    def gap(method):
        signatures = fitted(method)[2].vectors(np.arange(len(LABELS)))
        same = LABELS[:, None] == LABELS
        return (signatures @ signatures.T)[same].mean() - (signatures @ signatures.T)[~same].mean()

    assert gap(DENSE) > gap(replace(DENSE, lessons="none")) + 0.03


def test_a_short_shortlist_keeps_the_best_hits_and_ranks_all_the_rest():
    features, dictionary, _ = fitted(DENSE)
    short, whole = (
        fit_matcher(replace(DENSE, shortlist=size, neighbours=0), features, dictionary).scores(
            features[0], Pose()
        )
        for size in (12, 80)
    )
    assert np.argsort(-short)[:5].tolist() == np.argsort(-whole)[:5].tolist()
    assert len(set(short)) == len(LABELS)
