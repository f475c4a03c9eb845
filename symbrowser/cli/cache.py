"""`symbrowser cache`."""

from argparse import ArgumentParser, Namespace

from symbrowser.core.files import cache_folder
from symbrowser.indexing.cache.folders import cache_usage, clear_cache


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="delete all indexes; projects stay")


def run(arguments: Namespace) -> None:
    if arguments.clear:
        clear_cache()
    print(f"{cache_usage()}, in {cache_folder()}")
