"""`symbrowser spot`."""

from argparse import ArgumentParser, Namespace

from symbrowser.cli import options
from symbrowser.cli.output import TerminalProgress, print_rows
from symbrowser.cli.workspace import Run
from symbrowser.export.hits import Results
from symbrowser.search.counting import questions_of
from symbrowser.search.review import Hit

_COLUMNS = ("query", "rank", "page", "x", "y", "width", "height", "score")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_pages(parser)
    parser.add_argument("images", metavar="IMAGE", nargs="*", help="each is a query of its own")
    options.add_text(parser)
    parser.add_argument(
        "--top",
        metavar="N",
        type=options.at_least(1),
        help="list the N best hits (default: all that reach the threshold)",
    )


def run(arguments: Namespace) -> None:
    this = Run(arguments, pages=True)
    named = this.queries()
    hits: list[Hit] = []
    questions: list[Hit] = []
    with TerminalProgress() as progress:
        for name, search in named:
            review = this.searcher.review(search, this.project.remarks, progress)
            own = [
                hit._replace(name=name)
                for hit in (review.best(arguments.top) if arguments.top else review.reportable())
            ]
            hits += own
            questions += questions_of([(review, own)])
            if review.warning:
                progress.note(f"{name}: {review.warning}")
            if not (arguments.top or review.counts.any()):
                rest = " No hit reaches the threshold; --top lists the best of the rest." * bool(len(review))
                progress.note(f"{name}: {'not found' if review.is_hopeless else 'no sure hit'}.{rest}")
    this.finish(Results(this.searcher, hits, questions, names=[name for name, _ in named]))
    listed = (hit for hit in hits if arguments.top or hit.counted)
    rows = ((hit.name, hit.rank, hit.page, *(hit.box or ()), round(hit.score, 6)) for hit in listed)
    print_rows(_COLUMNS, rows, arguments.format)
