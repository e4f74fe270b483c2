"""Turns the strings of an exercise file into expressions and texts that know their line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grader.core.errors import Place
from grader.core.strict_yaml import Keys, line_of
from grader.exercise.expr.expression import Expression
from grader.exercise.spec.text import Text
from grader.exercise.topics.registry import Function


@dataclass(frozen=True)
class Compiler:
    path: Path
    document: Keys
    solutions: Path
    functions: Mapping[str, Function]
    keys: tuple[str | int, ...] = ()
    """The way from the top of the file to the part at hand."""

    def at(self, *keys: str | int) -> "Compiler":
        return replace(self, keys=(*self.keys, *keys))

    @property
    def place(self) -> Place:
        return Place(self.path, line_of(self.document, self.keys))

    def expression(self, source: str, random: bool = False) -> Expression:
        return Expression(source, self.place, self.functions, random)

    def optional_expression(self, source: str | None) -> Expression | None:
        return self.expression(source) if source else None

    def expressions(self, sources: Iterable[str]) -> tuple[Expression, ...]:
        return tuple(self.at(index).expression(source) for index, source in enumerate(sources))

    def named_expressions(self, sources: Mapping[str, str], random: bool = False) -> dict[str, Expression]:
        return {name: self.at(name).expression(source, random) for name, source in sources.items()}

    def text(self, sources: Mapping[str, str]) -> Text:
        return Text(sources, self.place, self.functions)

    def optional_text(self, sources: Mapping[str, str] | None) -> Text | None:
        return self.text(sources) if sources else None
