"""Teaches a method the words that the user has confirmed, and transcriptions if they ask for that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symbrowser.collection.crops import Crop
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import UsageError
from symbrowser.core.geometry import Box
from symbrowser.core.progress import Progress
from symbrowser.indexing.dictionary import TAUGHT_FROM, Dictionary
from symbrowser.indexing.training import learn_dictionary
from symbrowser.search.model import Region, Remark, Search
from symbrowser.search.searcher import Searcher

_MOST_LESSONS = 4000
"""More than one teaching has time for."""


class Lesson(NamedTuple):
    position: int
    """Of the item that it is from."""
    image: Image
    text: str


def lessons_for(
    searcher: Searcher,
    searches: Iterable[Search],
    remarks: Mapping[Region, Remark],
    transcriptions: bool,
    progress: Progress,
) -> list[Lesson]:
    """Cut out the words that the user has confirmed or named, then as many transcribed ones as will fit."""
    if not (searcher.cutouts and searcher.cutouts.method.teachable):
        raise UsageError(f"{searcher.method_name} cannot be taught: choose the reader, which is for words.")
    manifest, texts = searcher.manifest, dict[int, dict[Box | None, str]]()
    for region, text in _confirmed(searches, remarks).items():
        if (region.box is not None) == searcher.holds_pages:
            for position in manifest.positions_of(region.page_id)[:1]:
                texts.setdefault(position, {})[region.box] = text
    for position in (
        manifest.firsts.tolist() if transcriptions else ()
    ):  # by digest, which is as good as chance
        if given := searcher.transcribed(position):
            texts[position] = given | texts.get(position, {})
    if not texts:
        other = "add a transcription" if transcriptions else "ask for the transcriptions to be used"
        raise UsageError(f"There is nothing to learn from. Accept hits of a typed or named word, or {other}.")
    lessons: list[Lesson] = []
    for done, (position, own) in enumerate(texts.items()):
        progress("Cutting out the lessons", done, len(texts))
        if len(lessons) >= _MOST_LESSONS:
            progress.note(
                f"The reader learns from {len(lessons):,} words or lines at a time, and left the rest."
            )
            break
        pictures = searcher.lesson_pictures(position, list(own))
        lessons += [Lesson(position, *pair) for pair in zip(pictures, own.values(), strict=True)]
    return lessons


def teach(
    searcher: Searcher, lessons: Sequence[Lesson], start: Dictionary | None, seed: int, progress: Progress
) -> Dictionary:
    ranker, pairs = searcher.cutouts, [(lesson.image, lesson.text) for lesson in lessons]
    assert ranker is not None
    taught, _ = learn_dictionary(
        ranker.manifest, ranker.method_name, ranker.method, seed, start, progress, pairs
    )
    earlier = np.array(taught.arrays.get(TAUGHT_FROM, ()), np.int64)
    sources = np.union1d(earlier, _identities(searcher, [lesson.position for lesson in lessons]))
    return replace(taught, arrays={**taught.arrays, TAUGHT_FROM: sources})


def was_taught_from(dictionary: Dictionary, searcher: Searcher) -> bool:
    """Whether the dictionary was told what any of a searcher's images says."""
    sources = dictionary.arrays.get(TAUGHT_FROM)
    return sources is not None and bool(
        np.isin(_identities(searcher, range(len(searcher.items))), sources).any()
    )


def _identities(searcher: Searcher, positions: Sequence[int]) -> Array:
    """An image is known by its pixels, by its file, and by the page that it was cut from."""
    manifest, chosen = searcher.manifest, list(positions)
    pages = {source.sheet.page for at in chosen if isinstance(source := manifest.items[at].source, Crop)}
    cut_from = np.array([page.fingerprint() for page in pages], np.int64)
    return np.concatenate([manifest.digests[chosen], manifest.page_ids[chosen], cut_from])


def _confirmed(searches: Iterable[Search], remarks: Mapping[Region, Remark]) -> dict[Region, str]:
    words: dict[Region, str] = {}
    for search in searches:
        members = {
            **dict.fromkeys(filter(None, (it.source for it in search.examples)), True),
            **search.verdicts,
        }
        words |= {region: search.word for region, accepted in members.items() if accepted and search.word}
    return words | {region: remark.name for region, remark in remarks.items() if remark.name}
