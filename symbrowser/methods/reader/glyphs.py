"""Compares writings letter by letter. A *glyph* is a frame in which the reader may have seen a letter."""

from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Ragged, unit_rows
from symbrowser.core.parallel import parallel_map
from symbrowser.matching.edit_alignment import NEVER, cheapest_edits
from symbrowser.matching.letter_chains import Places, line_blocks
from symbrowser.methods.reader import frames as columns
from symbrowser.methods.reader.alphabet import FIRST_LETTER, LETTER_OUTPUTS, SPACE
from symbrowser.methods.reader.frames import STEPS_A_NAT, softmax
from symbrowser.methods.reader.head import shipped_head

# A glyph's bytes: the chance of a letter, and of a separator since the last glyph; the costs of a word's
# starting and ending here; then two unit vectors, for how it looks and for which letter it is.
MASS, PARTED, OPENS, CLOSES = range(4)
LOOK_SIZE = 32
_LOOK, _LETTERS = slice(4, 4 + LOOK_SIZE), slice(4 + LOOK_SIZE, None)
_FULL = 127
_SIGNATURE_ZONES = np.array([(zone + 0.5, count) for count in (1, 2, 4) for zone in range(count)])
_NEW_LETTER = 5 * STEPS_A_NAT
"""The cost of a word's ending one frame later, if that frame holds another letter."""
_GLYPHS_A_TASK = 20_000


@dataclass(frozen=True)
class _Rules:
    """Costs are in nats."""

    faintest: float = 0.03
    sharpness: float = 0.75
    """The power of the probabilities. Under 1, two readings that share a second guess are more alike."""
    mismatch: float = 0.02
    """The likeness of two quite different letters."""
    gap: float = 2.9
    space: float = 0.5
    """For a separator that only one of the two has."""
    boundary: float = 4.0
    """At most, for a word that starts or ends where the reader sees no space."""
    look: float = 0.5
    usual_length: float = 10.0
    """Letters in both writings together, to which costs are scaled."""


_RULES = _Rules()


def glyphs_of(outputs: Array, hidden: Array, frames: Array) -> tuple[Array, Array]:
    """Return (glyphs, values) int8, at least one, and their frames."""
    chances = softmax(outputs[:, LETTER_OUTPUTS])
    fresh = chances * (1 - np.vstack([np.zeros_like(chances[:1]), chances[:-1]]))
    mass = fresh[:, FIRST_LETTER:].sum(axis=1)
    places = np.flatnonzero(mass >= min(_RULES.faintest, mass.max()))
    parted = np.diff(np.cumsum(fresh[:, SPACE:FIRST_LETTER].sum(axis=1))[places], prepend=np.inf).clip(0, 1)
    # A letter may last into the next frame, and its word can end only after that.
    after = np.minimum(places + 1, len(frames) - 1)
    closes = np.minimum(
        frames[places, columns.CLOSES], frames[after, columns.CLOSES] + _NEW_LETTER * mass[after]
    )
    looks = (hidden[places] - shipped_head()["look mean"]) @ shipped_head()["look axes"].astype(np.float32)
    vectors = (unit_rows(looks), unit_rows(fresh[places, FIRST_LETTER:] ** _RULES.sharpness))
    values = (
        _FULL * mass[places],
        _FULL * parted,
        frames[places, columns.OPENS],
        closes,
        _FULL * np.hstack(vectors),
    )
    return np.rint(np.column_stack(values).clip(-_FULL, _FULL)).astype(np.int8), places.astype(np.int32)


def letter_count(glyphs: Array) -> float:
    return float(glyphs[:, MASS].sum(dtype=int)) / _FULL


def signature(glyphs: Array) -> Array:
    """Return a unit vector of the letters in the whole, in each half and in each quarter."""
    mass = glyphs[:, MASS].astype(np.float32) + 1e-3
    along = (np.cumsum(mass) - mass / 2) / mass.sum()
    middles, counts = _SIGNATURE_ZONES.T[..., None]
    zones = mass * np.exp(-1.5 * (along * counts - middles) ** 2)
    return unit_rows(np.sqrt(zones @ glyphs[:, _LETTERS].astype(np.float32) ** 2).ravel()).astype(np.float32)


def swap_costs(glyphs: Array, query: Array, look: float | None = None) -> Array:
    """Return (glyphs, query) costs of taking one for the other."""
    these, those = (it.astype(np.float32) / _FULL for it in (glyphs, query))
    costs = -np.log((these[:, _LETTERS] @ those[:, _LETTERS].T + _RULES.mismatch) / (1 + _RULES.mismatch))
    if look := _RULES.look if look is None else look:
        # Only a close likeness tells: another hand's form of the same letter is hardly nearer than chance.
        costs += look * (1 - np.maximum(these[:, _LOOK] @ those[:, _LOOK].T, 0) ** 2)
    mass, other = these[:, MASS, None], those[:, MASS]
    costs *= np.minimum(mass, other)
    costs += _RULES.gap / 2 * np.abs(mass - other)
    costs[:, 1:] += _RULES.space * np.abs(these[:, PARTED, None] - those[1:, PARTED])
    return costs


def whole_costs(query: Array, writings: Ragged, look: float | None = None) -> Array:
    """Return what it costs to turn each whole writing into the query, for a usual length."""
    opens = np.full(len(writings.values), NEVER)
    opens[writings.offsets[:-1]] = 0
    return _edits(query, writings.values, writings.offsets, opens, 0 * opens, look).scores[
        writings.offsets[1:] - 1
    ]


def find_glyphs(
    query: Array,
    lines: Ragged,
    bounded: tuple[bool, bool],
    most: int,
    cheap: float,
    look: float | None = None,
) -> Places:
    """Return the `most` cheapest stretches of glyphs, and any more that cost under `cheap`, with their costs.

    `bounded` says whether a word must start with them, and whether one must end.
    """

    def cheapest(places: Places, count: int) -> Places:
        order = np.argsort(places.scores, kind="stable")
        return places.take(order[: max(count, int((places.scores < cheap).sum()))])

    def search(offsets: Array) -> Places:
        glyphs = lines.values[offsets[0] : offsets[-1]]
        opens, closes = (
            np.minimum(glyphs[:, column] / STEPS_A_NAT, _RULES.boundary * wanted)
            for column, wanted in zip((OPENS, CLOSES), bounded, strict=True)
        )
        found = cheapest(_edits(query, glyphs, offsets - offsets[0], opens, closes, look), 4 * most)
        # Of the stretches that start together, only the cheapest can be a hit.
        found = cheapest(found.take(np.unique(found.first, return_index=True)[1]), most)
        return Places(found.first + offsets[0], found.last + offsets[0], found.scores)

    return cheapest(Places.join(list(parallel_map(search, line_blocks(lines.offsets, _GLYPHS_A_TASK)))), most)


def _edits(
    query: Array, glyphs: Array, offsets: Array, opens: Array, closes: Array, look: float | None
) -> Places:
    mass, wanted = glyphs[:, MASS] / _FULL, query[:, MASS] / _FULL
    found = cheapest_edits(
        swap_costs(glyphs, query, look), _RULES.gap * mass, _RULES.gap * wanted, opens, closes, offsets
    )
    letters = np.cumsum(mass)
    lengths = letters - (letters - mass)[found.first] + wanted.sum() + 1
    return Places(found.first, found.last, found.scores * _RULES.usual_length / lengths)
