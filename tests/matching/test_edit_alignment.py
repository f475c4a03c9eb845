import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.core.arrays import offsets_of
from symbrowser.matching.edit_alignment import cheapest_edits


def distance(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))


@given(
    st.lists(st.text("abc", min_size=1, max_size=5), min_size=1, max_size=3),
    st.text("abc", min_size=1, max_size=3),
)
def test_each_end_has_the_nearest_stretch_of_its_own_line(lines, query):
    text, offsets = "".join(lines), offsets_of(list(map(len, lines)))
    swaps = np.array([[a != b for b in query] for a in text])
    free = np.zeros(len(text))
    found = cheapest_edits(swaps, free + 1, np.ones(len(query)), free, free, offsets)
    for end in range(len(text)):
        line_start = offsets[offsets <= end].max()
        assert found.scores[end] == min(
            distance(text[start : end + 1], query) for start in range(line_start, end + 1)
        )
        assert found.scores[end] == distance(text[found.first[end] : end + 1], query)
