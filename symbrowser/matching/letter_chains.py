"""Finds a chain of letters in lines of probabilities: CTC's forward pass, with a free start and end."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from symbrowser.core.arrays import Array, Ragged, best_first
from symbrowser.core.kernels import kernel
from symbrowser.core.parallel import parallel_map

_FRAMES_A_TASK = 200_000
_SMALLEST = 1e-37


@dataclass(frozen=True)
class Chain:
    """Everything is given as columns of the frames, whose bytes a table turns into probabilities."""

    letters: Array
    gaps: Array
    """(letters - 1,) which of `fillers` may lie after each letter."""
    fillers: Array
    """(kinds, filler columns): how much of each column's probability a kind of gap takes."""
    filler_columns: Array
    opening: int
    """The column with the chance that the chain may start at a frame; -1 for anywhere."""
    closing: int
    floor: float
    """Less likely places are not reported."""


@dataclass(frozen=True)
class Places:
    """Stretches of lines. `first` and `last` count from the start of all the lines' frames."""

    first: Array
    last: Array
    scores: Array

    @classmethod
    def join(cls, parts: "list[Places]") -> "Places":
        return cls(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("first", "last", "scores"))
        )

    def take(self, rows: Array) -> "Places":
        return Places(self.first[rows], self.last[rows], self.scores[rows])

    def best(self, count: int, always_from: float) -> "Places":
        """Return so many of the highest scores, or all that reach a level if they are more, in order."""
        return self.take(best_first(self.scores, max(count, int((self.scores >= always_from).sum()))))


def line_blocks(offsets: Array, frames: int) -> list[Array]:
    """Cut the lines' offsets into runs of about so many frames. Neighbouring runs share an offset."""
    bounds = np.append(np.flatnonzero(np.diff(offsets[:-1] // frames, prepend=-1)), len(offsets) - 1)
    return [np.array(offsets[first : last + 1]) for first, last in pairwise(bounds)]


def find_chain(chain: Chain, lines: Ragged, table: Array) -> Places:
    """Return where the chain's probability peaks, with its logarithm."""

    def search(offsets: Array) -> Places:
        fields = (
            chain.letters,
            chain.gaps,
            chain.fillers,
            chain.filler_columns,
            chain.opening,
            chain.closing,
        )
        first, last, chances = _forward(frames, offsets, table, *fields, max(chain.floor, _SMALLEST))
        return Places(first, last, np.log(chances))

    frames = lines.values.view()
    frames.flags.writeable = False  # or the kernel would be compiled once more for a memory map
    blocks = line_blocks(lines.offsets, _FRAMES_A_TASK)
    return Places.join([search(blocks[0])] if len(blocks) == 1 else list(parallel_map(search, blocks)))


@kernel
def _forward(
    frames: Array,
    offsets: Array,
    table: Array,
    letters: Array,
    gaps: Array,
    fillers: Array,
    filler_columns: Array,
    opening: int,
    closing: int,
    floor: float,
) -> tuple[Array, Array, Array]:
    count, found = len(letters), 0
    firsts, lasts = np.empty((2, offsets[-1] - offsets[0]), np.int64)
    chances, filling = np.empty(len(firsts)), np.empty(len(fillers))
    on, after = np.zeros(count), np.zeros(count)
    on_from, after_from = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for line in range(len(offsets) - 1):
        on[:], after[:], alive, before, rising = 0.0, 0.0, 0, 0.0, False
        for t in range(offsets[line], offsets[line + 1]):
            frame = frames[t]
            for kind in range(len(fillers)):
                filling[kind] = 0.0
                for column in range(len(filler_columns)):
                    filling[kind] += fillers[kind, column] * table[frame[filler_columns[column]]]
            # From the last letter back, so that each still sees the previous frame of the one before it.
            top, alive = min(alive, count - 1), 0
            for i in range(top, -1, -1):
                if i:
                    direct = on[i - 1] if letters[i] != letters[i - 1] else 0.0
                    entering = after[i - 1] + direct
                    origin = on_from[i - 1] if direct > after[i - 1] else after_from[i - 1]
                else:
                    entering, origin = 1.0 if opening < 0 else table[frame[opening]], t
                if i < count - 1:
                    after_from[i] = on_from[i] if on[i] > after[i] else after_from[i]
                    after[i] = (after[i] + on[i]) * filling[gaps[i]]
                on_from[i] = origin if entering > on[i] else on_from[i]
                on[i] = (on[i] + entering) * table[frame[letters[i]]]
                if on[i] + after[i] < floor:
                    on[i], after[i] = 0.0, 0.0
                elif not alive:
                    alive = i + 1
            ending = on[count - 1] * (1.0 if closing < 0 else table[frame[closing]])
            if ending > before and ending >= floor:
                found += not rising
                firsts[found - 1], lasts[found - 1], chances[found - 1] = (
                    on_from[count - 1],
                    t,
                    ending + before,
                )
            elif rising:
                chances[found - 1] += ending
            before, rising = ending, ending > before and ending >= floor
    return firsts[:found].copy(), lasts[:found].copy(), chances[:found].copy()
