"""Shows what the reader sees, where a typed word's letters are, and which letters of two writings match."""

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.exhibits import Alignment, Exhibit, FoundLetter, HeatMap, Letters
from symbrowser.core.patterns import Term
from symbrowser.features.text_strips import FRAME, HEIGHT
from symbrowser.features.word_normalisation import ink_image
from symbrowser.matching.dtw import warping_path
from symbrowser.methods.reader.alphabet import FIRST_LETTER, SPACE
from symbrowser.methods.reader.frames import chances_in, characters_of, text_of
from symbrowser.methods.reader.glyphs import MASS, swap_costs
from symbrowser.methods.reader.typed import letter_places
from symbrowser.methods.reader.writing import Reading, Writing

_ZOOM = 2
_STEP = _ZOOM * FRAME
_MISMATCH = 3.0
_CLEAR_GLYPH = 30
"""Of 127: fainter glyphs would only clutter a picture."""


def picture_of(writing: Writing, reading: Reading) -> Image:
    """Return the writing as the reader is given it, enlarged, with a whole number of columns to a frame."""
    return ink_image(cv2.resize(writing.strip(_ZOOM), (len(reading.frames) * _STEP, _ZOOM * HEIGHT)))


def part_of(picture: Image, reading: Reading, frames: slice) -> tuple[Image, Reading]:
    kept = (reading.glyph_frames >= frames.start) & (reading.glyph_frames < frames.stop)
    kept[np.abs(reading.glyph_frames - frames.start).argmin()] |= not kept.any()
    part = Reading(reading.frames[frames], reading.glyphs[kept], reading.glyph_frames[kept] - frames.start, 0)
    return picture[:, frames.start * _STEP : frames.stop * _STEP], part


def reading_exhibit(picture: Image, reading: Reading, classes: str) -> Letters:
    characters, places = characters_of(reading.frames, classes)
    chances = chances_in(reading.frames)[places].max(axis=1)
    text = text_of(reading.frames, classes)
    caption = f"Read as “{text}”." if text else "No letter is read here."
    return _letters("Letters", caption, picture, reading, classes, characters, places, chances)


def typed_exhibit(term: Term, picture: Image, reading: Reading, classes: str) -> Letters:
    spelling, places, chances = letter_places(term, reading.frames, classes)
    typed = [classes[letter] for letter in spelling.letters]
    caption = "Where each typed letter was found."
    return _letters("Typed letters", caption, picture, reading, classes, typed, places, chances)


def glyph_exhibits(query: tuple[Image, Reading], hit: tuple[Image, Reading], classes: str) -> list[Exhibit]:
    (asked, asked_at), (found, found_at) = _clear_glyphs(query[1]), _clear_glyphs(hit[1])
    costs = swap_costs(found, asked)
    path = warping_path(costs)
    readings = " and ".join(f"“{text_of(reading.frames, classes)}”" for _, reading in (query, hit))
    return [
        Alignment(
            title="Letter pairs",
            caption=f"Read as {readings}. Lines join the letters that are most alike, in their order.",
            query=query[0],
            hit=hit[0],
            links=(np.column_stack([asked_at[path[:, 1]], found_at[path[:, 0]]]) + 0.5) * _STEP,
            costs=costs[path[:, 0], path[:, 1]],
            bad_cost=_MISMATCH,
        ),
        reading_exhibit(*hit, classes),
        HeatMap(
            title="Letter costs",
            caption="How unlike each letter of the query is to each of the hit, by reading and by form.",
            values=costs,
            x_label="Query letter",
            y_label="Hit letter",
            path=path[:, ::-1],
        ),
    ]


def _clear_glyphs(reading: Reading) -> tuple[Array, Array]:
    clear = reading.glyphs[:, MASS] >= min(_CLEAR_GLYPH, reading.glyphs[:, MASS].max())
    return reading.glyphs[clear], reading.glyph_frames[clear]


def _letters(
    title: str,
    caption: str,
    picture: Image,
    reading: Reading,
    classes: str,
    characters: list[str],
    places: Array,
    chances: Array,
) -> Letters:
    found = zip(characters, places.tolist(), chances.tolist(), strict=True)
    return Letters(
        title=title,
        caption=f"{caption} Below, a taller letter is likelier there.",
        image=picture,
        alphabet=classes[SPACE:FIRST_LETTER].replace(" ", "␣") + classes[FIRST_LETTER:],
        chances=chances_in(reading.frames)[:, SPACE:],
        found=[
            FoundLetter(character, frame, chance) for character, frame, chance in found if character != " "
        ],
    )
