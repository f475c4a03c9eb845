"""Queries unlike those that the defaults were made for: large scans, tiny crops and very long words."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

import symbrowser
from symbrowser.synthesis.hands import random_hand, write_word
from tests.benchmarks.measure import Row, seconds


def run(data):
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("symbols", "words"):
            symbrowser.write_sample(kind, Path(scratch, kind))
            index = symbrowser.build_index(symbrowser.open_collection(Path(scratch, kind)))
            image = index.items[0].load()
            index.search(image)
            queries = {f"{width:,} pixels wide": resized(image, width) for width in (16, 5000)}
            if kind == "words":
                queries["of 60 letters"] = write_word("regimental" * 6, random_hand(rng), rng)
            for title, query in queries.items():
                duration = seconds(lambda index=index, query=query: index.search(query))
                yield Row(f"A query among {kind}, {title}", 1000 * duration, "ms")


def resized(image, width):
    zoom = width / image.shape[1]
    return cv2.resize(
        image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )
