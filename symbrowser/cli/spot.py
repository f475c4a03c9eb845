"""`symbrowser spot`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from symbrowser.cli import options
from symbrowser.cli.output import TerminalProgress, print_rows, report_skipped, tell
from symbrowser.collection.opening import open_collection
from symbrowser.spotting.counting import Mark, marks_of
from symbrowser.spotting.exports import export_marks, writer_for
from symbrowser.spotting.index import PageIndex, index_pages
from symbrowser.spotting.searches import Search

_COLUMNS = ("query", "rank", "page", "x", "y", "width", "height", "score")


def add_arguments(parser: ArgumentParser) -> None:
    add_pages(parser)
    parser.add_argument("images", metavar="IMAGE", nargs="*", help="each is a query of its own")
    options.add_text(parser)
    parser.add_argument(
        "--top",
        metavar="N",
        type=options.at_least(1),
        help="list the N best hits (default: all that reach the threshold)",
    )


def add_pages(parser: ArgumentParser) -> None:
    """Add what `spot` and `count` have in common."""
    parser.add_argument("pages", metavar="PAGES", type=Path, help="a folder, a zip or one file")
    options.add_method(parser)
    options.add_pose(parser)
    parser.add_argument("--threshold", metavar="SCORE", type=float, help="default: chosen for each query")
    parser.add_argument(
        "--export",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="also write a table (.csv), crops (.zip), COCO (.json) or marked-up pages (.pdf); may repeat",
    )
    options.add_format(parser)


def pages_from(arguments: Namespace) -> PageIndex:
    for path in arguments.export:
        writer_for(path)  # a wrong suffix should not wait for the search
    with TerminalProgress() as progress:
        index = index_pages(
            open_collection(arguments.pages, labels="none", progress=progress),
            arguments.method,
            kind=arguments.kind,
            settings=dict(arguments.settings),
            dictionary=arguments.dictionary,
            seed=arguments.seed,
            progress=progress,
        )
    report_skipped(index.skipped)
    if not (arguments.kind or arguments.method or arguments.dictionary):
        tell(f"The pages are searched for {index.kind}; --kind changes that.")
    return index


def export_to(paths: Sequence[Path], index: PageIndex, marks: Sequence[Mark]) -> None:
    with TerminalProgress() as progress:
        for path in paths:
            export_marks(path, index, marks, progress)


def run(arguments: Namespace) -> None:
    queries = options.queries_from(arguments)
    index = pages_from(arguments)
    marks = []
    with TerminalProgress() as progress:
        for name, query in queries.items():
            review = index.review(Search(query, threshold=arguments.threshold), progress)
            spots = review.spots[: arguments.top] if arguments.top else review.counted()
            marks += marks_of(review, name, spots)
            if review.warning:
                progress.note(f"{name}: {review.warning}")
            if not spots and review.spots:
                progress.note(f"{name}: no hit reaches the threshold; --top lists the best of the rest.")
    rows = (
        (mark.name, mark.spot.rank, mark.spot.page, *mark.spot.box, round(mark.spot.score, 6))
        for mark in marks
    )
    print_rows(_COLUMNS, rows, arguments.format)
    export_to(arguments.export, index, marks)
