"""'What is this?': the likeliest class of a query, by its labelled neighbours."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

_NEIGHBOURS = 7


@dataclass(frozen=True)
class Guess:
    label: str
    votes: int
    voters: int


def likeliest_class(ranked_labels: Iterable[str | None]) -> Guess | None:
    """Let the nearest labelled hits vote, each by 1 / rank, so that a small class can still win."""
    neighbours = list(islice(filter(None, ranked_labels), _NEIGHBOURS))
    if not neighbours:
        return None
    weights = dict.fromkeys(neighbours, 0.0)
    for rank, label in enumerate(neighbours, 1):
        weights[label] += 1 / rank
    best = max(weights, key=weights.__getitem__)
    return Guess(best, Counter(neighbours)[best], len(neighbours))
