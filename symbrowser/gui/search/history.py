"""The searches that were on screen, to go back and forth among."""

from dataclasses import dataclass, field

from symbrowser.search.model import Search

_LONGEST = 100


@dataclass
class History:
    past: list[Search] = field(default_factory=list)
    future: list[Search] = field(default_factory=list)

    def leave(self, search: Search | None) -> None:
        self.past = [*self.past, *filter(None, [search])][-_LONGEST:]
        self.future = []

    def can_step(self, direction: int) -> bool:
        return bool(self.past if direction < 0 else self.future)

    def step(self, direction: int, present: Search | None) -> Search:
        """Go back (-1) or forward (1)."""
        source, target = (self.past, self.future) if direction < 0 else (self.future, self.past)
        target += filter(None, [present])
        return source.pop()

    def forget(self, search: Search) -> None:
        self.past = [other for other in self.past if other.id != search.id]
        self.future = [other for other in self.future if other.id != search.id]
