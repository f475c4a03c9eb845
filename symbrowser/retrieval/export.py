"""Writes rankings and names for use elsewhere."""

import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

import cv2

from symbrowser.core.arrays import Image
from symbrowser.core.files import replacing, save_csv
from symbrowser.retrieval.index import Index
from symbrowser.retrieval.query import Hit

VERDICT_WORDS = {True: "accepted", False: "rejected", None: ""}
_LONGEST_STEM = 80


def save_ranking(path: Path, query: str, hits: Sequence[Hit], names: Mapping[int, str]) -> None:
    header = ("query", "rank", "item", "label", "score", "verdict", "name")
    rows = (
        (
            query,
            hit.rank,
            hit.item.name,
            hit.item.label,
            round(hit.score, 6),
            VERDICT_WORDS[hit.verdict],
            names.get(hit.digest),
        )
        for hit in hits
    )
    save_csv(path, header, rows)


def crop_name(hit: Hit) -> str:
    return " ".join(
        filter(None, (f"{hit.rank:04}", VERDICT_WORDS[hit.verdict], PurePosixPath(hit.item.name).stem))
    )


def save_crops(path: Path, crops: Iterable[tuple[str, Image]]) -> None:
    """Write named images into a zip as PNG files, under names that any system accepts."""
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, image in crops:
            safe_name = re.sub(r"[^\w-]+", "_", name)[:_LONGEST_STEM]
            archive.writestr(f"{safe_name}.png", cv2.imencode(".png", image)[1].tobytes())


def save_labels(path: Path, index: Index, names: Mapping[int, str]) -> None:
    """Write the named items as a label file, which a collection can use as its `labels.csv`."""
    named = zip(index.items, map(names.get, index.digests.tolist()), strict=True)
    save_csv(path, ("file", "label"), ((item.name, name) for item, name in named if name))
