"""What `evaluate` and `experiment` share: their files and their printed tables."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from symbrowser.cli.output import print_json, print_rows, tell
from symbrowser.core.report import Report, Table
from symbrowser.export.report_files import CSV_HEADER, as_json, csv_rows
from symbrowser.export.targets import check_target, inputs_of


def add_files(parser: ArgumentParser, formats: Mapping[str, str]) -> None:
    parser.add_argument(
        "--vectors",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="also judge your own vectors: a CSV of names and numbers, or a .npy with names in a .txt",
    )
    parser.add_argument(
        "-o",
        "--export",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help=f"also write this file; may repeat ({', '.join(formats)})",
    )


def check_exports(arguments: Namespace, formats: Mapping[str, str], *inputs: Path | None) -> None:
    """Check the names before the work, which may take an hour, rather than after it."""
    for path in arguments.export:
        check_target(path, formats, [*inputs_of(arguments.collection), *arguments.vectors, *inputs])


def print_report(report: Report, style: str) -> None:
    if style == "json":
        print_json(as_json(report))
    elif style == "csv":
        print_rows(CSV_HEADER, csv_rows(report), style)
    else:
        for table in report.tables:
            print_table(table)
        tell(" ".join([*report.notes, "* marks the best."]))
        tell(f"To reproduce: {report.record.command}")


def print_table(table: Table) -> None:
    print(table.title)
    lines = zip(table.rows, table.cells, strict=True)
    rows = ([row, *(cell.text + " *" * cell.best for cell in cells)] for row, cells in lines)
    print_rows([table.corner, *table.columns], rows, "table")
    print()
