"""TREC's run and qrels lines, for outside evaluators."""

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from symbrowser.core.progress import SILENT, Progress
from symbrowser.core.report import Ranking


def trec_lines(
    rankings: Iterable[Ranking], *, qrels: bool = False, progress: Progress = SILENT
) -> Iterator[str]:
    for method, query, ranked, relevant in rankings:
        progress("Exporting", 0, 0)
        yield from qrels_lines(query, relevant) if qrels else run_lines(query, ranked, method)


def run_lines(query: str, ranked_items: Sequence[str], method: str) -> Iterator[str]:
    """Scores count down to 1, because evaluators re-sort by score and break ties by name."""
    for rank, item in enumerate(ranked_items, 1):
        yield f"{_token(query)} Q0 {_token(item)} {rank} {len(ranked_items) - rank + 1} {_token(method)}\n"


def qrels_lines(query: str, relevant_items: Iterable[str]) -> Iterator[str]:
    return (f"{_token(query)} 0 {_token(item)} 1\n" for item in relevant_items)


def _token(name: str) -> str:
    """Fields are separated by spaces, so names are percent-encoded."""
    return quote(name, safe="/#", errors="surrogateescape")
