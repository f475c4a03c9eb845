import numpy as np
import pytest

from symbrowser.collection.kinds import guess_kind, holds_pages
from symbrowser.collection.opening import open_collection
from symbrowser.samples.catalogue import write_sample
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.synthesis.text import render_word
from tests.collection.drawing import save, write
from tests.search.sheets import LETTER, letter
from tests.support import save_image


def guesses(folder):
    collection = open_collection(folder)
    return guess_kind(collection), holds_pages(collection)


@pytest.mark.parametrize(
    ("sample", "count", "expected"),
    [
        ("symbols", 40, ("symbols", False)),
        ("words", 30, ("words", False)),
        ("drawings", 1, ("symbols", True)),
    ],
)
def test_the_samples_are_recognised(tmp_path, sample, count, expected):
    write_sample(sample, tmp_path, count=count)
    assert guesses(tmp_path) == expected


def test_wide_symbols_are_not_words(tmp_path):
    for name in ("resistor", "inductor", "fuse", "window", "battery", "sofa", "switch"):
        save(tmp_path / f"{name}.png", draw_symbol(name, 150, margin=5))
    assert guesses(tmp_path) == ("symbols", False)


def test_a_large_symbol_is_not_a_page(tmp_path):
    save(tmp_path / "a.png", draw_symbol("transistor", 1600, pen=25, margin=50))
    assert guesses(tmp_path) == ("symbols", False)


def test_a_written_page_on_a_dark_table(tmp_path):
    word = render_word("orders")[0]
    block = np.pad(word, 20, constant_values=255)
    page = np.tile(block, (2000 // block.shape[0], 1600 // block.shape[1]))
    save(tmp_path / "a.png", np.pad(page, 80))
    assert guesses(tmp_path) == ("words", True)


def test_unreadable_images_are_left_for_indexing_to_report(tmp_path):
    write(tmp_path / "a.png", "")
    assert guesses(tmp_path) == ("symbols", False)


def test_writing_on_ruled_paper_is_words(tmp_path):
    page, words = letter(LETTER * 3)
    first, last = (
        int((255.0 - box.crop(page)).sum(axis=1).argmax()) + box.y for _, box in (words[0], words[-3])
    )
    for y in np.linspace(first, last, 15).astype(int):
        page[y + 6 : y + 8, 20:-20] = 60
    save_image(tmp_path / "1.png", page)
    assert guess_kind(open_collection(tmp_path)) == "words"
