"""What the trusted side sends into the sandbox, and what it makes of the reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from grader.notes import Note


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 10
    """CPU time for a cell, and for a call of the student's function."""
    memory_mb: int = 1024
    submission_seconds: float | None = None
    """For a whole submission. None: derived from `cell_seconds`."""
    disk_mb: int = 100

    @property
    def budget(self) -> float:
        return self.submission_seconds or 12 * self.cell_seconds


@dataclass(frozen=True)
class Cell:
    source: str
    number: int
    """Position among all cells of the notebook, from 1. A module is one cell."""
    execution_count: int | None = None
    ran_through: bool = False
    """The saved notebook shows that it was run, and no error."""


@dataclass(frozen=True)
class Program:
    kind: Literal["notebook", "module"]
    file: str
    """Path of the graded file among `files`; its folder is the working folder."""
    cells: tuple[Cell, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Helper modules and data handed in beside it, by relative POSIX path."""


@dataclass(frozen=True)
class Call:
    function: str
    args: tuple[Any, ...]
    group: str = ""
    """After a call hits a limit, the rest of its function's group is not tried."""


@dataclass(frozen=True)
class Job:
    program: Program
    names: tuple[str, ...]
    """Variables and functions to report."""
    calls: tuple[Call, ...]
    seed: int
    limits: Limits


@dataclass(frozen=True)
class Frame:
    """A pandas DataFrame."""

    rows: tuple[Any, ...]
    columns: tuple[Any, ...]
    cells: tuple[tuple[Any, ...], ...]

    def by_row(self) -> dict[Any, dict[Any, Any]]:
        lines = zip(self.rows, self.cells, strict=True)
        return {row: dict(zip(self.columns, line, strict=True)) for row, line in lines}


@dataclass(frozen=True)
class Opaque:
    """An object that is no plain value, or one past the limits on size and depth."""

    type: str
    reason: Literal["object", "function", "too_large"] = "object"


Given: TypeAlias = Any
"""None, `...`, bool, int, float, Fraction, str, Frame, Opaque, or a list, tuple, frozenset or dict of these.

Decimals and SymPy rationals arrive as Fraction, arrays as lists, a Series or Counter as a dict.
"""


@dataclass(frozen=True)
class CodeError:
    """An exception, or a limit that was hit."""

    type: str
    """The exception's class, or `Timeout`, `Crash` and the like."""
    message: str
    cell: int | None = None
    line: int | None = None
    source: str = ""
    traceback: str = ""
    explanation: Note | None = None
    """In plain words, where the bare error would puzzle: a limit, a refused access, Python 2."""
    missing_package: str | None = None
    """Set if the root cause is a package that this machine lacks."""
    base: str = ""
    """The nearest built-in class of the exception, as `ValueError` is for `StatisticsError`."""


@dataclass(frozen=True)
class Outcome:
    values: Mapping[str, Given]
    """The names asked for that were defined."""
    failures: Mapping[str, CodeError]
    """Names that are undefined, blank or half-built because code failed, with the root cause.

    A name can be here and in `values`: its value may be the one that the student saw, and may be right.
    """
    returns: tuple[Given | CodeError, ...]
    """One for each call."""
    errors: tuple[CodeError, ...] = ()
    """Every error of the run, whether or not it cost a step."""
    defined: tuple[str, ...] = ()
    """The student's top-level names, for hints."""
    missing_packages: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    alternative: "Outcome | None" = None
    """The notebook run in its other plausible order (as executed, or top to bottom), if the values differ."""


class SandboxError(Exception):
    """The sandbox itself failed. This is never the student's fault."""
