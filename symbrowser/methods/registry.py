"""The one table that names the methods. A new method is one file and one row."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from symbrowser.core.errors import UsageError
from symbrowser.core.method import Kind, Method
from symbrowser.core.parameters import with_settings


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    title: str
    location: str
    """`module.Class` in this package, imported on first use because compiled kernels load slowly."""


_ROWS = (
    Entry("dense-shape", "symbols", "Dense shape (default)", "dense_shape.shape_method.DenseShape"),
    Entry("scip-ksvd", "symbols", "SCIP + K-SVD (paper)", "papers.visual_words.ScipKsvd"),
    Entry("scip-kmeans", "symbols", "SCIP + k-means", "papers.visual_words.ScipKmeans"),
    Entry("sift-ksvd", "symbols", "SIFT + K-SVD", "papers.visual_words.SiftKsvd"),
    Entry("sift-kmeans", "symbols", "SIFT + k-means", "papers.visual_words.SiftKmeans"),
    Entry("shape-context", "symbols", "Shape context", "papers.shape_context.ShapeContext"),
    Entry("zernike-low", "symbols", "Zernike, low orders", "papers.signature_baselines.ZernikeLow"),
    Entry("zernike-high", "symbols", "Zernike, high orders", "papers.signature_baselines.ZernikeHigh"),
    Entry("gfd", "symbols", "Generic Fourier descriptor", "papers.signature_baselines.GenericFourier"),
    Entry("r-signature", "symbols", "R-signature", "papers.signature_baselines.RSignature"),
    Entry("reader", "words", "Reader (default)", "reader.reader_method.Reader"),
    Entry("dense-word", "words", "Dense word", "dense_word.word_method.DenseWord"),
    Entry("schmm", "words", "SC-HMM (poster)", "papers.schmm.Schmm"),
    Entry("dtw", "words", "Dynamic time warping", "papers.dtw_baseline.Dtw"),
)
METHODS = {entry.name: entry for entry in _ROWS}
DEFAULTS: dict[Kind, str] = {"symbols": "dense-shape", "words": "reader"}


def methods_for(kind: Kind) -> list[Entry]:
    return [entry for entry in _ROWS if entry.kind == kind]


def entry_named(name: str) -> Entry:
    if name not in METHODS:
        raise UsageError(f"There is no method '{name}': choose from {', '.join(METHODS)}.")
    return METHODS[name]


def make_method(name: str, settings: Mapping[str, object] | None = None) -> Method[Any]:
    module, _, class_name = entry_named(name).location.rpartition(".")
    method_class = getattr(importlib.import_module(f"{__package__}.{module}"), class_name)
    return with_settings(method_class(), settings or {})
