"""`symbrowser train`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from symbrowser.cli.options import add_collection, add_method, collection_from
from symbrowser.cli.output import TerminalProgress, report_skipped, tell
from symbrowser.cli.workspace import setup_from
from symbrowser.collection.kinds import holds_pages
from symbrowser.collection.model import LINES, Collection
from symbrowser.core.progress import Progress
from symbrowser.export.targets import check_target
from symbrowser.indexing.build import train_dictionary
from symbrowser.indexing.manifest import read_manifest
from symbrowser.project.setup import Setup
from symbrowser.search.building import make_searcher


def add_arguments(parser: ArgumentParser) -> None:
    add_collection(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="where to save it")
    add_method(parser, dictionary_help="enrich this dictionary instead of starting over")


def run(arguments: Namespace) -> None:
    check_target(arguments.output, None, [arguments.collection])
    collection = collection_from(arguments)
    with TerminalProgress() as progress:
        images = _lines_if_written_pages(collection, arguments, progress)
        dictionary = train_dictionary(
            images,
            arguments.method,
            kind=arguments.kind if images is collection else "words",
            settings=dict(arguments.settings),
            start=arguments.dictionary,
            seed=arguments.seed or 0,
            progress=progress,
        )
        skipped = read_manifest(collection, progress).skipped
    report_skipped(skipped)
    dictionary.save(arguments.output)
    noun = "lines" if images.cut == LINES else "images"
    tell(f"Saved {arguments.output}: {dictionary.method}, learned from {dictionary.images:,} {noun}")


def _lines_if_written_pages(collection: Collection, arguments: Namespace, progress: Progress) -> Collection:
    """On pages, a method for words learns from what it is given there: lines or words."""
    setup = setup_from(arguments, Setup(), pages=True)
    if arguments.boxes or not holds_pages(collection) or setup.completed(collection).kind != "words":
        return collection
    manifest = read_manifest(collection, progress)
    pages = make_searcher(collection, manifest, replace(setup, provisional=True), progress, pages=True)
    return pages.cutouts.collection if pages.cutouts else collection
