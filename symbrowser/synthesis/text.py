"""Renders a typed word as images that can query handwriting."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from symbrowser.core.arrays import Image
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.patterns import LONGEST_TERM, Term
from symbrowser.synthesis.hands import can_write, random_hand, write_word

_HANDS = 24
_FONT_PIXELS = 48
_MARGIN = 6
_SPARE_FONTS = ("DejaVuSerif-Italic.ttf", "DejaVuSans-Oblique.ttf", "STIXGeneralItalic.ttf", "DejaVuSans.ttf")
"""matplotlib ships these, so scripts that the simulated hands lack need no installed font."""


def render_word(text: str, fonts: Sequence[Path] = ()) -> list[Image]:
    """Return the word in the given font files and in simulated hands, always the same ones.

    The case of the first letter varies, since a word may start a sentence.
    """
    text = " ".join(unicodedata.normalize("NFC", text).split())
    Term(text).check()
    spellings = _spellings(text)
    written = _handwritten([spelling for spelling in spellings if can_write(spelling)])
    coverage = {font: characters_in(font) for font in (*fonts, *([] if can_write(text) else _spare_fonts()))}
    printed = [
        _printed(spelling, font)
        for font, characters in coverage.items()
        for spelling in spellings
        if set(spelling) <= characters
    ]
    if not printed and not written:
        raise SymbrowserError(_lacking(text, list(coverage.values())))
    for font in fonts:
        if lacking := set(text) - coverage[font]:
            raise SymbrowserError(
                f"{font.name} has no {_named(lacking)}: leave it out, or choose another font."
            )
    return printed + written


def in_print(text: str) -> Image:
    """Return a picture of a typed query, to stand for it on screen and in figures."""
    return _printed(" ".join(text.split())[:LONGEST_TERM], _spare_fonts()[0 if text.isascii() else 1])


def _spellings(text: str) -> list[str]:
    others = (text.lower(), text.capitalize()) if text.isupper() else (text[0].swapcase() + text[1:],)
    return list(dict.fromkeys((text, *others)))


def _handwritten(spellings: list[str]) -> list[Image]:
    """Every hand writes one spelling; the first has two shares."""
    turns = spellings + spellings[:1]
    generators = map(np.random.default_rng, range(_HANDS if spellings else 0))
    return [write_word(turns[n % len(turns)], random_hand(rng), rng) for n, rng in enumerate(generators)]


def _spare_fonts() -> list[Path]:
    import matplotlib

    return [Path(matplotlib.get_data_path(), "fonts", "ttf", name) for name in _SPARE_FONTS]


def characters_in(font: Path) -> set[str]:
    from matplotlib.ft2font import FT2Font

    try:
        with font.open("rb") as file:
            return set(map(chr, FT2Font(file).get_charmap())) | {" "}
    except (OSError, RuntimeError) as error:
        raise SymbrowserError(f"Cannot read {font} as a font: choose a TrueType or OpenType file.") from error


def _printed(text: str, path: Path) -> Image:
    with path.open("rb") as file:
        font = ImageFont.truetype(file, _FONT_PIXELS)
    left, top, right, bottom = map(int, font.getbbox(text))
    page = Pillow.new("L", (right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN), 255)
    ImageDraw.Draw(page).text((_MARGIN - left, _MARGIN - top), text, fill=0, font=font)
    return np.array(page)


def _lacking(text: str, coverage: list[set[str]]) -> str:
    if nowhere := set(text).difference(*coverage):
        return f"No font has {_named(nowhere)}: give a font file that does."
    return f"No one font has all of '{text}': give a font file that does."


def _named(characters: set[str]) -> str:
    return ", ".join(f"'{character}' (U+{ord(character):04X})" for character in sorted(characters))
