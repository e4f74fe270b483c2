"""How much one submission may be. Past a limit, that submission alone is refused."""

from grader.core.notes import Note, note

FILE_MB = 50
TOTAL_MB = 100
"""Of an archive, and of all that a submission unpacks to."""
CODE_MB = 5
FILES = 2_000
ARCHIVE_ENTRIES = 50_000
"""Counting what is then passed over, such as a virtual environment."""
FOLDER_DEPTH = 20
ARCHIVE_DEPTH = 3
CELLS = 2_000
JSON_CONTAINERS = 2_000_000


class UnusableFileError(Exception):
    """A file cannot be used, for a cause that lies in what was handed in."""

    def __init__(self, cause: Note, file: str) -> None:
        super().__init__(cause, file)
        self.cause = cause
        self.file = file


class LimitError(UnusableFileError):
    """The whole submission is refused."""


def refused(key: str, file: str, **params: str | int) -> UnusableFileError:
    return UnusableFileError(note(f"intake.{key}", file=file, **params), file)


def past_limit(key: str, file: str, limit: int) -> LimitError:
    return LimitError(note(f"intake.{key}", file=file, limit=limit), file)
