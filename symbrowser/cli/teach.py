"""`symbrowser teach`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symbrowser.cli import options
from symbrowser.cli.output import TerminalProgress, tell
from symbrowser.cli.workspace import open_from, setup_from
from symbrowser.core.errors import UsageError
from symbrowser.export.targets import check_target, inputs_of


def add_arguments(parser: ArgumentParser) -> None:
    options.add_collection(parser)
    parser.add_argument(
        "--transcriptions",
        action="store_true",
        help="also learn from PAGE and ALTO files, or from cut-outs' labels",
    )
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="save the taught dictionary")
    options.add_method(parser, dictionary_help="teach this dictionary further")
    options.add_project(parser)


def run(arguments: Namespace) -> None:
    if not (arguments.output or arguments.project):
        raise UsageError("What is learned must go somewhere: give -o FILE, --project FILE or both.")
    if arguments.output:
        check_target(arguments.output, None, [*inputs_of(arguments.collection), arguments.project])
    project = open_from(arguments, boxes=arguments.boxes)
    pages = bool(project.setup.completed(project.collection).pages)
    setup = setup_from(arguments, project.setup, pages=pages, typed=True)
    with TerminalProgress() as progress:
        taught = project.taught(setup, transcriptions=arguments.transcriptions, progress=progress)
        if arguments.output and taught.dictionary:
            taught.dictionary.save(arguments.output)
            tell(f"Saved {arguments.output}; give it to other commands with --dictionary.")
        if arguments.project:
            project.use(*project.build(taught, progress))
            tell(f"{arguments.project} now searches with what it has learned.")
