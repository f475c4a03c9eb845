"""Find graphical symbols and handwritten words by example.

The names below load on first use, so that the command and the window start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from symbrowser.core.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from symbrowser.collection.boxes import read_boxes as read_boxes
    from symbrowser.collection.opening import open_collection as open_collection
    from symbrowser.core.errors import SymbrowserError as SymbrowserError
    from symbrowser.core.method import Pose as Pose
    from symbrowser.core.progress import Progress as Progress
    from symbrowser.evaluation.retrieval import evaluate as evaluate
    from symbrowser.evaluation.spotting import evaluate_spotting as evaluate_spotting
    from symbrowser.learning.ksvd import ksvd as ksvd
    from symbrowser.learning.omp import omp as omp
    from symbrowser.retrieval.building import build_index as build_index
    from symbrowser.retrieval.building import train_dictionary as train_dictionary
    from symbrowser.retrieval.dictionary import load_dictionary as load_dictionary
    from symbrowser.retrieval.query import Query as Query
    from symbrowser.retrieval.query import query_image as query_image
    from symbrowser.samples.table import write_sample as write_sample
    from symbrowser.spotting.counting import count_legend as count_legend
    from symbrowser.spotting.exports import export_marks as export_marks
    from symbrowser.spotting.index import index_pages as index_pages
    from symbrowser.spotting.legends import legend_of as legend_of

_HOMES = {
    "open_collection": "collection.opening",
    "SymbrowserError": "core.errors",
    "Pose": "core.method",
    "Progress": "core.progress",
    "evaluate": "evaluation.retrieval",
    "ksvd": "learning.ksvd",
    "omp": "learning.omp",
    "build_index": "retrieval.building",
    "train_dictionary": "retrieval.building",
    "load_dictionary": "retrieval.dictionary",
    "Query": "retrieval.query",
    "query_image": "retrieval.query",
    "write_sample": "samples.table",
    "evaluate_spotting": "evaluation.spotting",
    "read_boxes": "collection.boxes",
    "index_pages": "spotting.index",
    "legend_of": "spotting.legends",
    "count_legend": "spotting.counting",
    "export_marks": "spotting.exports",
}
__all__ = ["__version__"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symbrowser' has no attribute '{name}'")
    return getattr(importlib.import_module(f"symbrowser.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
