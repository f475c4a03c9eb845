"""The options that several commands share, and what they turn into."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path

from symbrowser.cli.output import TerminalProgress, report_skipped, tell
from symbrowser.collection.model import Collection
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import UsageError
from symbrowser.core.method import KINDS, Pose
from symbrowser.methods.table import METHODS
from symbrowser.retrieval.building import build_index
from symbrowser.retrieval.index import Index
from symbrowser.retrieval.query import Query, query_image


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise ArgumentTypeError(f"give a whole number of {lowest} or more, not '{text}'")
        return int(text)

    return whole_number


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write NAME=VALUE, not '{text}'")
    return name.strip(), value


def add_collection(parser: ArgumentParser) -> None:
    parser.add_argument("collection", metavar="COLLECTION", type=Path, help="a folder, a zip or one file")
    parser.add_argument("--labels", metavar="SOURCE", help="where labels come from (default: detected)")
    parser.add_argument("--boxes", action="store_true", help="use the pages' annotated boxes as the items")


def add_kind(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", choices=KINDS, help="default: guessed from the images")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="N", type=at_least(0), default=0, help="default: 0")


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="NAME=VALUE",
        type=_setting,
        action="append",
        default=[],
        help="a parameter of the method; may repeat (see 'symbrowser methods')",
    )


def add_method(parser: ArgumentParser, dictionary_help: str = "use a saved dictionary") -> None:
    parser.add_argument("--method", metavar="NAME", choices=METHODS, help="default: ours for the kind")
    add_settings(parser)
    parser.add_argument("--dictionary", metavar="FILE", type=Path, help=dictionary_help)
    add_kind(parser)
    add_seed(parser)


def add_pose(parser: ArgumentParser) -> None:
    parser.add_argument("--no-rotation", action="store_true", help="a turned symbol is a different symbol")
    parser.add_argument("--no-mirror", action="store_true", help="a mirrored symbol is a different symbol")


def add_text(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--text", metavar="WORD", action="append", default=[], help="a typed query; may repeat"
    )
    parser.add_argument(
        "--font", metavar="FILE", type=Path, action="append", default=[], help="also render in this font"
    )


def add_top(parser: ArgumentParser, default: int) -> None:
    parser.add_argument("--top", metavar="N", type=at_least(1), default=default, help=f"default: {default}")


def add_format(parser: ArgumentParser, formats: Sequence[str] = ("table", "csv", "json")) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")


def pose_from(arguments: Namespace) -> Pose:
    return Pose(rotation=not arguments.no_rotation, mirror=not arguments.no_mirror)


def queries_from(arguments: Namespace) -> dict[str, Query]:
    """Read the images and typed words, so that a bad one is refused before any indexing."""
    queries = {name: Query((query_image(name),), pose=pose_from(arguments)) for name in arguments.images}
    queries |= {word: Query(text=word, fonts=tuple(arguments.font)) for word in arguments.text}
    if not queries:
        raise UsageError("There is no query: give an IMAGE or --text WORD.")
    return queries


def collection_from(arguments: Namespace) -> Collection:
    with TerminalProgress() as progress:
        collection = open_collection(
            arguments.collection, labels=arguments.labels, boxes=arguments.boxes, progress=progress
        )
    for note in collection.notes:
        tell(note)
    return collection


def index_from(arguments: Namespace, *, retrain: bool = False, executor: Executor | None = None) -> Index:
    """Build the index that `add_collection`'s and `add_method`'s options ask for."""
    with TerminalProgress() as progress:
        index = build_index(
            collection_from(arguments),
            arguments.method,
            kind=arguments.kind,
            settings=dict(arguments.settings),
            dictionary=arguments.dictionary,
            seed=arguments.seed,
            retrain=retrain,
            progress=progress,
            executor=executor,
        )
    report_skipped(index.skipped)
    if not (arguments.kind or arguments.method or arguments.dictionary):
        tell(f"The images look like {index.kind}, so the method is {index.method_name}; --kind changes that.")
    return index
