"""`symbrowser count`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symbrowser.cli import options
from symbrowser.cli.output import TerminalProgress, print_rows, report_skipped, tell
from symbrowser.cli.workspace import Run
from symbrowser.collection.references import some_of
from symbrowser.core.errors import UsageError
from symbrowser.export.hits import Results
from symbrowser.project.legend_files import load_legend
from symbrowser.search.counting import count_legend
from symbrowser.search.legends import LEGEND_FOLDER


def add_arguments(parser: ArgumentParser) -> None:
    options.add_pages(parser)
    parser.add_argument(
        "legend",
        metavar="LEGEND",
        type=Path,
        nargs="?",
        help="a folder of named images, a .symlegend or another project (default: a "
        f"'{LEGEND_FOLDER}' folder among the pages, and the project's named searches)",
    )
    parser.add_argument(
        "--boxes", action="store_true", help="the legend is the named boxes on LEGEND's pages"
    )
    parser.add_argument("--cutouts", action="store_true", help="each image is one symbol or word, not a page")


def run(arguments: Namespace) -> None:
    this = Run(arguments, pages=not arguments.cutouts, inputs=[arguments.legend])
    entries, skipped = load_legend(arguments.legend, boxes=arguments.boxes) if arguments.legend else ([], [])
    report_skipped(skipped)
    this.open()
    project = this.project
    if project.setup.pages is False and (this.names_a_project or not arguments.legend):
        this.pages = False
    this.index()
    named = [(entry.name, search) for entry, search in zip(entries, project.adopt(entries), strict=True)]
    if this.names_a_project or not arguments.legend:
        given = {search.id for _, search in named}
        others = [(search.name, search) for search in project.legend if search.id not in given]
        if named and others:
            tell(f"Besides that legend, the project counts {some_of([name for name, _ in others])}.")
        named += others
    if not named and not any(remark.name for remark in project.remarks.values()):
        raise UsageError("There is no legend: give a folder of named images, or name a search in the window.")
    legend = [search for _, search in this.prepared(named)]
    with TerminalProgress() as progress:
        counts = count_legend(this.searcher, legend, progress, remarks=project.remarks)
    for warning in counts.warnings:
        tell(warning)
    this.finish(Results(this.searcher, counts.hits, counts.questions))
    print_rows(counts.header, counts.rows(), arguments.format)
