"""The `symbols` sample: our own designs, varied as the sets of the GREC contests are."""

import tomllib
from functools import cache
from pathlib import Path

import cv2
from numpy.random import Generator, default_rng

from symbrowser.core.arrays import Image
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.core.resources import resource
from symbrowser.synthesis.degradation import Degradation, degrade
from symbrowser.synthesis.strokes import Stroke, draw_strokes, parse_stroke, pose

FAMILIES = ("architectural", "electrical")

_DESIGN_SIDE = 100
_VARIANTS = {
    "model": (0.0, 0.0),
    "turned": (0.0, 0.0),
    "sketched": (0.8, 0.0),
    "scanned": (0.0, 0.7),
    "sketched-scanned": (0.7, 0.5),
}
"""The most distortion and noise in each kind of instance. All but the model are turned and scaled."""
_PER_SYMBOL = 8


def symbol_names(family: str | None = None) -> list[str]:
    """List the symbols of one of `FAMILIES`, or of all."""
    return [name for each in ([family] if family else FAMILIES) for name in _designs(each)]


def symbol_strokes(name: str) -> list[Stroke]:
    """Return a design, which lies within 50 units of the origin. Most leads end at (-50, 0) and (50, 0)."""
    return next(_designs(family)[name] for family in FAMILIES if name in _designs(family))


def draw_symbol(
    name: str, size: float, *, angle: float = 0.0, mirrored: bool = False, pen: float = 2.0, margin: int = 1
) -> Image:
    """Draw a symbol about `size` pixels long, turned anticlockwise by degrees, cropped to its ink."""
    return draw_strokes(
        pose(symbol_strokes(name), size / _DESIGN_SIDE, angle, mirrored=mirrored), pen, margin
    )


def write(folder: Path, *, rng: Generator, count: int | None, progress: Progress) -> None:
    """Write a folder for each symbol. A small count takes fewer symbols, so that each still has relatives."""
    names = symbol_names()
    count = count or _PER_SYMBOL * len(names)
    names = rng.permutation(names)[: max(2, count // 4)].tolist()[:count]
    seed = int(rng.integers(2**63))
    for name in names:
        (folder / name).mkdir()

    def write_span(span: slice) -> int:
        for position in range(span.start, span.stop):
            number, which = divmod(position, len(names))
            name = names[which]
            variant = list(_VARIANTS)[number and 1 + number % (len(_VARIANTS) - 1)]
            image = _instance(name, variant, default_rng([seed, position]))
            (folder / name / f"{number + 1}-{variant}.png").write_bytes(cv2.imencode(".png", image)[1].data)
        return span.stop

    for done in parallel_map(write_span, spans(count, 16)):
        progress("Drawing symbols", done, count)


def _instance(name: str, variant: str, rng: Generator) -> Image:
    if variant == "model":
        return draw_symbol(name, 128, pen=3, margin=10)
    size = rng.uniform(96, 160)
    pen = size * rng.uniform(0.02, 0.028)
    image = draw_symbol(name, size, angle=rng.uniform(0, 360), pen=pen, margin=10)
    distortion, noise = rng.uniform(0.5, 1, 2) * _VARIANTS[variant]
    return degrade(image, Degradation(distortion=distortion, noise=noise), rng)


@cache
def _designs(family: str) -> dict[str, list[Stroke]]:
    designs = tomllib.loads(resource("symbols", f"{family}.toml").read_text(encoding="utf-8"))
    return {name: [parse_stroke(text) for text in strokes] for name, strokes in designs.items()}
