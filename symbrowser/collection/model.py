"""What a collection is: a list of named images, made without decoding any of them."""

from dataclasses import dataclass
from pathlib import Path

from symbrowser.core.item import Item

SYNTHETIC_MARK = "SYNTHETIC.txt"
"""The file by which a generated sample is known."""
LINES = "lines"
"""The `cut` of a collection of pages' straightened lines."""


@dataclass(frozen=True, slots=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True)
class Collection:
    """The images at a path, as `open_collection` lists them."""

    path: Path
    """Absolute."""
    items: list[Item]
    """In natural order."""
    skipped: list[Skipped]
    """Files refused while listing. Indexing finds the rest, when it decodes them."""
    label_source: str
    """Where the labels came from: one of `label_sources`."""
    label_sources: tuple[str, ...]
    """Every source of labels that this collection offers, ending with 'none'."""
    notes: tuple[str, ...] = ()
    """What the user should know, such as that a label file names missing images."""
    synthetic: bool = False
    """Whether it is one of our generated samples."""
    cut: str = ""
    """How the items were cut from the files, if they were; each cut of one path has its own cache."""
