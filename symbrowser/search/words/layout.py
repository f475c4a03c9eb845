"""From a page to its lines: which are real, which way up each is, and what each is called."""

from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Image
from symbrowser.indexing.page_store import packed
from symbrowser.methods.reader.glyphs import letter_count
from symbrowser.methods.reader.line_finder import KNOTS, LINE_CORE, Line, find_lines, line_picture
from symbrowser.methods.reader.writing import SHIPPED, Reading, Writing


@dataclass(frozen=True)
class _Rules:
    """Lengths are in heights of an 'o'."""

    sample: int = 9
    """How much of a line is read to tell which way up it is."""
    group_say: float = 0.5
    """The weight of all the lines that run one way, beside 1 for a line that fills the sample."""
    longest_scrap: float = 9.0
    scrap_distance: float = 2.6
    """A short line this near the middle of a longer one is an insertion, or only that one's loops."""
    insertion_letters: float = 1.8
    insertion_legibility: float = 0.65
    same_row: float = 1.0


_RULES = _Rules()


def analyse_lines(page: Image) -> Arrays:
    found = [(line, line_picture(page, line)) for line in find_lines(page)]
    found = [(line, picture) for line, picture in found if picture.min() < 128]
    samples = [_sample(picture) for _, picture in found]
    found = [
        (line.reversed(), np.ascontiguousarray(picture[::-1, ::-1])) if turned else (line, picture)
        for (line, picture), turned in zip(found, _upside_down(found, samples), strict=True)
    ]
    lines = [line for line, _ in found]
    hosts = _hosts(lines)
    numbers = _row_numbers(lines, hosts)
    kept = [n for n in range(len(lines)) if hosts[n] == n or _is_writing(_sample(found[n][1]))]
    kept.sort(key=lambda n: (numbers[n], lines[n].path.mean(axis=0) @ lines[n].along))
    return {
        "paths": np.array([lines[n].path for n in kept], np.float32).reshape(-1, KNOTS, 2),
        "cores": np.array([lines[n].core for n in kept], np.float32),
        "numbers": np.array([numbers[n] for n in kept], np.int32),
        **packed("lines", [found[n][1] for n in kept]),
    }


def _sample(picture: Image) -> Reading:
    width = _RULES.sample * LINE_CORE
    start = max(0, (picture.shape[1] - width) // 2)
    return SHIPPED.read(Writing.of_line(picture[:, start : start + width]), cut_out=False)


def _is_writing(reading: Reading) -> bool:
    enough = letter_count(reading.glyphs) >= _RULES.insertion_letters
    return enough and reading.legibility >= _RULES.insertion_legibility


def _upside_down(found: list[tuple[Line, Image]], samples: list[Reading]) -> Array:
    level = np.array([line.is_level for line, _ in found], bool)
    weights = np.array([min(line.length / line.core / _RULES.sample, 1) ** 2 for line, _ in found])
    odds = np.array([reading.upside_down for reading in samples])
    # The reader expects writing to be the right way up. Of an upright line we expect nothing.
    odds[~level] -= [_sample(picture[::-1, ::-1]).upside_down for line, picture in found if not line.is_level]
    for group in (level, ~level):
        if group.any():
            together = np.average(odds[group], weights=weights[group])
            odds[group] = (weights * odds)[group] + _RULES.group_say * together
    return odds > 0


def _hosts(lines: list[Line]) -> list[int]:
    """Return for each line the longer one that it is a scrap of, or else itself."""
    paths, hosts = np.array([line.path for line in lines]), list(range(len(lines)))
    lengths, cores = np.array([(line.length, line.core) for line in lines]).reshape(-1, 2).T
    for number in np.flatnonzero(lengths < _RULES.longest_scrap * cores).tolist():
        middle, alongs = paths[number].mean(axis=0), (paths[:, -1] - paths[:, 0]) / lengths[:, None]
        shares = ((middle - paths[:, 0]) * alongs).sum(axis=1) / lengths
        nearest = middle - paths[np.arange(len(paths)), np.rint(shares.clip(0, 1) * (KNOTS - 1)).astype(int)]
        aside = np.abs(nearest[:, 0] * alongs[:, 1] - nearest[:, 1] * alongs[:, 0]) / cores
        aside[(shares < 0) | (shares > 1) | (lengths < 2.5 * lengths[number])] = np.inf
        if aside.min() < _RULES.scrap_distance:
            hosts[number] = int(aside.argmin())
    return hosts


def _row_numbers(lines: list[Line], hosts: list[int]) -> list[int]:
    """Count the rows from the top of the page, as most of its writing stands."""
    along = sum((line.path[-1] - line.path[0] for line in lines), np.array([1e-6, 0]))
    down = np.array([-along[1], along[0]]) / np.hypot(*along)
    depths = [float(line.path.mean(axis=0) @ down) for line in lines]
    numbers, row, row_depth = {}, 0, -np.inf
    for number in sorted((n for n, host in enumerate(hosts) if host == n), key=depths.__getitem__):
        if depths[number] - row_depth > _RULES.same_row * lines[number].core:
            row, row_depth = row + 1, depths[number]
        numbers[number] = row
    for number in sorted(range(len(lines)), key=lambda n: -lines[n].length):
        numbers[number] = numbers[hosts[number]]
    return [numbers[number] for number in range(len(lines))]
