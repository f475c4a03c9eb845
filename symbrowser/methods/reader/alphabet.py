"""What the reader can say. A character is a plain letter, a case and an accent, each read by itself."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array

BLANK, SPACE, OTHER_SIGN = 0, 1, 2
PUNCTUATION = ".,;:!?'\"()-&/+=%"
LATIN = "\0 ¤" + PUNCTUATION + "0123456789abcdefghijklmnopqrstuvwxyzßþ"
FIRST_LETTER = LATIN.index("0")
"""Classes from here on are parts of words."""
ACCENTS = "\0\u0301\u0300\u0302\u0308\u0303\u0327\u030a\u030c\u0328\u0337\u0304"
"""None, acute, grave, circumflex, diaeresis, tilde, cedilla, ring, caron, ogonek, stroke, and any other."""

# The network's outputs for a frame. The letters come last, so that a new alphabet can be appended.
CAPITAL, UPSIDE_DOWN, INKED, TOP, BOTTOM = range(5)
ACCENT_OUTPUTS = slice(5, 5 + len(ACCENTS))
LETTER_OUTPUTS = slice(ACCENT_OUTPUTS.stop, None)

_PLAIN = str.maketrans(
    {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ı": "i", "ς": "σ", "¬": "-", "\u00ad": "-"}
    | {stroked: plain + "\u0337" for stroked, plain in zip("øØłŁđĐðÐ", "oOlLdDdD", strict=True)}
    | dict.fromkeys("‘’‚`´", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑–—−", "-")
)


@dataclass(frozen=True)
class Spelling:
    """A text as the reader's classes, one entry a character."""

    letters: Array
    capitals: Array
    accents: Array

    def __len__(self) -> int:
        return len(self.letters)


def decomposed(text: str) -> str:
    """Return the text with its accents as combining marks, plain punctuation, and single spaces."""
    return " ".join(unicodedata.normalize("NFKD", text.translate(_PLAIN)).translate(_PLAIN).split())


def folded(text: str) -> str:
    """Return the text without case or accents."""
    return "".join(c for c in decomposed(text.lower()) if not unicodedata.combining(c))


def spell(text: str, alphabet: str = LATIN) -> Spelling:
    """Characters that the alphabet lacks become `OTHER_SIGN`."""
    rows: list[list[int]] = []
    for character in decomposed(text):
        if not unicodedata.combining(character):
            letter = alphabet.find(character.lower(), SPACE)
            rows.append([letter if letter > 0 else OTHER_SIGN, character.isupper(), 0])
        elif rows and not rows[-1][2]:
            rows[-1][2] = ACCENTS.find(character) % len(ACCENTS)
    return Spelling(*np.array(rows, np.int64).reshape(-1, 3).T.copy())
