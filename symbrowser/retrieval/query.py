"""A question to an index, and its answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from symbrowser.collection.decoding import as_image, read_image
from symbrowser.collection.model import Item
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.files import StrPath
from symbrowser.core.method import Pose


@dataclass(frozen=True, eq=False)
class Query:
    examples: tuple[Image, ...] = ()
    text: str = ""
    """A typed word, instead of the examples or beside them."""
    fonts: tuple[Path, ...] = ()
    """Font files to render the text in, beside the built-in script faces."""
    pose: Pose = field(default_factory=Pose)
    verdicts: Mapping[int, bool] = field(default_factory=dict)
    """Hits' digests, each accepted (True) or rejected (False)."""


class Hit(NamedTuple):
    rank: int
    item: Item
    score: float
    position: int
    """Where the item is in `Index.items`."""
    digest: int
    """Identifies the image by its pixels, whatever it is called."""
    verdict: bool | None


def query_image(source: StrPath | Array) -> Image:
    """Turn a file or an array into an example, or say why it cannot be one."""
    try:
        return as_image(source) if isinstance(source, np.ndarray) else read_image(Path(source))
    except ImageError as error:
        name = "this image" if isinstance(source, np.ndarray) else source
        raise SymbrowserError(f"Cannot search with {name}: {error}. Choose another image.") from error
