"""One steady progress bar for a job that is made of other jobs."""

from symbrowser.core.progress import Progress


class CombinedProgress(Progress):
    """Repeats its own position whenever an inner job reports, so that Cancel still reaches that job."""

    def __init__(self, listener: Progress, stage: str, total: int) -> None:
        self._listener, self._stage = listener, stage
        self.done, self.total = 0, total
        self.notes: list[str] = []

    def __call__(self, stage: str, done: int, total: int) -> None:
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        self._listener(self._stage, self.done, self.total)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
