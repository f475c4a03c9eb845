"""`symbrowser count`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from symbrowser.cli import options
from symbrowser.cli.output import TerminalProgress, print_rows, report_skipped, tell
from symbrowser.cli.spot import add_pages, export_to, pages_from
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import UsageError
from symbrowser.spotting.counting import count_legend
from symbrowser.spotting.legends import LEGEND_FOLDER, legend_of, own_searches
from symbrowser.spotting.searches import resumed


def add_arguments(parser: ArgumentParser) -> None:
    add_pages(parser)
    parser.add_argument(
        "legend",
        metavar="LEGEND",
        type=Path,
        nargs="?",
        help=f"a folder of named images (default: a '{LEGEND_FOLDER}' folder among the pages, and the "
        "searches named in the window)",
    )
    parser.add_argument(
        "--boxes", action="store_true", help="the legend is the named boxes on LEGEND's pages"
    )


def run(arguments: Namespace) -> None:
    if arguments.legend:
        legend, skipped = legend_of(open_collection(arguments.legend, boxes=arguments.boxes))
        index = pages_from(arguments)
        legend = [replace(resumed(search), name=search.name) for search in legend]
    else:
        index = pages_from(arguments)
        searches, skipped = own_searches(index.collection, index.digests)
        legend = [search for search in searches if search.name]
    report_skipped(skipped)
    if not legend:
        raise UsageError("There is no legend: give a folder of named images, or name a search in the window.")
    legend = [search.posed(options.pose_from(arguments)) for search in legend]
    if arguments.threshold is not None:
        legend = [replace(search, threshold=arguments.threshold) for search in legend]
    if any(search.verdicts for search in legend):
        tell("The verdicts given in the window apply.")

    with TerminalProgress() as progress:
        counts = count_legend(index, legend, progress)
    for warning in counts.warnings:
        tell(warning)
    print_rows(counts.header, counts.rows(), arguments.format)
    export_to(arguments.export, index, counts.marks)
