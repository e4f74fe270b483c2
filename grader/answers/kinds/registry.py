"""The kinds of answer."""

from functools import cache
from typing import Any

from grader.answers.kinds.card import CardKind
from grader.answers.kinds.label import LabelKind
from grader.answers.kinds.mapping import MappingKind
from grader.answers.kinds.number import NumberKind
from grader.answers.kinds.protocol import Kind
from grader.answers.kinds.sequence import SequenceKind
from grader.answers.kinds.set import SetKind
from grader.answers.kinds.table import TableKind
from grader.answers.kinds.truth import TruthKind
from grader.core.values import Value

KINDS: tuple[Kind[Any], ...] = (
    TruthKind(),  # before the numbers, since a bool is an int
    NumberKind(),
    LabelKind(),
    CardKind(),
    SetKind(),
    SequenceKind(),
    MappingKind(),
    TableKind(),
)


def kind_of(value: Value) -> Kind[Any] | None:
    """None for a blank cell, and for what can be no answer."""
    return _kind(value.__class__)  # type: ignore[arg-type]


@cache
def _kind(of: type) -> Kind[Any] | None:
    return next((kind for kind in KINDS if issubclass(of, kind.types)), None)
