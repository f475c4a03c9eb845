import shutil
import string
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from symbrowser.core.errors import SymbrowserError
from symbrowser.synthesis.hands import random_hand, write_word
from symbrowser.synthesis.text import render_word

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")


def distinct(images):
    return {(image.shape, image.tobytes()) for image in images}


def test_renderings_differ_from_each_other_but_not_between_calls():
    renderings = render_word("orders")
    assert len(distinct(renderings)) == len(renderings) > 10
    assert distinct(render_word("  orders\n")) == distinct(renderings)


def test_an_accent_counts_however_it_is_encoded():
    assert (
        distinct(render_word("cafe\u0301"))
        == distinct(render_word("caf\u00e9"))
        != distinct(render_word("cafe"))
    )


@pytest.mark.parametrize(
    "text", ["1755", "I", "-", "New York", "NATO", "straße", "τῆς", "слово", "ÿ", "שלום"]
)
def test_many_kinds_of_text_need_no_installed_font(text):
    renderings = render_word(text)
    assert renderings
    for image in renderings:
        assert (image.dtype, image.ndim, image[0, 0]) == (np.uint8, 2, 255)
        assert image.min() < 128


@pytest.mark.parametrize("face", ["cursive", "scriptc", "futural"])
@pytest.mark.parametrize("copybook", [True, False])
def test_a_hand_writes_every_character_in_its_own_way(face, copybook):
    hand = replace(random_hand(np.random.default_rng(0)), face=face, copybook=copybook)
    characters = string.ascii_letters + string.digits + string.punctuation
    images = [write_word(character, hand, np.random.default_rng(0)) for character in characters]
    assert len(distinct(images)) >= len(characters) - 1  # I and l may be one bare stem


def test_a_users_font_is_added(tmp_path):
    font = Path(shutil.copy(FONTS / "DejaVuSerif.ttf", tmp_path / "skrift æ.TTF"))
    assert distinct(render_word("orders", [font])) > distinct(render_word("orders"))


@pytest.mark.parametrize(
    ("text", "fonts", "cause"),
    [
        ("ab漢", [], r"No font has '漢' \(U\+6F22\)"),
        ("τῆς", [FONTS / "cmr10.ttf"], "cmr10.ttf has no 'ς'"),
        ("word", [Path(__file__)], "as a font"),
        ("word", [FONTS / "missing.ttf"], "missing.ttf"),
        (" \t", [], "type a word"),
        ("\u0301", [], "type a word"),
        ("a" * 101, [], "at most 100"),
    ],
)
def test_what_cannot_be_rendered_is_named(text, fonts, cause):
    with pytest.raises(SymbrowserError, match=cause):
        render_word(text, fonts)
