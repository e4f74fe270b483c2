"""An exercise, checked and compiled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, TypeAlias

from grader.core.errors import Place
from grader.exercise.expr.expression import Expression
from grader.exercise.spec.text import Text


@dataclass(frozen=True)
class Mistake:
    name: str
    value: Expression
    say: Text
    credit: Fraction
    when: Expression | None
    """The variants in which the mistake can be made; all if None."""


@dataclass(frozen=True)
class ValueStep:
    name: str
    place: Place
    ask: Text
    points: Fraction
    explain: Text | None
    value: Expression
    digits: int | None
    """None means the course's."""
    mistakes: tuple[Mistake, ...]
    options: Expression | None
    """The labels to choose from; the sheet lists them."""
    formula: Text | None
    """LaTeX that replaces the typeset expression in the worked solution."""
    working: Text | None
    """LaTeX that replaces the expression with the numbers put in."""
    probability: bool | None
    """Whether only 0..1 can be carried forward. None: if the true value lies in 0..1."""
    routes: tuple[Expression, ...] = ()
    """Other ways to the same answer, which round and carry errors differently."""


@dataclass(frozen=True)
class Reference:
    """A coding step's function in a module of `solutions/`."""

    path: Path
    call: Callable[..., Any]
    parameters: str
    """What stands between the brackets of the `def`, without annotations."""
    source: Callable[[str], str]
    """The function under the given name, with the imports and helpers that it needs."""


@dataclass(frozen=True)
class CodeStep:
    name: str
    place: Place
    ask: Text
    points: Fraction
    explain: Text | None
    reference: Reference
    digits: int | None
    examples: tuple[Expression, ...]
    cases: Mapping[str, Expression]
    repeats: int
    tests: Path | None
    """A pytest file. Each of its tests earns the same share as a group of cases."""


@dataclass(frozen=True)
class RubricStep:
    name: str
    place: Place
    ask: Text
    points: Fraction
    explain: Text | None
    rubric: Text
    """For tutors; never on a sheet."""
    answer: Text | None
    """A model answer. Without one, the solved sheet holds the rubric."""


Step: TypeAlias = ValueStep | CodeStep | RubricStep


@dataclass(frozen=True)
class Exercise:
    id: str
    path: Path
    title: Text
    topic: str
    text: Text | None
    conventions: Text | None
    notation: Literal["fractions", "decimals"]
    """How a `Fraction` is shown in texts and worked solutions."""
    symbols: Mapping[str, Text]
    """LaTeX for a name in the worked solution, with each step's `symbol`."""
    words: Mapping[str, Mapping[str, str]]
    """Label -> language -> how it is shown. An answer may use any of them."""
    given: tuple[str, ...]
    """Names that the notebook and module define as Python data."""
    draws: Mapping[str, Expression]
    lets: Mapping[str, Expression]
    requires: tuple[Expression, ...]
    steps: tuple[Step, ...]
    graph: Mapping[str, Expression]
    """Draws, lets and value steps, each after all that it uses."""
    needs: Mapping[str, frozenset[str]]
    """For each name in the graph, all that it uses, directly or not."""
