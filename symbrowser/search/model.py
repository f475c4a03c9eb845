"""What is searched for, and where things are. A cut-out is a page with one region."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from symbrowser.collection.decoding.frames import as_image, frame_at, read_image
from symbrowser.core.arrays import Array, Image
from symbrowser.core.digests import pixel_digest
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.files import StrPath
from symbrowser.core.geometry import Box
from symbrowser.core.item import Item
from symbrowser.core.method import Pose, Sizes
from symbrowser.core.patterns import single_word
from symbrowser.indexing.page_store import to_png


def new_id() -> int:
    """Return a number that no other program will choose. Those made a millisecond later are larger."""
    return time.time_ns() // 1_000_000 << 20 | secrets.randbits(20)


class Region(NamedTuple):
    """What is found, judged, named and exported."""

    page_id: int
    """Stands for the bytes of the page's file, and its number there."""
    box: Box | None = None
    """None for the whole of a cut-out."""


class Remark(NamedTuple):
    """What the user has said about one region, whichever search finds it."""

    name: str = ""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Query:
    """What to look for.

    Attributes:
        examples: Images from `query_image`. A hit may be like any of them.
        text: A typed word or phrase, instead of the examples or beside them. `*` stands for any letters,
            quotes make case and accents matter, and commas part the entries of a list.
        fonts: Font files to render the text in, beside the built-in hands.
        pose: Whether turned and mirrored copies are wanted.
        verdicts: Among cut-outs, earlier hits' `digest`s, each accepted (True) or rejected (False).
        sizes: For symbols on pages, how much smaller and larger than its example a hit may be.
        sources: Where on the pages each example was boxed, if it was.
    """

    examples: tuple[Image, ...] = ()
    text: str = ""
    fonts: tuple[Path, ...] = ()
    pose: Pose = field(default_factory=Pose)
    verdicts: Mapping[int, bool] = field(default_factory=dict)
    sizes: Sizes = field(default_factory=Sizes)
    sources: tuple[Region | None, ...] = ()


@dataclass(frozen=True, eq=False)
class Example:
    image: Image
    title: str = ""
    source: Region | None = None
    """The file or the box that it came from. That stays when it is drawn on."""
    id: int = field(default_factory=new_id)

    @classmethod
    def of_item(cls, item: Item) -> "Example":
        return cls(item.load(), item.name, Region(item.source.fingerprint()))

    @classmethod
    def read(cls, source: StrPath | Array, title: str = "") -> "Example":
        image = query_image(source)
        if isinstance(source, np.ndarray):
            return cls(image, title)
        return cls(image, title or Path(source).name, Region(frame_at(source).fingerprint()))

    @cached_property
    def digest(self) -> int:
        return pixel_digest(self.image)

    @cached_property
    def png(self) -> bytes:
        return to_png(self.image).tobytes()

    def is_from(self, other: "Example") -> bool:
        """Whether the two are one image, though it may have been decoded anew or drawn on."""
        return self.digest == other.digest or (self.source is not None and self.source == other.source)


@dataclass(frozen=True, eq=False)
class Search:
    """A query with all that the user has decided about it. `Project.searches` lists the saved ones.

    Attributes:
        examples: Each has an `image`.
        text: A typed word.
        name: A search with a name is an entry of the legend, and is counted. A typed word is its own name.
        note: Free text.
        pose: Whether turned and mirrored copies are wanted.
        sizes: For symbols on pages, how much smaller and larger than its example a hit may be.
        threshold: The score from which hits count; None leaves it to the program.
        verdicts: By region. An accepted box where nothing was found is a hit added by hand.
        id: Its identity within a project. Two searches may have the same examples.
    """

    examples: tuple[Example, ...] = ()
    text: str = ""
    name: str = ""
    note: str = ""
    pose: Pose = field(default_factory=Pose)
    sizes: Sizes = field(default_factory=Sizes)
    threshold: float | None = None
    threshold_method: str = ""
    """The method on whose scale the threshold was set, if that is known. Others ignore it."""
    verdicts: Mapping[Region, bool] = field(default_factory=dict)
    fonts: tuple[Path, ...] = ()
    """Those of its project."""
    legend_file: str = ""
    """The image in the collection's legend folder that supplies it."""
    released_key: int | None = None
    """Set while its query is unknown: verdicts format 1 kept only this digest of one."""
    id: int = field(default_factory=new_id)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.text)

    @classmethod
    def of(cls, query: Query) -> "Search":
        sourced = zip(query.examples, chain(query.sources, repeat(None)), strict=False)
        examples = tuple(Example(image, source=source) for image, source in sourced)
        return cls(examples, query.text, pose=query.pose, sizes=query.sizes, fonts=query.fonts)

    @property
    def title(self) -> str:
        return self.name or (self.examples[0].title if self.examples else "") or "Example"

    @property
    def word(self) -> str:
        """What its hits say, as far as the user has told."""
        return single_word(self.text) if self.text else self.name

    @property
    def query(self) -> Query:
        images = tuple(example.image for example in self.examples)
        sources = tuple(example.source for example in self.examples)
        return Query(images, self.text, self.fonts, self.pose, sizes=self.sizes, sources=sources)

    @property
    def finding(self) -> object:
        """Equal for searches that have the same candidates."""
        digests = tuple(example.digest for example in self.examples)
        return digests, self.text, self.fonts if self.text else (), self.pose, self.sizes

    def asks_like(self, other: "Search") -> bool:
        """Whether the two began with the same typed word, or the same example."""
        if self.text or other.text:
            return self.text == other.text
        return bool(self.examples and other.examples and self.examples[0].is_from(other.examples[0]))

    def judged(self, verdicts: Mapping[Region, bool | None]) -> "Search":
        """Return a copy with more verdicts; None withdraws one."""
        merged = {**self.verdicts, **verdicts}
        return replace(self, verdicts={region: it for region, it in merged.items() if it is not None})


def query_image(source: StrPath | Array) -> Image:
    """Turn a file or an array into an example for a `Query`.

    Args:
        source: An image file (`scan.tif#3` is a third page), or pixels of any numeric type: (height, width),
            or with grey and alpha, RGB or RGBA last. Ink may be light or dark.

    Returns:
        (height, width) uint8, with dark ink on light paper.

    Raises:
        SymbrowserError: If it cannot be read, or has no ink.
    """
    try:
        return as_image(source) if isinstance(source, np.ndarray) else read_image(Path(source))
    except ImageError as error:
        name = "this image" if isinstance(source, np.ndarray) else source
        raise SymbrowserError(f"Cannot search with {name}: {error}. Choose another image.") from error
