"""The array types that pass between packages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

Image = NDArray[Any]
"""Two-dimensional uint8 grey levels, with dark ink on light paper."""

Arrays = Mapping[str, Array]
"""Named numeric arrays: the only thing that methods ask to have stored."""


@dataclass(frozen=True)
class Ragged:
    """One array per item, of differing lengths, laid end to end."""

    values: Array
    offsets: Array
    """int64; item i is `values[offsets[i]:offsets[i + 1]]`."""

    @classmethod
    def of(cls, rows: Sequence[Array]) -> "Ragged":
        return cls(np.concatenate(rows), offsets_of([len(row) for row in rows]))

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, item: int) -> Array:
        return self.values[self.offsets[item] : self.offsets[item + 1]]

    def take(self, items: Sequence[int] | Array) -> "Ragged":
        return Ragged.of([self[item] for item in items])


Codes = Mapping[str, Any]
"""Named columns with one entry per item: each a numeric array or a `Ragged`."""


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def join_codes(parts: Sequence[Codes]) -> Codes:
    """Return the codes of all the parts' items, in order."""

    def join(columns: list[Any]) -> Any:
        if not isinstance(columns[0], Ragged):
            return np.concatenate(columns)
        lengths = np.concatenate([column.lengths for column in columns])
        return Ragged(np.concatenate([column.values for column in columns]), offsets_of(lengths))

    return {name: join([part[name] for part in parts]) for name in parts[0]}


def unit_rows(rows: Array) -> Array:
    """Scale each vector along the last axis to length one; zero vectors stay zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def best_first(scores: Array, count: int) -> Array:
    """Return the positions of the `count` highest scores, highest first; the earlier wins a tie."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]
