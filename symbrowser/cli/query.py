"""`symbrowser query`."""

import sys
from argparse import ArgumentParser, Namespace

from symbrowser.cli import options
from symbrowser.cli.output import print_rows, tell
from symbrowser.core.parallel import parallel_map
from symbrowser.evaluation.trec import run_lines

_COLUMNS = ("query", "rank", "item", "label", "score")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_collection(parser)
    parser.add_argument("images", metavar="IMAGE", nargs="*", help="each is a query of its own")
    options.add_text(parser)
    options.add_method(parser)
    options.add_pose(parser)
    options.add_top(parser, 10)
    options.add_format(parser, ("table", "csv", "json", "trec"))


def run(arguments: Namespace) -> None:
    queries, pose = options.queries_from(arguments), options.pose_from(arguments)
    if arguments.text and not (arguments.method or arguments.dictionary):
        arguments.kind = arguments.kind or "words"
    index = options.index_from(arguments)
    for switch in ("rotation", "mirror"):
        if not getattr(pose, switch) and switch not in index.method.switches:
            tell(f"--no-{switch} has no effect on {index.method_name}.")

    rankings = parallel_map(lambda query: index.search(query, arguments.top), queries.values())
    answers = zip(queries, rankings, strict=True)
    if arguments.format == "trec":
        for name, hits in answers:
            sys.stdout.writelines(run_lines(name, [hit.item.name for hit in hits], index.method_name))
    else:
        rows = (
            (name, hit.rank, hit.item.name, hit.item.label, round(hit.score, 6))
            for name, hits in answers
            for hit in hits
        )
        print_rows(_COLUMNS, rows, arguments.format)
