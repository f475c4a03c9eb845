"""Picks the subcommand, and turns every failure into one line and an exit status."""

import argparse
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.version import VERSION

COMMANDS = {
    "methods": "list the methods and their parameters",
    "sample": "write a generated collection: symbols, words or drawings",
    "train": "learn a dictionary and save it",
    "teach": "teach the reader your accepted words, or transcriptions",
    "index": "build or refresh a collection's cached index",
    "query": "rank a collection against images or typed words",
    "spot": "find a symbol or word on whole pages",
    "count": "count a legend's symbols on each page",
    "evaluate": "measure a method on labelled cut-outs or annotated pages",
    "experiment": "run one of the papers' studies",
    "cache": "show or clear the cache of indexes",
}
"""Each is a module with `add_arguments` and `run`, imported only when chosen."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See '{self.prog} --help'.")


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # A warning about odd metadata helps nobody: the pixels decode, or the file is reported.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    try:
        if words and words[0] in COMMANDS:
            _run_command(words[0], words[1:])
            sys.stdout.flush()
            return 0
        _run_window(words)
    except SymbrowserError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        return _fail("Interrupted. Indexing resumes from here on the next run.", 130)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("SYMBROWSER_DEBUG"):
            raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return _fail(f"Unexpected {cause}. Set SYMBROWSER_DEBUG=1 for the details to report.", 1)


def _run_command(name: str, words: list[str]) -> None:
    gc.set_threshold(50_000)  # the default rescans a large collection again and again while listing it
    command = importlib.import_module(f"symbrowser.cli.{name}")
    parser = _Parser(prog=f"symbrowser {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    command.run(parser.parse_intermixed_args(words))


def _run_window(words: list[str]) -> NoReturn:
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="symbrowser",
        usage="symbrowser [COLLECTION | PROJECT]\n       symbrowser COMMAND ...",
        description="Find graphical symbols and handwritten words by example.",
        epilog=f"commands, each with its own --help:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "collection", metavar="COLLECTION", nargs="?", help="open this, or a .symproject, in the window"
    )
    parser.add_argument("--version", action="version", version=f"symbrowser {VERSION}")
    if words and not words[0].startswith("-") and not Path(words[0]).exists():
        parser.error(f"'{words[0]}' is neither a command nor a collection that exists")
    collection = parser.parse_args(words).collection

    from symbrowser.gui.launch import launch

    launch(Path(collection) if collection else None)


def _fail(message: str, status: int) -> int:
    print(f"symbrowser: {message}", file=sys.stderr)
    return status
