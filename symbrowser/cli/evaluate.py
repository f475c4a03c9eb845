"""`symbrowser evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from symbrowser.cli import options, reports
from symbrowser.cli.output import TerminalProgress, print_json, tell
from symbrowser.cli.workspace import report_searcher, setup_from
from symbrowser.collection.boxes import read_boxes
from symbrowser.collection.kinds import holds_pages
from symbrowser.collection.model import Collection
from symbrowser.core.errors import SymbrowserError
from symbrowser.evaluation.comparison import Comparison, compare, comparison_report, measures_of
from symbrowser.export.report_files import REPORT_FORMATS, TREC_FORMATS, export_report
from symbrowser.export.trec import trec_lines
from symbrowser.indexing.manifest import read_manifest
from symbrowser.methods.registry import METHODS
from symbrowser.project.setup import Setup
from symbrowser.search.building import make_searcher
from symbrowser.search.searcher import Searcher


def add_arguments(parser: ArgumentParser) -> None:
    options.add_collection(parser)
    options.add_method(parser)
    options.add_pose(parser)
    parser.add_argument(
        "--also",
        metavar="NAME",
        choices=METHODS,
        action="append",
        default=[],
        help="a method to compare with",
    )
    parser.add_argument(
        "--pages",
        action="store_true",
        help="search whole pages for their annotated boxes (default: detected)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--queries", metavar="COLLECTION", type=Path, help="query with these labelled images")
    source.add_argument("--typed", action="store_true", help="query with the labels, as typed words")
    parser.add_argument("--font", metavar="FILE", type=Path, action="append", default=[], help="for --typed")
    parser.add_argument(
        "--max-queries",
        metavar="N",
        type=options.at_least(1),
        help="use a seeded sample of the queries (default: above 5,000 items; 40 on pages)",
    )
    reports.add_files(parser, REPORT_FORMATS | TREC_FORMATS)
    options.add_format(parser, ("json", "table", "csv", "trec"))


def run(arguments: Namespace) -> None:
    reports.check_exports(arguments, REPORT_FORMATS | TREC_FORMATS, arguments.queries)
    index = _searcher(arguments)
    request = Comparison(
        also=tuple(arguments.also),
        vectors=tuple(arguments.vectors),
        queries=arguments.queries,
        typed=arguments.typed,
        fonts=tuple(arguments.font),
        pose=options.pose_from(arguments),
        max_queries=arguments.max_queries,
        seed=arguments.seed or 0,
        dictionary=arguments.dictionary and str(arguments.dictionary.absolute()),
    )
    with TerminalProgress() as progress:
        evaluations = list(compare(index, request, progress))
    first, report = evaluations[0], comparison_report(index, request, evaluations)
    for path in arguments.export:
        export_report(path, report, first.rankings())
    if arguments.format in ("table", "csv"):
        reports.print_report(report, arguments.format)
    else:
        for note in first.notes:
            tell(note)
    if arguments.format == "trec":
        sys.stdout.writelines(trec_lines(first.rankings()))
    elif arguments.format == "json":
        counts: dict[str, float] = {
            "queries": first.queries,
            "left_out": first.left_out,
            "items": first.items,
        }
        counts["sampled_from"] = first.sampled_from
        if first.at_threshold:
            counts |= dict(zip(("precision", "recall"), first.at_threshold, strict=True))
        others = {"others": {one.method: measures_of(one) for one in evaluations[1:]}}
        print_json({"method": first.method} | measures_of(first) | counts | others | asdict(report.record))


def _searcher(arguments: Namespace) -> Searcher:
    """A measurement depends on its command alone, so no project is read."""
    collection = options.collection_from(arguments)
    with TerminalProgress() as progress:
        pages = arguments.pages or (not arguments.boxes and _are_annotated_pages(collection))
        setup = setup_from(arguments, Setup(), pages=pages, typed=arguments.typed)
        searcher = make_searcher(
            collection, read_manifest(collection, progress), setup, progress, pages=pages
        )
    report_searcher(setup, searcher)
    return searcher


def _are_annotated_pages(collection: Collection) -> bool:
    if collection.label_source in ("none", "names") or holds_pages(collection):
        with suppress(SymbrowserError):
            return bool(read_boxes(collection))
    return False
