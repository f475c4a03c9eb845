"""A named image that is decoded only when it is wanted."""

from dataclasses import dataclass
from typing import Protocol

from symbrowser.core.arrays import Image


class Source(Protocol):
    """Where an item's pixels are. Small and picklable, so that another machine can load it."""

    @property
    def stamp(self) -> str:
        """Text that is quick to get, and changes whenever the pixels may have."""

    def fingerprint(self) -> int:
        """Return a number that depends on the stored bytes alone: not on a name, a date or a decoder."""

    def load(self) -> Image:
        """Decode the image, from any thread. Raises ImageError if it is unreadable or has no ink."""


@dataclass(frozen=True, slots=True)
class Item:
    """A cut-out image or a whole page."""

    name: str
    """The path within the collection, with `/`; `scan.tif#3` is a file's third page."""
    label: str | None
    source: Source

    def load(self) -> Image:
        return self.source.load()
