"""Moves a page's edge points onto a template's, by iterated closest points in both directions.

Points are (4, points) float32 in the template's frame: x, y and the unit normal. Any first few are a
fair sample of them all, so a rough alignment simply uses fewer.
"""

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import kernel
from symbrowser.search.symbols.template import MARGIN, OUTLINE_CELLS

MOST_NEARBY = 1024
RIM = 0.06
"""Ink this little outside the template's hull still belongs to the symbol."""

_TURN_COST = 2.0
_SIDE_COST = 1.0  # for having the ink on the other side, which tells a filled shape from an outline
_STIFFNESS = 0.003
_BEND_DAMPING = 0.5
_BURIED_UNDER = 0.03
_GOLDEN = 0.6180339887


@kernel
def beyond(outside: Array, x: float, y: float) -> float:
    """Return a point's distance from the template's hull."""
    height, width = outside.shape
    row, column = int(y * OUTLINE_CELLS + height / 2), int(x * OUTLINE_CELLS + width / 2)
    return outside[row, column] if 0 <= row < height and 0 <= column < width else 1.0


@kernel
def corners(x: float, y: float, cells: float, rows: int, columns: int) -> tuple[tuple[int, int, float], ...]:
    """Return the four nodes round a point, on a grid centred on the origin, with their bilinear shares."""
    x = min(max(x * cells + (columns - 1) / 2, 0.0), columns - 1.001)
    y = min(max(y * cells + (rows - 1) / 2, 0.0), rows - 1.001)
    row, column = int(y), int(x)
    x, y = x - column, y - row
    return (
        (row, column, (1 - x) * (1 - y)),
        (row, column + 1, x * (1 - y)),
        (row + 1, column, (1 - x) * y),
        (row + 1, column + 1, x * y),
    )


@kernel
def nearby(points: Array, rows: Array, step: float, frame: Array, outside: Array) -> Array:
    """Return the points of an `Edges` that lie round a frame, in that frame."""
    a, b, left, c, d, top = frame[0, 0], frame[0, 1], frame[0, 2], frame[1, 0], frame[1, 1], frame[1, 2]
    inverse = 1 / (a * d - b * c)
    half_x = outside.shape[1] / 2 / OUTLINE_CELLS - MARGIN
    half_y = outside.shape[0] / 2 / OUTLINE_CELLS - MARGIN
    reach_x, reach_y = abs(a) * half_x + abs(b) * half_y, abs(c) * half_x + abs(d) * half_y
    found = np.empty(int(4 * (reach_x / step + 2) * (reach_y / step + 2)), np.int64)
    count = 0
    for row in range(
        max(int((top - reach_y) / step), 0), min(int((top + reach_y) / step) + 1, len(rows) - 1)
    ):
        at, end = rows[row], rows[row + 1]
        while at < end:
            middle = (at + end) // 2
            at, end = (middle + 1, end) if points[middle, 0] < left - reach_x else (at, middle)
        while at < rows[row + 1] and points[at, 0] < left + reach_x and count < len(found):
            x, y = points[at, 0] - left, points[at, 1] - top
            if beyond(outside, (d * x - b * y) * inverse, (a * y - c * x) * inverse) < MARGIN:
                found[count] = at
                count += 1
            at += 1

    stride = max(int(count * _GOLDEN), 1)  # such steps scatter the points evenly
    while count and np.gcd(stride, count) > 1:
        stride += 1
    page = np.empty((4, min(count, MOST_NEARBY)), np.float32)
    for index in range(page.shape[1]):
        at = found[index * stride % count]
        page[0, index], page[1, index] = points[at, 0] - left, points[at, 1] - top
        page[2, index], page[3, index] = np.cos(points[at, 2]), np.sin(points[at, 2])
    _move(page, d * inverse, -b * inverse, 0.0, -c * inverse, a * inverse, 0.0)
    return page


@kernel
def closest(source: Array, at: int, targets: Array, count: int, tolerance: float, costs: Array) -> int:
    """Return which of the first `count` targets best matches a point in place and direction.

    Every target's cost is left in `costs`.
    """
    x, y, across, down = source[0, at], source[1, at], source[2, at], source[3, at]
    sharpness, count = np.float32(0.5 / tolerance**2), min(count, targets.shape[1])
    for index in range(count):
        dx, dy = targets[0, index] - x, targets[1, index] - y
        off, along = dx * across + dy * down, dx * down - dy * across
        agreement = targets[2, index] * across + targets[3, index] * down
        costs[index] = (
            sharpness * (off * off + np.float32(0.5) * along * along)
            + np.float32(_TURN_COST) * abs(np.float32(1) - agreement * agreement)
            + np.float32(_SIDE_COST) * max(-agreement, np.float32(0))
        )
    # Positive floats sort as their bits do, and a minimum over integers is vectorised.
    bits = costs.view(np.int32)
    least = np.int32(0x7FFFFFFF)
    for index in range(count):
        least = min(least, np.int32(bits[index] & -MOST_NEARBY | index))
    return int(least) & (MOST_NEARBY - 1)


@kernel
def buried(query: Array, at: int, outside: Array, page: Array, costs: Array) -> bool:
    """Whether a point is on the template's outer edge, and solid ink there, such as a wall, hides it."""
    x, y = query[0, at] - _BURIED_UNDER * query[2, at], query[1, at] - _BURIED_UNDER * query[3, at]
    if beyond(outside, x, y) < 0:
        return False
    probe = np.empty((4, 1), np.float32)
    probe[0, 0], probe[1, 0], probe[2, 0], probe[3, 0] = x, y, query[2, at], query[3, at]
    edge = closest(probe, 0, page, page.shape[1], 1e-3, costs)  # so sharp that only distance counts
    dx, dy = x - page[0, edge], y - page[1, edge]
    depth = dx * page[2, edge] + dy * page[3, edge]
    return depth > 0.7 * np.sqrt(dx * dx + dy * dy) and depth < MARGIN / 2


@kernel
def align_affine(
    query: Array, outside: Array, page: Array, frame: Array, tolerances: Array, pulling: int
) -> float:
    """Move `page`, once for each tolerance, and update `frame` to match. Return the agreement, 0 to 1."""
    agreement = 0.0
    for tolerance in tolerances:
        pulls = _pulls(query, outside, page, tolerance, pulling)
        if not len(pulls):
            return 0.0
        system, agreement = np.zeros((6, 7)), 0.0
        for at in range(len(pulls)):
            x, y, across, down, gap, weight = (
                pulls[at, 0],
                pulls[at, 1],
                pulls[at, 2],
                pulls[at, 3],
                pulls[at, 4],
                pulls[at, 5],
            )
            terms = (across * x, across * y, across, down * x, down * y, down, gap)
            agreement += weight / len(pulls)
            for row in range(6):
                for column in range(7):
                    system[row, column] += weight * terms[row] * terms[column]
        _solve(system, _STIFFNESS * len(pulls))
        a, b, left = 1 + system[0, 6], system[1, 6], system[2, 6]
        c, d, top = system[3, 6], 1 + system[4, 6], system[5, 6]
        area = a * d - b * c
        if area < 0.3:  # the points are collapsing onto a line
            return 0.0
        _move(page, a, b, left, c, d, top)
        for row in range(2):
            x, y = (
                (frame[row, 0] * d - frame[row, 1] * c) / area,
                (frame[row, 1] * a - frame[row, 0] * b) / area,
            )
            frame[row, 0], frame[row, 1] = x, y
            frame[row, 2] -= x * left + y * top
    return agreement


@kernel
def bend(query: Array, outside: Array, page: Array, cells: float, tolerances: Array, pulling: int) -> None:
    """Move `page` by a smooth field with `cells` nodes to the unit, as a hand strays from a shape."""
    rows = int(outside.shape[0] / OUTLINE_CELLS * cells) + 2
    columns = int(outside.shape[1] / OUTLINE_CELLS * cells) + 2
    for tolerance in tolerances:
        pulls = _pulls(query, outside, page, tolerance, pulling)
        systems = np.zeros((rows, columns, 2, 3))
        for at in range(len(pulls)):
            for row, column, share in corners(pulls[at, 0], pulls[at, 1], cells, rows, columns):
                for axis in range(2):
                    for term in range(3):
                        systems[row, column, axis, term] += (
                            share * pulls[at, 5] * pulls[at, 2 + axis] * pulls[at, 2 + term]
                        )
        for row in range(rows):
            for column in range(columns):
                _solve(systems[row, column], _BEND_DAMPING)
        for at in range(page.shape[1]):
            for row, column, share in corners(page[0, at], page[1, at], cells, rows, columns):
                page[0, at] += share * systems[row, column, 0, 2]
                page[1, at] += share * systems[row, column, 1, 2]


@kernel
def _pulls(query: Array, outside: Array, page: Array, tolerance: float, pulling: int) -> Array:
    """Pair `pulling` points of each side with the other side.

    Rows are the page point's x and y, the normal to move it along, how far, and a robust weight.
    """
    pulls, costs = np.empty((2 * pulling, 6), np.float32), np.empty(MOST_NEARBY, np.float32)
    forward, backward, count = min(query.shape[1], pulling), 0, 0
    for at in range(forward + page.shape[1]):
        ours, theirs = at, at - forward
        if at < forward:
            theirs = closest(query, ours, page, 8 * pulling, tolerance, costs)
            cost = costs[theirs]
            if cost > 0.2 and buried(query, ours, outside, page, costs):
                continue
        elif backward == pulling:
            break
        elif beyond(outside, page[0, theirs], page[1, theirs]) > RIM:
            continue
        else:
            ours = closest(page, theirs, query, 4 * pulling, tolerance, costs)
            cost, backward = costs[ours], backward + 1
        x, y, across, down = page[0, theirs], page[1, theirs], query[2, ours], query[3, ours]
        pulls[count, 0], pulls[count, 1], pulls[count, 2], pulls[count, 3] = x, y, across, down
        pulls[count, 4] = across * (query[0, ours] - x) + down * (query[1, ours] - y)
        pulls[count, 5] = 1 / (1 + cost) ** 2
        count += 1
    return pulls[:count]


@kernel
def _move(page: Array, a: float, b: float, left: float, c: float, d: float, top: float) -> None:
    side = np.sign(a * d - b * c)
    for at in range(page.shape[1]):
        x, y = page[0, at], page[1, at]
        across, down = d * page[2, at] - c * page[3, at], a * page[3, at] - b * page[2, at]
        norm = side / np.sqrt(across * across + down * down)
        page[0, at], page[1, at] = a * x + b * y + left, c * x + d * y + top
        page[2, at], page[3, at] = across * norm, down * norm


@kernel
def _solve(system: Array, ridge: float) -> None:
    """Gauss-Jordan on damped normal equations, whose last column becomes the solution."""
    size = len(system)
    for row in range(size):
        system[row, row] += ridge
    for pivot in range(size):
        for row in range(size):
            factor = system[row, pivot] / system[pivot, pivot]
            if row != pivot:
                for column in range(pivot, size + 1):
                    system[row, column] -= factor * system[pivot, column]
    for row in range(size):
        system[row, size] /= system[row, row]
