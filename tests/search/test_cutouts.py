import shutil

import numpy as np
import pytest

from symbrowser import Query, SymbrowserError, build_index, open_collection
from symbrowser.search.feedback import with_feedback
from symbrowser.search.similarity_map import lay_out
from symbrowser.search.voting import Guess, likeliest_class
from tests.support import Listener, save_image, symbol


@pytest.fixture
def index(symbols_folder):
    return build_index(open_collection(symbols_folder))


def test_a_path_and_an_array_get_the_same_hits_with_the_copy_first(index, symbols_folder):
    hits = index.search(symbols_folder / "lamp" / "2.png", top=4)
    assert hits == index.search(symbol("lamp", 2), top=4)
    assert hits[0].item.name == "lamp/2.png"
    assert [(hit.rank, hit.item.label) for hit in hits] == [(rank, "lamp") for rank in (1, 2, 3, 4)]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_names_and_labels_never_reach_the_ranking(index, tmp_path):
    for number, item in enumerate(reversed(index.items)):
        save_image(tmp_path / f"{number:03}.bmp", item.load())
    renamed, query = build_index(open_collection(tmp_path)), symbol("diode", 99)
    assert [(hit.digest, hit.score) for hit in renamed.search(query, 99)] == [
        (hit.digest, hit.score) for hit in index.search(query, 99)
    ]


def test_ties_do_not_follow_the_files_order(index, monkeypatch):
    monkeypatch.setattr(type(index.matcher), "scores", lambda *_: np.zeros(len(index.items)))
    labels = [hit.item.label for hit in index.search(symbol("sofa"), 99)]
    assert sum(map(str.__eq__, labels, labels[1:])) < 10  # in file order it would be 21


def test_verdicts_lead_and_trail_the_ranking(index):
    example = symbol("earth", 0)
    plain = index.search(example, top=99)
    near, far = plain[1], plain[-1]
    refined = index.search(
        Query((example,), verdicts={near.digest: False, far.digest: True, 12345: True}), top=99
    )
    assert [(hit.item, hit.verdict) for hit in (*refined[:2], refined[-1])] == [
        (plain[0].item, None),
        (far.item, True),
        (near.item, False),
    ]
    assert far.item.label in {hit.item.label for hit in refined[2:8]}


def test_a_rejection_lowers_only_what_is_nearer_to_it():
    likeness = np.array([[1, 0.6, 0.7, 0.7], [0.6, 1, 0.9, 0.3]])
    scores = with_feedback(np.array([0.9, 0.85, 0.8, 0.8]), {1: False}, likeness.__getitem__)
    assert scores[2] < scores[3] == 0.8 and scores[0] == 0.9


def test_a_blank_query_and_a_typed_one_for_symbols_are_refused(index):
    with pytest.raises(SymbrowserError, match="no ink"):
        index.search(np.full((50, 50), 255, np.uint8))
    with pytest.raises(SymbrowserError, match="typed queries need a method for words"):
        index.search(Query(text="valve"))


def test_bad_files_are_listed_and_copies_are_all_found(symbols_folder, tmp_path):
    folder = shutil.copytree(symbols_folder, tmp_path / "c")
    (folder / "empty.png").touch()
    save_image(folder / "blank.png", np.full((20, 20), 255, np.uint8))
    save_image(folder / "København" / "fol. 2r א.PNG", symbol("lamp", 1))
    index = build_index(open_collection(folder))
    assert sorted(file.name for file in index.skipped) == ["blank.png", "empty.png"]
    assert {hit.item.name for hit in index.search(symbol("lamp", 1), 2)} == {
        "lamp/1.png",
        "København/fol. 2r א.PNG",
    }


@pytest.mark.parametrize("method", ["dense-shape", "scip-ksvd"])
def test_a_tiny_collection_still_ranks_sensibly_and_says_how(method, tmp_path):
    names = ("diode", "lamp", "stairs")
    for name in names:
        save_image(tmp_path / f"{name}.png", symbol(name))
    listener = Listener()
    index = build_index(open_collection(tmp_path), method, progress=listener)
    assert [index.search(symbol(name, 7))[0].item.name for name in names] == [f"{name}.png" for name in names]
    assert any("distorted copies" in note for note in listener.notes)


def test_the_nearest_labels_outvote_the_more_numerous():
    assert likeliest_class([None, "a", "a", "b", "b", "b", "b", "b", "c"]) == Guess("a", 2, 7)
    assert likeliest_class([None]) is None


def test_the_map_keeps_classes_together_and_cells_apart(index):
    layout = lay_out(index)
    assert len({tuple(cell) for cell in layout.cells}) == len(index.items)
    labels = np.array([index.items[position].label for position in layout.positions])
    distances = np.linalg.norm(layout.cells[:, None] - layout.cells, axis=2)
    same = labels[:, None] == labels
    assert distances[same].mean() < 0.5 * distances[~same].mean()
    assert list(layout.representatives(100, preferred=[5, 6])) == [5]
