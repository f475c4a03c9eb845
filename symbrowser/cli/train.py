"""`symbrowser train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symbrowser.cli.options import add_collection, add_method, collection_from
from symbrowser.cli.output import TerminalProgress, report_skipped, tell
from symbrowser.core.errors import SymbrowserError
from symbrowser.retrieval.building import train_dictionary
from symbrowser.retrieval.survey import survey_collection


def add_arguments(parser: ArgumentParser) -> None:
    add_collection(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="where to save it")
    add_method(parser, dictionary_help="enrich this dictionary instead of starting over")


def run(arguments: Namespace) -> None:
    if not arguments.output.absolute().parent.is_dir():  # say so before the training, not after
        raise SymbrowserError(f"There is no folder {arguments.output.parent}. Create it first.")
    collection = collection_from(arguments)
    with TerminalProgress() as progress:
        dictionary = train_dictionary(
            collection,
            arguments.method,
            kind=arguments.kind,
            settings=dict(arguments.settings),
            start=arguments.dictionary,
            seed=arguments.seed,
            progress=progress,
        )
        skipped = survey_collection(collection, progress).skipped
    report_skipped(skipped)
    dictionary.save(arguments.output)
    tell(f"Saved {arguments.output}: {dictionary.method}, learned from {dictionary.images:,} images")
