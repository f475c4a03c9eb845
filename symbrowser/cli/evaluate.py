"""`symbrowser evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from symbrowser.cli import options, reports
from symbrowser.cli.output import TerminalProgress, print_json, tell
from symbrowser.evaluation.comparison import Comparison, compare, comparison_report, measures_of
from symbrowser.evaluation.exports import REPORT_FORMATS, TREC_FORMATS, export, trec_lines
from symbrowser.methods.table import METHODS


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
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--queries", metavar="COLLECTION", type=Path, help="query with these labelled images")
    source.add_argument("--typed", action="store_true", help="query with the labels, as typed words")
    parser.add_argument("--font", metavar="FILE", type=Path, action="append", default=[], help="for --typed")
    parser.add_argument(
        "--max-queries",
        metavar="N",
        type=options.at_least(1),
        help="use a seeded sample of the queries (default: only above 5,000 items)",
    )
    reports.add_files(parser, REPORT_FORMATS | TREC_FORMATS)
    options.add_format(parser, ("json", "table", "csv", "trec"))


def run(arguments: Namespace) -> None:
    if arguments.typed and not (arguments.method or arguments.dictionary):
        arguments.kind = arguments.kind or "words"
    index = options.index_from(arguments)
    request = Comparison(
        also=tuple(arguments.also),
        vectors=tuple(arguments.vectors),
        queries=arguments.queries,
        typed=arguments.typed,
        fonts=tuple(arguments.font),
        pose=options.pose_from(arguments),
        max_queries=arguments.max_queries,
        seed=arguments.seed,
        dictionary=arguments.dictionary and str(arguments.dictionary.absolute()),
    )
    with TerminalProgress() as progress:
        evaluations = list(compare(index, request, progress))
    first, report = evaluations[0], comparison_report(index, request, evaluations)
    if arguments.format in ("table", "csv"):
        reports.print_report(report, arguments.format)
    else:
        for note in first.notes:
            tell(note)
    if arguments.format == "trec":
        sys.stdout.writelines(trec_lines(first))
    elif arguments.format == "json":
        counts = {"queries": first.queries, "left_out": first.left_out, "items": len(first.gallery)}
        counts["sampled_from"] = first.sampled_from
        others = {"others": {one.method: measures_of(one) for one in evaluations[1:]}}
        print_json({"method": first.method} | measures_of(first) | counts | others | asdict(report.record))
    for path in arguments.export:
        export(path, report, first)
