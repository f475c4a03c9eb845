"""Results go to standard output; progress and remarks go to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any, Self

from symbrowser.collection.model import Skipped
from symbrowser.core.files import write_csv
from symbrowser.core.progress import Progress


def tell(text: str) -> None:
    print(text, file=sys.stderr)


def report_skipped(skipped: Iterable[Skipped]) -> None:
    for file in skipped:
        tell(f"Skipped {file.name}: {file.reason}")


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]], style: str) -> None:
    """Print a table as 'csv', 'json' or aligned text."""
    if style == "csv":
        write_csv(sys.stdout, header, rows)
    elif style == "json":
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        lines = [list(header), *([_shown(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            print("  ".join(map(str.ljust, line, widths)).rstrip())


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return "" if cell is None else str(cell)


class TerminalProgress(Progress):
    """One bar at a time, and none when standard error is not a terminal."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if stage != self._stage:
            from tqdm import tqdm

            self._close()
            self._stage, self._bar = stage, tqdm(desc=stage, total=total, leave=False)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def note(self, text: str) -> None:
        self._close()
        tell(text)

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._stage, self._bar = "", None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()
