"""The failures that users are told about in one line."""


class SymbrowserError(Exception):
    """A failure that is not a bug. Its message names the cause and the remedy."""


class UsageError(SymbrowserError):
    """An unknown name, or a value out of range."""


class ImageError(SymbrowserError):
    """An image that cannot be used. Its message is the reason alone: callers add the name."""


class Cancelled(Exception):  # noqa: N818 - stopping on request is no error
    """Raised by a progress report once the user has cancelled the job."""
