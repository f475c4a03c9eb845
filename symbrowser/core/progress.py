"""How long jobs report to whoever started them."""


class Progress:
    """A listener to long calls. This one ignores everything: override what you want to hear.

    To cancel a call, raise any exception from `__call__`. Work that is finished by then stays in the cache.
    """

    def __call__(self, stage: str, done: int, total: int) -> None:
        """Report a step. May raise `Cancelled`, so jobs call it at least every 0.3 s."""

    def measure(self, quantity: str, value: float) -> None:
        """Add a point to the convergence curve of `quantity`."""

    def note(self, text: str) -> None:
        """Tell the user, in a sentence, about something that the job did differently than asked."""


SILENT = Progress()
