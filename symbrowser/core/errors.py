"""The failures that users are told about in one line."""

from pathlib import Path


class SymbrowserError(Exception):
    """A failure that is not a bug, such as a damaged file or a full disk.

    Its message is one line that names the cause and the remedy, fit to show to a user.
    """


class UsageError(SymbrowserError):
    """An unknown name, or a value out of range."""


class ImageError(SymbrowserError):
    """An image that cannot be used. Its message is the reason alone: callers add the name."""


class SourceMissingError(SymbrowserError):
    """A project whose images are not where it last saw them."""

    def __init__(self, project: Path, source: Path, boxes: bool) -> None:
        super().__init__(
            f"The images of {project.name} are no longer at {source}. "
            "Name their new place, and give the project with --project."
        )
        self.project, self.source, self.boxes = project, source, boxes


class Cancelled(Exception):  # noqa: N818 - stopping on request is no error
    """Raised by a progress report once the user has cancelled the job."""
