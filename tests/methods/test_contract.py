"""What every method in the table promises, through the path that users take."""

import numpy as np
import pytest

import symbrowser
from symbrowser.core.exhibits import Correspondences, InterestPoints
from symbrowser.methods.registry import METHODS, make_method
from tests.support import save_image

every_method = pytest.mark.parametrize("name", METHODS)
with_a_dictionary = pytest.mark.parametrize(
    "name", [name for name in METHODS if make_method(name).training_images]
)


@pytest.fixture
def collection(name, request):
    return symbrowser.open_collection(request.getfixturevalue(f"{METHODS[name].kind}_folder"))


def odd_images():
    line, dot = np.full((40, 300), 255, np.uint8), np.full((9, 9), 255, np.uint8)
    line[20, 10:290] = dot[4, 4] = 0
    return [line, line.T.copy(), dot, np.tile(np.array([255, 0, 255], np.uint8), (60, 1))]


@every_method
def test_it_finds_the_class_and_explains_itself(name, collection):
    index = symbrowser.build_index(collection, name)
    assert symbrowser.evaluate(index).map > 0.35  # chance is below 0.25
    query, hit = index.items[0].load(), index.items[1].load()
    own = index.matcher.scores(index.method.describe(query), symbrowser.Pose())
    assert own.argmax() == index.manifest.rows[0]
    assert len(index.matcher.vectors(np.arange(3))) == 3
    inspected, compared = index.matcher.inspect(query), index.matcher.compare(query, hit, symbrowser.Pose())
    assert inspected and compared
    for exhibit in inspected + compared:
        if isinstance(exhibit, InterestPoints):
            assert (
                np.abs(exhibit.contour - np.divide(exhibit.image.shape[::-1], 2)) <= max(exhibit.image.shape)
            ).all()
        if isinstance(exhibit, Correspondences):
            assert exhibit.parts
    for image in odd_images():
        assert np.isfinite(index.scores(symbrowser.Query((image,)))).all()
        assert index.matcher.inspect(image) and index.matcher.compare(image, hit, symbrowser.Pose())


@every_method
def test_a_collection_of_one_finds_itself(name, collection, tmp_path):
    image = collection.items[0].load()
    save_image(tmp_path / "only.png", image)
    (hit,) = symbrowser.build_index(symbrowser.open_collection(tmp_path), name).search(image)
    assert hit.item.name == "only.png"
    assert np.isfinite(hit.score)


@with_a_dictionary
def test_the_seed_alone_decides_and_the_dictionary_travels(name, collection, tmp_path, monkeypatch):
    query = symbrowser.Query((collection.items[5].load(),))
    monkeypatch.setenv("SYMBROWSER_THREADS", "1")
    alone = symbrowser.build_index(collection, name, seed=3)
    monkeypatch.setenv("SYMBROWSER_THREADS", "3")
    monkeypatch.setenv("SYMBROWSER_CACHE", str(tmp_path / "other"))
    symbrowser.train_dictionary(collection, name, seed=3).save(tmp_path / "saved")
    together = symbrowser.build_index(collection, dictionary=tmp_path / "saved")
    np.testing.assert_array_equal(alone.scores(query), together.scores(query))

    enriched = symbrowser.train_dictionary(collection, start=together.dictionary, seed=4)
    assert enriched.images == 2 * together.dictionary.images
    assert symbrowser.evaluate(symbrowser.build_index(collection, dictionary=enriched)).map > 0.35
