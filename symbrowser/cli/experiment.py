"""`symbrowser experiment`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from symbrowser.cli import options, reports
from symbrowser.cli.output import TerminalProgress, tell
from symbrowser.collection.kinds import guess_kind
from symbrowser.evaluation.bench import Protocol
from symbrowser.evaluation.studies import STUDIES, run_study
from symbrowser.export.report_files import REPORT_FORMATS, export_report
from symbrowser.methods.registry import METHODS, entry_named


def add_arguments(parser: ArgumentParser) -> None:
    summaries = " ".join(f"{name}: {study.summary}" for name, study in STUDIES.items())
    parser.add_argument("study", metavar="NAME", choices=STUDIES, help=summaries)
    options.add_collection(parser)
    parser.add_argument(
        "--method",
        metavar="NAME",
        choices=METHODS,
        action="append",
        default=[],
        help="may repeat (default: the study's own)",
    )
    options.add_settings(parser)
    options.add_kind(parser)
    options.add_seed(parser)
    for flag, default, meaning in (
        ("--repeats", Protocol.repeats, "random 85/15 splits"),
        ("--max-items", Protocol.max_items, "a larger collection is sampled"),
    ):
        parser.add_argument(
            flag,
            metavar="N",
            type=options.at_least(1),
            default=default,
            help=f"{meaning} (default: {default})",
        )
    parser.add_argument("--full", action="store_true", help="parameters: all 66 of the paper's settings")
    reports.add_files(parser, REPORT_FORMATS)
    options.add_format(parser)


def run(arguments: Namespace) -> None:
    reports.check_exports(arguments, REPORT_FORMATS)
    collection = options.collection_from(arguments)
    kinds = [entry_named(name).kind for name in arguments.method[:1]] or list(
        STUDIES[arguments.study].methods
    )
    kind = arguments.kind or (kinds[0] if len(kinds) == 1 else guess_kind(collection))
    protocol = Protocol(
        kind,
        tuple(arguments.method),
        dict(arguments.settings),
        tuple(arguments.vectors),
        arguments.repeats,
        arguments.max_items,
        arguments.full,
        arguments.seed or 0,
    )
    report, previewed = None, protocol.repeats == 1
    try:
        with TerminalProgress() as progress:
            for report in run_study(arguments.study, collection, protocol, progress):
                counts = {len(cell.samples) for cells in report.tables[0].cells for cell in cells}
                if counts == {1} and not previewed:
                    previewed = True
                    progress.note(f"After the first of {protocol.repeats} repeats:")
                    with redirect_stdout(sys.stderr):
                        reports.print_table(report.tables[0])
    except KeyboardInterrupt:
        if report:
            tell("The results so far:")
            reports.print_report(report, arguments.format)
        raise
    assert report is not None
    for path in arguments.export:
        export_report(path, report)
    reports.print_report(report, arguments.format)
