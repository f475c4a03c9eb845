from collections import Counter

import numpy as np
import pytest

from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import Cancelled, SymbrowserError, UsageError
from symbrowser.samples.catalogue import write_sample
from symbrowser.samples.symbol_sample import draw_symbol, symbol_names, symbol_strokes
from tests.support import Listener


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.png")}


def test_every_design_fills_its_square_and_has_its_own_name():
    names = symbol_names()
    assert len(set(names)) == len(names) >= 50
    for name in names:
        points = np.concatenate([stroke.points for stroke in symbol_strokes(name)])
        assert 40 <= np.abs(points).max() <= 50.01, name


def test_a_posed_symbol_is_the_plain_one_mirrored_and_turned():
    expected = np.rot90(np.fliplr(draw_symbol("transistor", 100))).astype(int)
    assert np.abs(draw_symbol("transistor", 100, angle=90, mirrored=True) - expected).mean() < 4


def test_the_default_sample_is_labelled_distinct_and_marked(tmp_path):
    write_sample("symbols", tmp_path)
    collection = open_collection(tmp_path)
    assert Counter(item.label for item in collection.items) == dict.fromkeys(symbol_names(), 8)
    assert len({item.load().tobytes() for item in collection.items}) == len(collection.items)
    assert (collection.synthetic, collection.notes) == (True, ())


@pytest.mark.parametrize("count", [1, 37])
def test_the_seed_alone_decides_the_images(tmp_path, monkeypatch, count):
    for name, threads, seed in (("a", 1, 5), ("b", 3, 5), ("c", 1, 6)):
        monkeypatch.setenv("SYMBROWSER_THREADS", str(threads))
        write_sample("symbols", tmp_path / name, seed=seed, count=count)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    assert len(contents(tmp_path / "a")) == count


def test_cancelling_leaves_nothing(tmp_path):
    with pytest.raises(Cancelled):
        write_sample("symbols", tmp_path, progress=Listener(cancel_at="Drawing symbols"))
    assert list(tmp_path.iterdir()) == []


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(SymbrowserError, match="not empty"):
        write_sample("symbols", tmp_path)
    with pytest.raises(UsageError, match="symbols, words, drawings"):
        write_sample("cats", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
