"""The reader among cut-outs: many hands, adapting, trust, and being taught."""

from dataclasses import replace

import numpy as np
import pytest

import symbrowser
from symbrowser.core.errors import Cancelled, SymbrowserError, UsageError
from symbrowser.core.exhibits import Letters
from symbrowser.core.resources import resource
from symbrowser.methods.reader.head import shipped_head
from symbrowser.search.model import Search
from symbrowser.synthesis.hands import random_hand, write_word
from symbrowser.synthesis.text import in_print
from tests.support import Listener, save_image

WORDS = ("garden", "soldier", "harbour", "morning", "captain", "village", "letters", "winter")
GREEK = ("λόγος", "ψυχή", "θάλασσα", "γλώσσα", "δρόμος", "ξύλο", "φίλος", "ζωή", "πόλεμος", "ήλιος")


def write_hands(folder, hands):
    for number in range(hands):
        rng = np.random.default_rng(number)
        hand = random_hand(rng)
        for word in WORDS:
            save_image(folder / word / f"{number}.png", write_word(word, hand, rng))
    return symbrowser.open_collection(folder)


def write_greek(folder, words=GREEK, copies=3):
    from symbrowser.synthesis.degradation import Degradation, degrade

    for word in words:
        for copy in range(copies):
            image = degrade(
                in_print(word), Degradation(distortion=0.15), np.random.default_rng([copy, len(word)])
            )
            save_image(folder / word / f"{copy}.png", image)
    return symbrowser.open_collection(folder)


def test_the_shipped_weights_are_within_their_limit():
    assert sum(path.stat().st_size for path in resource("models").iterdir()) < 12e6


def test_it_is_the_default_and_finds_words_across_hands_with_probabilities(tmp_path):
    index = symbrowser.build_index(write_hands(tmp_path, 5), kind="words")
    assert index.method_name == "reader"
    assert symbrowser.evaluate(index).map > 0.9
    review = index.review(Search(text="Gärden"))
    assert {hit.item.label for hit in review.counted()} == {"garden"} and len(review.counted()) >= 4
    assert {hit.item.label for hit in index.search(symbrowser.Query(text="*tain, harb*"))} == {
        "captain",
        "harbour",
    }
    assert not index.review(Search(text="kitchen")).counted()
    typed = index.explain(review, 0)[0]
    assert isinstance(typed, Letters) and "".join(letter.character for letter in typed.found) == "garden"
    assert np.all(np.diff([letter.frame for letter in typed.found]) > 0)


def test_it_adapts_without_labels_can_be_cancelled_and_is_saved(tmp_path):
    collection, settings = write_hands(tmp_path / "words", 12), {"rounds": 1}
    with pytest.raises(Cancelled):
        symbrowser.train_dictionary(
            collection, "reader", settings=settings, progress=Listener("Adapting the reader")
        )
    symbrowser.train_dictionary(collection, "reader", settings=settings).save(tmp_path / "a.symdict")
    dictionary = symbrowser.load_dictionary(tmp_path / "a.symdict")
    assert not np.array_equal(dictionary.arrays["weights 0"], shipped_head()["weights 0"])
    index = symbrowser.build_index(collection, dictionary=dictionary)
    assert "English" in index.matcher.state()
    assert symbrowser.evaluate(index, typed=True).map > 0.95
    stale = replace(dictionary, arrays={**dictionary.arrays, "eye": np.array([1])})
    with pytest.raises(SymbrowserError, match="another release"):
        symbrowser.build_index(collection, dictionary=stale)
    looped = replace(
        dictionary, arrays={**dictionary.arrays, "lexicon skips": 0 * dictionary.arrays["lexicon skips"]}
    )
    with pytest.raises(SymbrowserError, match="damaged"):
        symbrowser.build_index(collection, dictionary=looped)


def test_what_it_cannot_read_is_ranked_by_shape_alone(symbols_folder):
    collection = symbrowser.open_collection(symbols_folder)
    reader, shapes = (symbrowser.build_index(collection, name) for name in ("reader", "dense-word"))
    assert "cannot make" in reader.matcher.state()
    query = symbrowser.Query((collection.items[3].load(),))
    np.testing.assert_array_equal(reader.scores(query), shapes.scores(query))
    with pytest.raises(UsageError, match="parts of words"):
        reader.search(symbrowser.Query(text="λα*"))


def test_a_new_alphabet_is_taught_and_never_measured_on_its_own_lessons(tmp_path):
    write_greek(tmp_path / "known")
    project = symbrowser.open_project(tmp_path / "known")
    project.index(kind="words", pages=False)
    with pytest.raises(UsageError, match="nothing to learn"):
        project.teach()
    taught = project.teach(transcriptions=True)
    unseen = symbrowser.build_index(
        write_greek(tmp_path / "new", ("λόφος", "μόλος", "πόλη")), dictionary=taught
    )
    assert [hit.item.label for hit in unseen.search(symbrowser.Query(text="ΛΟΦ*"), top=3)] == ["λόφος"] * 3

    listener = Listener()
    assert symbrowser.evaluate(project.index(), progress=listener).dictionary != taught.title
    assert "untaught" in listener.notes[0]
    assert symbrowser.evaluate(unseen).dictionary == taught.title
