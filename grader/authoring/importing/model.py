"""A source notebook, whichever grader it was written for. A cell's number counts all cells, from 1."""

from dataclasses import dataclass, field
from fractions import Fraction


@dataclass
class Prose:
    cell: int
    text: str


@dataclass
class Code:
    """Given to the student."""

    cell: int
    source: str


@dataclass
class Check:
    """One test: top-level Python that raises if the student is wrong."""

    cell: int
    source: str
    points: Fraction = Fraction(0)
    public: bool = False
    message: str = ""
    failure: str = ""
    """Why it could not be converted. It is then skipped, and its points do not count."""


@dataclass
class Answer:
    """Code that the student completes."""

    cell: int
    starter: str
    solution: str
    checks: list[Check] = field(default_factory=list)
    all_or_nothing: bool = False
    explain: str = ""


@dataclass
class Manual:
    """What a tutor marks."""

    cell: int
    name: str
    points: Fraction
    rubric: str = ""
    solution: str = ""
    starter: str | None = None
    """None if the answer is text."""


Item = Prose | Code | Answer | Manual
Owner = Code | Answer | Manual | Check


@dataclass(frozen=True, order=True)
class Omission:
    cell: int
    reason: str

    def __str__(self) -> str:
        return f"cell {self.cell}: {self.reason}" if self.cell else self.reason


@dataclass
class Assignment:
    items: list[Item] = field(default_factory=list)
    files: dict[str, int] = field(default_factory=dict)
    """Those that the notebook says to hand out, each with the cell that says so."""
    omissions: list[Omission] = field(default_factory=list)
    points: Fraction = Fraction(0)
    """The automatic points of the source, converted or not."""

    def omit(self, cell: int, reason: str) -> None:
        self.omissions.append(Omission(cell, reason))

    def insert(self, code: Code) -> None:
        """Before all that comes from later cells."""
        later = (index for index, item in enumerate(self.items) if item.cell > code.cell)
        self.items.insert(next(later, len(self.items)), code)

    def answers(self) -> list[Answer]:
        return [item for item in self.items if isinstance(item, Answer)]

    def checks(self) -> list[Check]:
        return [check for answer in self.answers() for check in answer.checks]

    def code(self) -> list[tuple[Owner, str]]:
        """The Python of the solved notebook, tests included, in its order."""
        found: list[tuple[Owner, str]] = []
        for item in self.items:
            if isinstance(item, Code):
                found.append((item, item.source))
            elif not isinstance(item, Prose) and item.starter is not None:
                found.append((item, item.solution))
            if isinstance(item, Answer):
                found += [(check, check.source) for check in item.checks]
        return sorted(found, key=lambda pair: pair[0].cell)


class CellError(Exception):
    """The notebook is one that its own grader would refuse."""

    def __init__(self, cell: int, cause: str) -> None:
        super().__init__(f"cell {cell}: {cause}")


def points_of(value: object, cell: int) -> Fraction:
    try:
        points = Fraction(str(value)).limit_denominator(1000)
    except (ValueError, ZeroDivisionError):
        points = Fraction(-1)
    if points < 0:
        raise CellError(cell, f"{value!r} is no number of points")
    return points
