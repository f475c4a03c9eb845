"""Fetches the fonts of fonts.csv from npm and Debian, and finds the centre lines of their letters."""

import csv
import string
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from skimage.morphology import skeletonize

from symbrowser.core.arrays import Array
from symbrowser.methods.reader.alphabet import PUNCTUATION

UNIT = 16
"""The height of an 'o' in pixels, in all writing that is waiting to be made a lesson."""
_TRACED_SIZE = 110
_CHARACTERS = string.ascii_letters + string.digits + PUNCTUATION + "ßþ§£$€*°"


@dataclass(frozen=True)
class Font:
    style: str
    face: ImageFont.FreeTypeFont
    """At a size that makes an 'o' `UNIT` pixels high."""
    characters: frozenset[str]
    glyphs: dict[str, tuple[Array, float]]
    """Each centre line as points, with y up from the baseline, and the advance; in heights of an 'o'."""


def load_fonts(folder: Path) -> list[Font]:
    with Path(__file__).with_name("fonts.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    _fetch([row["package"] for row in rows], folder)
    return [_font(_file(row["package"], folder), row["style"]) for row in rows]


def _fetch(packages: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    from_npm = [name for name in packages if name.startswith("@")]
    if not all((folder / "node_modules" / name).exists() for name in from_npm):
        subprocess.run(
            ["npm", "install", "--no-save", "--ignore-scripts", "--prefix", folder, *from_npm], check=True
        )
    for name in packages:
        if name not in from_npm and not (folder / name).exists():
            subprocess.run(["apt-get", "download", name], cwd=folder, check=True)
            subprocess.run(["dpkg", "-x", next(folder.glob(f"{name}_*.deb")), folder / name], check=True)


def _file(package: str, folder: Path) -> Path:
    if package.startswith("@"):
        files = folder / "node_modules" / package / "files"
        return min([*files.glob("*-latin-400-normal.woff"), *files.glob("*-fallback-wght-normal.woff2")])
    return min((folder / package).rglob("*.?tf"))


def _font(path: Path, style: str) -> Font:
    plain = path.with_suffix(".plain")
    if not plain.exists():
        # FreeType would unpack a web font again for every size.
        font = TTFont(path)
        font.flavor = None
        font.save(plain)
    characters = frozenset(map(chr, TTFont(plain).getBestCmap())) | {" "}
    large = ImageFont.truetype(plain, _TRACED_SIZE)
    traced = {c: points for c in _CHARACTERS if c in characters and len(points := _centre_line(large, c))}
    low, high = (np.median([extreme(traced[c][:, 1]) for c in "acemnorsuvw"]) for extreme in (np.min, np.max))
    size = high - low
    glyphs = {c: ((points - (0, low)) / size, large.getlength(c) / size) for c, points in traced.items()}
    return Font(style, ImageFont.truetype(plain, 0.9 * _TRACED_SIZE * UNIT / size), characters, glyphs)


def _centre_line(face: ImageFont.FreeTypeFont, character: str) -> Array:
    image = Image.new("L", (420, 420))
    ImageDraw.Draw(image).text((130, 260), character, font=face, fill=255, anchor="ls")
    y, x = np.nonzero(skeletonize(np.asarray(image) > 70))
    return np.column_stack([x - 130.0, 260.0 - y])
