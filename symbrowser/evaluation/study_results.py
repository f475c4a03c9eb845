"""A study's results so far, by row and column, and their views as tables and charts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.report import Column, Heat, Lines, Table, tabulate
from symbrowser.evaluation.bench import Result
from symbrowser.evaluation.comparison import MEASURES


class StudyResults:
    def __init__(self, corner: str, rows: Iterable[str], across: str, columns: Iterable[str]) -> None:
        self._corner, self._rows, self._across, self._columns = corner, list(rows), across, list(columns)
        self._results: dict[tuple[str, str], list[Result]] = defaultdict(list)

    def add(self, row: str, column: str, result: Result) -> None:
        self._results[row, column].append(result)

    def samples(self, row: str, column: str, measure: str) -> list[float]:
        return [result[measure] for result in self._results[row, column]]

    def table(self, measure: str = "auc_pr", contest: Literal["column", "row", "table"] = "column") -> Table:
        style = MEASURES[measure]
        columns = [Column(name, style.digits, style.merit) for name in self._columns]
        samples = [[self.samples(row, column, measure) for column in self._columns] for row in self._rows]
        return tabulate(self._title(measure), self._corner, self._rows, columns, samples, contest)

    def heat(self) -> Heat:
        return Heat(
            title=self._title("auc_pr"),
            x_label=_capital(self._across),
            y_label=self._corner,
            rows=self._rows,
            columns=self._columns,
            values=np.array([self._means(row, self._columns, "auc_pr") for row in self._rows]),
        )

    def lines(self, places: Mapping[str, float], measure: str = "auc_pr") -> Lines:
        """`places` puts columns on the x axis. Any other column is a reference, drawn as a level line."""
        series = {row: self._means(row, places, measure) for row in self._rows}
        for reference in (column for column in self._columns if column not in places):
            series |= {
                f"{row}, {reference}": self._means(row, [reference] * len(places), measure)
                for row in self._rows
            }
        return Lines(
            title=self._title(measure),
            x_label=_capital(self._across),
            y_label=MEASURES[measure].name,
            x=np.array(list(places.values())),
            series=series,
            top=1.0 if MEASURES[measure].merit else None,
        )

    def _title(self, measure: str) -> str:
        name = MEASURES[measure].name if MEASURES[measure].merit else "Milliseconds a query"
        return f"{name} by {self._across}"

    def _means(self, row: str, columns: Iterable[str], measure: str) -> Array:
        return np.array([np.mean(self.samples(row, column, measure) or np.nan) for column in columns])


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
