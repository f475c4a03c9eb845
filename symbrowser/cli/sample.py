"""`symbrowser sample`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symbrowser.cli.options import add_seed, at_least
from symbrowser.cli.output import TerminalProgress, tell
from symbrowser.samples.catalogue import SAMPLES, write_sample


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", choices=SAMPLES, help=", ".join(SAMPLES))
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="a new or empty folder")
    parser.add_argument("--count", metavar="N", type=at_least(1), help="how many images to write")
    add_seed(parser)


def run(arguments: Namespace) -> None:
    with TerminalProgress() as progress:
        write_sample(
            arguments.name,
            arguments.folder,
            seed=arguments.seed or 0,
            count=arguments.count,
            progress=progress,
        )
    tell(f"Wrote synthetic {arguments.name} to {arguments.folder}")
