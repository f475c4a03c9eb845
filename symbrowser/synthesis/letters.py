"""The letter forms that simulated hands choose from: our own quick hand, and Hershey's stroke fonts.

Forms are upright, with y pointing up from the baseline, and an 'o' one unit high.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from HersheyFonts import HersheyFonts

from symbrowser.core.arrays import Array
from symbrowser.core.resources import resource

_HERSHEY_FACES = {"cursive": (9, 0.4), "scriptc": (9, 0.4), "futural": (14, 0.0)}
"""Each face's height of an 'o', and its slant."""
_HERSHEY_BASELINE = 9
_POINTS_A_SPAN = 4


@dataclass(frozen=True)
class Form:
    strokes: list[Array]
    """Each (points, 2), starting at x = 0. A join enters the first and leaves the last."""
    marks: list[Array]
    """Dots and bars, which are never joined."""
    width: float
    joins: bool


@cache
def quick_forms() -> dict[str, list[Form]]:
    """Return the forms of the small letters and the combining accents."""
    forms: dict[str, list[Form]] = {}
    for line in resource("handwriting", "letters.txt").read_text(encoding="ascii").splitlines():
        if not line.startswith("#"):
            name, _, drawing = line.partition(" ")
            strokes, _, marks = drawing.partition("+")
            curves = _curves(strokes)
            form = Form(curves, _curves(marks), _core_width(curves), joins=True)
            forms.setdefault(name.encode().decode("unicode_escape"), []).append(form)
    return forms


@cache
def hershey_forms(face: str) -> dict[str, Form]:
    """Return the forms of the printable ASCII characters. The script faces bring their own joins."""
    font = HersheyFonts()
    font.load_default_font(face)
    height, slant = _HERSHEY_FACES[face]
    upright = np.array([[1, 0], [slant, -1]]) / height
    return {
        character: Form(
            [(np.array(line) - (glyph.left_offset, _HERSHEY_BASELINE)) @ upright for line in glyph.strokes],
            [],
            glyph.char_width / height,
            joins=False,
        )
        for character, glyph in font.all_glyphs.items()
        if character.isprintable()
    }


def _curves(drawing: str) -> list[Array]:
    strokes = (stroke.split() for stroke in drawing.split("|") if stroke)
    return [_spline(np.array([point.split(",") for point in points], float) / 10) for points in strokes]


def _core_width(strokes: list[Array]) -> float:
    """Loops above and below may overhang the next letter."""
    x, y = np.concatenate(strokes).T
    return float(x[(y > -0.2) & (y < 1.2)].max())


def _spline(points: Array) -> Array:
    """Sample the Catmull-Rom curve through the points."""
    padded = np.vstack([points[0], points, points[-1]])
    spans = np.lib.stride_tricks.sliding_window_view(padded, 4, axis=0)
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    blend = np.vander(np.arange(_POINTS_A_SPAN) / _POINTS_A_SPAN, 4, increasing=True) @ basis
    return np.vstack([np.einsum("tk,sdk->std", blend, spans).reshape(-1, 2), points[-1]])
