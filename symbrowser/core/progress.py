"""How long jobs report to whoever started them."""


class Progress:
    """A listener that ignores everything; the window and the command override what they show."""

    def __call__(self, stage: str, done: int, total: int) -> None:
        """Report a step. May raise `Cancelled`, so jobs call it at least every 0.3 s."""

    def measure(self, quantity: str, value: float) -> None:
        """Add a point to the convergence curve of `quantity`."""

    def note(self, text: str) -> None:
        """Tell the user, in a sentence, about something that the job did differently than asked."""


SILENT = Progress()
