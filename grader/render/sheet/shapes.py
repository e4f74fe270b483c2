"""What a student may know of an answer before working it out: its kind, options and labels."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from grader.core.values import Card, Table, Value, is_number, listed
from grader.exercise.spec.model import CodeStep, Step, ValueStep
from grader.exercise.variants.model import Variant

Kind: TypeAlias = Literal[
    "number",
    "count",
    "bool",
    "label",
    "card",
    "set",
    "sequence",
    "mapping",
    "table",
    "function",
    "text",
    "any",
]


@dataclass(frozen=True)
class Shape:
    """Never the size of a set or the length of a list."""

    kind: Kind
    item: "Shape | None" = None
    """What a collection holds."""
    options: tuple[Value, ...] = ()
    keys: tuple[Hashable, ...] = ()
    """A mapping's keys, or a table's rows. The item of a table is a mapping by column."""
    title: str = ""
    """What a table's rows, or its columns, stand for."""

    def kinds(self) -> set[Kind]:
        inner = self.item.item if self.kind == "table" and self.item else self.item
        return {self.kind, *(inner.kinds() if inner else ())}


def shape_of(variant: Variant, step: Step) -> Shape:
    if not isinstance(step, ValueStep):
        return Shape("function" if isinstance(step, CodeStep) else "text")
    options = tuple(listed(step.options.evaluate(variant.values))) if step.options else ()
    value = variant.values[step.name]
    if isinstance(value, frozenset):
        # Told apart by what the exercise deals in, so that an empty set is asked for like any other.
        cards = _holds_cards(value if value else variant.values.values())
        return Shape("set", Shape("card" if cards else "any", options=options))
    return _shape(value, options)


def _shape(value: Value, options: tuple[Value, ...]) -> Shape:
    if isinstance(value, Table):
        cell = _common((cell for row in value.cells for cell in row), options)
        row = Shape("mapping", cell, keys=value.columns, title=value.column_title)
        return Shape("table", row, keys=value.rows, title=value.row_title)
    if isinstance(value, dict):
        return Shape("mapping", _common(value.values(), options), keys=tuple(value))
    if isinstance(value, list | tuple):
        return Shape("sequence", _common(value, options))
    if isinstance(value, frozenset):
        return Shape("set", Shape("any"))
    if is_number(value):
        return Shape("count" if isinstance(value, int) else "number", options=options)
    if isinstance(value, bool):
        return Shape("bool")
    return Shape("card" if isinstance(value, Card) else "label", options=options)


def _common(values: Iterable[Value], options: tuple[Value, ...]) -> Shape:
    shapes = {_shape(value, options) for value in values}
    if len(shapes) == 1:
        return shapes.pop()
    return Shape("number" if {shape.kind for shape in shapes} == {"number", "count"} else "any")


def _holds_cards(values: Iterable[Value]) -> bool:
    return any(
        isinstance(value, Card) or (isinstance(value, frozenset | list | tuple) and _holds_cards(value))
        for value in values
    )


def forms(label: Value, words: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Each way to write `label`."""
    translations = words.get(label, {}) if isinstance(label, str) else {}
    return list(dict.fromkeys([str(label), *translations.values()]))
