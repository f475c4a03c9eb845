"""Guesses what a collection holds, from its images alone."""

import numpy as np

from symbrowser.collection.model import Collection
from symbrowser.core.errors import ImageError
from symbrowser.core.method import Kind


def _shapes(collection: Collection) -> np.ndarray:
    shapes = []
    for item in collection.items[:: max(1, len(collection.items) // 8)]:
        try:
            shapes.append(item.load().shape)
        except ImageError:
            continue
    return np.array(shapes or [(1, 1)])


def guess_kind(collection: Collection) -> Kind:
    shapes = _shapes(collection)
    return "words" if np.median(shapes[:, 1] / shapes[:, 0]) > 1.6 else "symbols"


def holds_pages(collection: Collection) -> bool:
    return bool(np.median(_shapes(collection).min(axis=1)) > 600)
