"""Faults that a user can mend. The command line prints them without a traceback."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Place:
    file: Path | str
    line: int | None = None

    @property
    def shown_file(self) -> str:
        """The file as the user would type it from the current folder."""
        path, here = Path(self.file), Path.cwd()
        return str(path.relative_to(here) if path.is_relative_to(here) else path)

    def __str__(self) -> str:
        return self.shown_file if self.line is None else f"{self.shown_file}:{self.line}"


class GraderError(Exception):
    """Bad usage, configuration or input."""

    exit_code = 2

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class SpecError(GraderError):
    """A fault in an exercise file or in something that it names."""


class UnfinishedError(GraderError):
    """The input was sound, but the work could not be finished."""

    exit_code = 1
