"""Finds the legend printed on a sheet, whose pictures are no occurrences and must not be counted.

A legend is a column of unlike symbols that stand free, with captions on their right that start at one
margin. Lengths are in units of the caption's letter height.
"""

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

_FEWEST_ENTRIES = 3
_LARGEST_SYMBOL = 16
_NEIGHBOURS = 9


def legend_pictures(ink: Image) -> Array:
    """Return (pictures, 4) boxes."""
    stats = cv2.connectedComponentsWithStats((ink > 96).astype(np.uint8))[2][1:]
    stats = stats[stats[:, 2:4].max(axis=1, initial=0) >= 6].astype(np.int64)
    if len(stats) <= _NEIGHBOURS:
        return np.empty((0, 4), np.int64)
    starts, written = _writing(stats)
    shapes = stats[~written]
    entries = [(*stats[start], *picture) for start in starts if (picture := _picture(stats[start], shapes))]
    return _in_columns(np.array(entries, np.int64).reshape(-1, 10))


def _writing(stats: Array) -> tuple[Array, Array]:
    """Return the pieces of ink that start a caption, and whether each is a letter of one."""
    from scipy.spatial import KDTree

    left, top, width, height, _ = stats.T
    middle = top + height / 2
    centres = np.column_stack([left + width / 2, 3 * middle])  # neighbours on the same line come first
    near = KDTree(centres).query(centres, _NEIGHBOURS)[1]
    taller, shorter = (pick(height[near], height[:, None]) for pick in (np.maximum, np.minimum))
    gap = left[near] - (left + width)[:, None]
    follows = (gap > -0.3 * shorter) & (gap < taller) & (left[near] > left[:, None]) & (taller < 2 * shorter)
    follows &= np.abs(middle[near] - middle[:, None]) < 0.4 * taller
    follows &= np.maximum(width[near], width[:, None]) < 4 * taller
    preceded = np.isin(np.arange(len(stats)), near[follows])
    opens_three = (follows & follows.any(axis=1)[near]).any(axis=1)
    second = np.isin(np.arange(len(stats)), near[follows & opens_three[:, None]])
    third = np.isin(np.arange(len(stats)), near[follows & second[:, None]])
    return np.flatnonzero(opens_three & ~preceded), opens_three | second | third


def _picture(letter: Array, shapes: Array) -> tuple[int, ...] | None:
    """Return the box and the ink area of what stands to the left of a caption's first letter."""
    left, top, width, height, area = shapes.T
    margin, unit, level = letter[0], letter[3], letter[1] + letter[3] / 2
    reach = _LARGEST_SYMBOL * unit
    beside = (left + width < margin) & (left > margin - reach) & (height < reach)
    beside &= (top < level + 1.5 * unit) & (top + height > level - 1.5 * unit)
    if not beside.any():
        return None
    x, y = left[beside].min(), top[beside].min()
    across, down = (left + width)[beside].max() - x, (top + height)[beside].max() - y
    centred = abs(y + down / 2 - level) < max(0.3 * down, unit)
    return (x, y, across, down, area[beside].sum()) if centred and max(across, down) > 1.3 * unit else None


def _in_columns(entries: Array) -> Array:
    margin, level, _, unit, _, x, _, width, height, area = entries.T
    builds = np.log([np.minimum(width, height), np.maximum(width, height), area]).T
    listed = np.zeros(len(entries), bool)
    for at in range(len(entries)):
        column = (np.abs(margin - margin[at]) <= unit[at] / 2) & (np.abs(np.log(unit / unit[at])) < 0.4)
        column &= (x < x[at] + width[at]) & (x + width > x[at])
        column &= np.abs(level - level[at]) < _LARGEST_SYMBOL * unit[at]
        alike = np.abs(builds[column, None] - builds[column]).max(axis=2) < 0.12
        unlike = np.count_nonzero(~np.tril(alike, -1).any(axis=1))
        listed |= column & (unlike >= _FEWEST_ENTRIES)
    return entries[listed, 5:9]
