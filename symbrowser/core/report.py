"""Results as plain tables and charts, which the window, the command and every export draw from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

from symbrowser.core.arrays import Array
from symbrowser.core.item import Item
from symbrowser.core.parameters import Value
from symbrowser.core.version import VERSION

MARKS_LEGEND = (
    "Against the best entry, (=) is not significantly different and (-) is worse (two-sided rank-sum "
    "test at 5%)."
)
_SIGNIFICANCE = 0.05
_FEWEST_TESTED = 4
"""With fewer repeats, no difference can reach significance."""


@dataclass(frozen=True)
class Column:
    name: str
    digits: int = 3
    merit: bool = True
    """Whether more is better, so that an entry can be the best."""


@dataclass(frozen=True)
class Cell:
    samples: tuple[float, ...]
    """One for each repeat so far."""
    digits: int
    best: bool = False
    mark: str = ""

    @property
    def mean(self) -> float | None:
        return fmean(self.samples) if self.samples else None

    @property
    def text(self) -> str:
        return "" if self.mean is None else f"{self.mean:.{self.digits}f} {self.mark}".rstrip()


@dataclass(frozen=True)
class Table:
    title: str
    corner: str
    """What the rows are."""
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell]]


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    x_label: str = ""
    y_label: str = ""


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    x: Array
    series: Mapping[str, Array]
    """NaN where there is no result yet."""
    top: float | None = 1.0
    """The end of the vertical axis, or None to fit the values."""


@dataclass(frozen=True, kw_only=True)
class Heat(Chart):
    rows: Sequence[str]
    columns: Sequence[str]
    values: Array


@dataclass(frozen=True)
class Strip:
    """A query and its first hits, each right or wrong."""

    caption: str
    query: Item | str
    hits: Sequence[tuple[Item, bool]]


@dataclass(frozen=True, kw_only=True)
class Rankings(Chart):
    strips: Sequence[Strip]


@dataclass(frozen=True)
class Record:
    """What it takes to get the same results again."""

    command: str
    seed: int
    parameters: Mapping[str, Mapping[str, Value]]
    """By method."""
    dictionaries: Mapping[str, str] = field(default_factory=dict)
    """By method, for those that searched with one dictionary throughout."""
    version: str = VERSION

    def lines(self) -> dict[str, str]:
        lines = {"Command": self.command, "Seed": str(self.seed), "Version": self.version}
        for method, settings in self.parameters.items():
            lines[method] = (
                ", ".join(f"{name}={value}" for name, value in settings.items()) or "no parameters"
            )
        return lines | {f"Dictionary of {method}": title for method, title in self.dictionaries.items()}


class Ranking(NamedTuple):
    """One query's whole answer, by name, for an outside evaluator."""

    method: str
    query: str
    ranked: Sequence[str]
    relevant: Sequence[str]


@dataclass(frozen=True)
class Report:
    title: str
    record: Record
    tables: Sequence[Table]
    charts: Sequence[Chart]
    notes: Sequence[str] = field(default_factory=list)


def tabulate(
    title: str,
    corner: str,
    rows: Sequence[str],
    columns: Sequence[Column],
    samples: Sequence[Sequence[Sequence[float]]],
    contest: Literal["column", "row", "table"] = "column",
) -> Table:
    """Find the best mean in each column, row or the whole table, and test the others against it."""
    contests: dict[int, list[tuple[int, int]]] = {}
    for row in range(len(rows)):
        for column in range(len(columns)):
            if columns[column].merit and samples[row][column]:
                contests.setdefault({"column": column, "row": row, "table": 0}[contest], []).append(
                    (row, column)
                )
    cells = [
        [Cell(tuple(one), column.digits) for one, column in zip(row, columns, strict=True)] for row in samples
    ]
    for places in contests.values():
        best = max((samples[row][column] for row, column in places), key=fmean)
        for row, column in places if len(places) > 1 else ():
            cell = cells[row][column]
            is_best = cell.mean == fmean(best)
            cells[row][column] = Cell(
                cell.samples, cell.digits, is_best, "" if is_best else mark(cell.samples, best)
            )
    return Table(title, corner, rows, [column.name for column in columns], cells)


def mark(samples: Sequence[float], best: Sequence[float]) -> str:
    if min(len(samples), len(best)) < _FEWEST_TESTED:
        return ""
    from scipy.stats import mannwhitneyu

    return "(-)" if mannwhitneyu(samples, best).pvalue < _SIGNIFICANCE else "(=)"
