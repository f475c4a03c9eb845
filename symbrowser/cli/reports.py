"""What `evaluate` and `experiment` share: their files and their printed tables."""

from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from pathlib import Path

from symbrowser.cli.output import print_json, print_rows, tell
from symbrowser.core.errors import UsageError
from symbrowser.evaluation.exports import CSV_HEADER, as_json, check_format, csv_rows
from symbrowser.evaluation.report import Report, Table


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
        type=_target(formats),
        action="append",
        default=[],
        help=f"also write this file; may repeat ({', '.join(formats)})",
    )


def _target(formats: Mapping[str, str]) -> Callable[[str], Path]:
    """Check a name before the work, which may take an hour, rather than after it."""

    def checked(text: str) -> Path:
        path = Path(text)
        check_format(path, formats)
        if not path.parent.is_dir():
            raise UsageError(f"Cannot export to {path}: there is no folder {path.parent}. Create it first.")
        return path

    return checked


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
