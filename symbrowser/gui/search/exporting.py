"""Exports the ranking that is on screen."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from symbrowser.core.arrays import Image
from symbrowser.core.progress import Progress
from symbrowser.gui.search.answer import Answer
from symbrowser.retrieval.export import crop_name, save_crops, save_ranking

FORMATS = {
    ".csv": "Table",
    ".zip": "Crops",
    ".pdf": "Figure as PDF",
    ".svg": "Figure as SVG",
    ".png": "Figure as PNG",
}
_HITS_IN_A_FIGURE = 10


def export_answer(path: Path, answer: Answer, names: Mapping[int, str], progress: Progress) -> None:
    """Write a table, crops or a figure, as the path's suffix says."""
    progress("Exporting", 0, 0)
    hits = [answer.hit(number) for number in range(len(answer.positions))]

    def crops() -> Iterator[tuple[str, Image]]:
        for number, hit in enumerate(hits):
            progress("Exporting", number, len(hits))
            yield crop_name(hit), hit.item.load()

    if path.suffix.lower() == ".csv":
        save_ranking(path, answer.ask.text or answer.ask.title, hits, names)
    elif path.suffix.lower() == ".zip":
        save_crops(path, crops())
    else:
        from symbrowser.evaluation.figures import save_ranking_figure

        best = enumerate(hits[:_HITS_IN_A_FIGURE])
        panels = [
            (hit.item.load(), f"{hit.rank}: {hit.score:.2f}", answer.is_right(number)) for number, hit in best
        ]
        save_ranking_figure(path, answer.pictures[0], panels)
