"""The vector model of text retrieval, over visual words: the paper's equations 5 and 6."""

from collections.abc import Sequence

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Ragged, unit_rows

_LEAST_IDF = 1e-6
"""In place of zero, so that items made only of words that every item has still find their like."""


def bags_of(frequencies: Sequence[Array]) -> Codes:
    """Store each item's (words,) frequencies without the zeros."""
    return {
        "words": Ragged.of([np.flatnonzero(row).astype(np.int32) for row in frequencies]),
        "counts": Ragged.of([row[row > 0].astype(np.float32) for row in frequencies]),
    }


def collection_statistics(bags: Codes, n_words: int) -> Arrays:
    """A word that no item has gets the idf of a word that one has."""
    words, counts = bags["words"], bags["counts"]
    usage = np.bincount(words.values, minlength=n_words)
    idf = np.maximum(np.log(len(words) / np.maximum(usage, 1)), _LEAST_IDF).astype(np.float32)
    owners = np.repeat(np.arange(len(words)), words.lengths)
    lengths = np.sqrt(np.bincount(owners, (counts.values * idf[words.values]) ** 2, len(words)))
    return {"usage": usage, "idf": idf, "lengths": np.maximum(lengths, 1e-12)}


def weights(frequencies: Array, idf: Array) -> Array:
    """Equation 5: each frequency over the item's highest, times the word's idf."""
    return frequencies / np.maximum(frequencies.max(axis=-1, keepdims=True), 1) * idf


class VectorModel:
    """Cosines between tf-idf vectors. An item's highest frequency cancels in them, so it is not kept."""

    def __init__(self, bags: Codes, statistics: Arrays) -> None:
        from scipy.sparse import csr_array

        self.idf, self.usage, self._lengths = statistics["idf"], statistics["usage"], statistics["lengths"]
        # With 64-bit offsets, scipy would copy all the words to match them.
        parts = bags["counts"].values, bags["words"].values, bags["words"].offsets.astype(np.int32)
        self._counts = csr_array(parts, shape=(len(self._lengths), len(self.idf)))

    def vector(self, frequencies: Array) -> Array:
        return unit_rows(weights(frequencies, self.idf)).astype(np.float32)

    def vectors(self, items: Array) -> Array:
        return self.vector(self._counts[items].toarray())

    def cosines(self, frequencies: Array) -> Array:
        return self._counts @ (self.vector(frequencies) * self.idf) / self._lengths
