"""`symbrowser query`."""

import sys
from argparse import ArgumentParser, Namespace

from symbrowser.cli import options
from symbrowser.cli.output import print_rows, tell
from symbrowser.cli.workspace import Run
from symbrowser.core.parallel import parallel_map
from symbrowser.export.hits import Results
from symbrowser.export.trec import run_lines
from symbrowser.search.model import Search
from symbrowser.search.review import Hit

_COLUMNS = ("query", "rank", "item", "label", "score")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_collection(parser)
    parser.add_argument("images", metavar="IMAGE", nargs="*", help="each is a query of its own")
    options.add_text(parser)
    options.add_review(parser)
    options.add_top(parser, 10)
    options.add_format(parser, ("table", "csv", "json", "trec"))


def run(arguments: Namespace) -> None:
    this = Run(arguments, pages=False)
    named = this.queries(boxes=arguments.boxes)
    searcher, remarks, pose = this.searcher, this.project.remarks, options.pose_from(arguments)
    assert searcher.cutouts is not None
    for switch in ("rotation", "mirror"):
        if not getattr(pose, switch) and switch not in searcher.cutouts.method.switches:
            tell(f"--no-{switch} has no effect on {searcher.method_name}.")

    def answer(query: tuple[str, Search]) -> tuple[str, list[Hit]]:
        return query[0], searcher.review(query[1], remarks).best(arguments.top)

    answers = parallel_map(answer, named)
    if arguments.export or arguments.project:
        answers = iter(listed := list(answers))
        this.finish(Results(searcher, [hit._replace(name=name) for name, hits in listed for hit in hits]))
    if arguments.format == "trec":
        for name, hits in answers:
            sys.stdout.writelines(run_lines(name, [hit.item.name for hit in hits], searcher.method_name))
    else:
        rows = (
            (name, hit.rank, hit.item.name, hit.item.label, round(hit.score, 6))
            for name, hits in answers
            for hit in hits
        )
        print_rows(_COLUMNS, rows, arguments.format)
