"""Small jobs whose contents are known exactly. They all have the same cover sheet and the same legend."""

import numpy as np

from symbrowser import open_project
from symbrowser.samples.symbol_sample import draw_symbol
from tests.search.sheets import hit_on, lamps_and_motors, paper, stamp
from tests.support import save_image

COVER, LAMPS, MOTORS = lamps_and_motors()
LAMP, MOTOR = draw_symbol("lamp", 70), draw_symbol("motor", 70)


def write_job(folder, seed=0, name="plan"):
    """Write the cover, with four lamps and three motors, and a sheet of the job's own with two lamps."""
    own, rng = paper(), np.random.default_rng(seed)
    for x in (150, 450):
        stamp(own, "lamp", x + int(rng.integers(-80, 80)), int(rng.integers(60, 360)))
    save_image(folder / "cover.png", COVER)
    save_image(folder / f"{name}.png", own)
    return folder


def opened(path, **options):
    project = open_project(path, **options)
    project.index(pages=True, kind="symbols")
    return project


def reviewed(path, **options):
    """Name the lamps, and reject the second on the cover. The threshold is fixed, so that five count."""
    project = opened(path, **options)
    lamp = project.update(project.ask(LAMP), name="lamp", threshold=0.87)
    project.judge(lamp, {hit_on(project.review(lamp), LAMPS[1]).region: False})
    return project


def totals(path, **options):
    project = opened(path, read_only=True, **options)
    return project.count().totals if project.legend else {}
