"""`symbrowser train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symbrowser.cli.options import add_collection, add_method, collection_from
from symbrowser.cli.output import TerminalProgress, report_skipped, tell
from symbrowser.export.targets import check_target
from symbrowser.indexing.build import train_dictionary
from symbrowser.indexing.manifest import read_manifest


def add_arguments(parser: ArgumentParser) -> None:
    add_collection(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="where to save it")
    add_method(parser, dictionary_help="enrich this dictionary instead of starting over")


def run(arguments: Namespace) -> None:
    check_target(arguments.output, None, [arguments.collection])
    collection = collection_from(arguments)
    with TerminalProgress() as progress:
        dictionary = train_dictionary(
            collection,
            arguments.method,
            kind=arguments.kind,
            settings=dict(arguments.settings),
            start=arguments.dictionary,
            seed=arguments.seed or 0,
            progress=progress,
        )
        skipped = read_manifest(collection, progress).skipped
    report_skipped(skipped)
    dictionary.save(arguments.output)
    tell(f"Saved {arguments.output}: {dictionary.method}, learned from {dictionary.images:,} images")
