"""The options that several commands share, and what they turn into."""

import math
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from symbrowser.cli.output import TerminalProgress, tell
from symbrowser.collection.model import Collection
from symbrowser.collection.opening import open_collection
from symbrowser.core.method import KINDS, Pose, Sizes
from symbrowser.methods.registry import METHODS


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


def _score(text: str) -> float:
    if not math.isfinite(score := float(text)):
        raise ArgumentTypeError(f"give a number, not '{text}'")
    return score


def _sizes(text: str) -> Sizes:
    try:
        smallest, largest = map(float, text.split(":"))
    except ValueError:
        raise ArgumentTypeError(f"write two numbers such as 0.5:2, not '{text}'") from None
    return Sizes(smallest, largest)


def add_collection(parser: ArgumentParser) -> None:
    parser.add_argument("collection", metavar="COLLECTION", type=Path, help="a folder, a zip or one file")
    parser.add_argument("--labels", metavar="SOURCE", help="where labels come from (default: detected)")
    parser.add_argument("--boxes", action="store_true", help="use the pages' annotated boxes as the items")


def add_kind(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", choices=KINDS, help="default: guessed from the images")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="N", type=at_least(0), help="default: 0")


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
    for switch, changed in (("--rotation", "turned"), ("--mirror", "mirrored")):
        parser.add_argument(
            switch,
            action=BooleanOptionalAction,
            help=f"whether a {changed} symbol is the same symbol (default: yes, or as its search was saved)",
        )


def add_text(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--text",
        metavar="WORD",
        action="append",
        default=[],
        help="a word, 'a phrase', 'part*', an '\"Exact\"' spelling, or 'a, list'; may repeat",
    )
    parser.add_argument(
        "--font", metavar="FILE", type=Path, action="append", default=[], help="also render in this font"
    )


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--project",
        metavar="FILE",
        type=Path,
        help="use this .symproject, making it if need be, and keep this run's choices in it "
        "(default: read what the window saved for the collection)",
    )


def add_review(parser: ArgumentParser) -> None:
    """Add what `query`, `spot` and `count` have in common."""
    add_method(parser)
    add_pose(parser)
    add_project(parser)
    parser.add_argument("--threshold", metavar="SCORE", type=_score, help="default: chosen for each search")
    parser.add_argument(
        "--verdicts", metavar="FILE", type=Path, help="apply a CSV of name,page,x,y,width,height,status"
    )
    parser.add_argument(
        "--export",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="also write a table (.csv), crops (.zip), COCO (.json), marked-up pages (.pdf) or, for "
        "words on pages, a concordance (.html) or PAGE XML (.xml, .page.zip); may repeat",
    )


def add_pages(parser: ArgumentParser) -> None:
    parser.add_argument(
        "collection", metavar="PAGES", type=Path, help="a folder, a zip, one file or a project"
    )
    add_review(parser)
    parser.add_argument(
        "--sizes",
        metavar="SMALLEST:LARGEST",
        type=_sizes,
        help="of a symbol, as multiples of its example (default: 0.33:3)",
    )
    add_format(parser)


def add_top(parser: ArgumentParser, default: int) -> None:
    parser.add_argument("--top", metavar="N", type=at_least(1), default=default, help=f"default: {default}")


def add_format(parser: ArgumentParser, formats: Sequence[str] = ("table", "csv", "json")) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")


def pose_from(arguments: Namespace, saved: Pose | None = None) -> Pose:
    given = {"rotation": arguments.rotation, "mirror": arguments.mirror}
    return replace(saved or Pose(), **{switch: on for switch, on in given.items() if on is not None})


def collection_from(arguments: Namespace) -> Collection:
    with TerminalProgress() as progress:
        collection = open_collection(
            arguments.collection, labels=arguments.labels, boxes=arguments.boxes, progress=progress
        )
    for note in collection.notes:
        tell(note)
    return collection
