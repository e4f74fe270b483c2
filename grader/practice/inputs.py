"""How a step is answered on a page, and what the entries of its form stand for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from grader.answers.outline import Axis, Outline, outline_of
from grader.core.given import Given
from grader.core.values import RANKS, SUITS, Card, Value, plain
from grader.exercise.variants.model import Variant
from grader.marking.typed import typed_value
from grader.render.text import document
from grader.render.text.document import Node
from grader.render.text.prose import Prose
from grader.steps.protocol import Question, Step


@dataclass(frozen=True)
class Option:
    value: Value
    label: Node


@dataclass(frozen=True)
class Line:
    variant: Variant
    step: Step
    widget: Literal["line"] = "line"

    def given(self, entries: Sequence[str]) -> Given:
        return typed_value(entries[0], self.variant, self.step)


@dataclass(frozen=True)
class Grid:
    """A field for each cell. The entries come row by row."""

    rows: Axis
    columns: Axis | None
    widget: Literal["grid"] = "grid"

    def given(self, entries: Sequence[str]) -> Given:
        cells, columns = iter(entries), self.columns
        return {
            plain(row): {plain(column): next(cells) for column in columns.keys} if columns else next(cells)
            for row in self.rows.keys
        }


@dataclass(frozen=True)
class Buttons:
    """The entries are the numbers of the options that are ticked."""

    options: Sequence[Option]
    several: bool
    widget: Literal["buttons", "choices", "cards"] = "buttons"

    def given(self, entries: Sequence[str]) -> Given:
        ticked = [plain(self.options[int(entry)].value) for entry in entries]
        return frozenset(ticked) if self.several else next(iter(ticked), None)


Input = Line | Grid | Buttons


def outline_for(prose: Prose, step: Step, question: Question) -> Outline:
    variant = prose.variant
    return outline_of(step.solution(variant).value, question.options, list(variant.values.values()))


def input_for(prose: Prose, step: Step, question: Question) -> Input:
    true, outline = step.solution(prose.variant).value, outline_for(prose, step, question)
    several, item = isinstance(true, frozenset), outline.item or outline
    if question.choices:
        labelled = ((letter, document.run_in(prose.blocks(text))) for letter, text in question.choices)
        return Buttons(
            [Option(x, document.span(document.strong(x), " ", label)) for x, label in labelled],
            several,
            "choices",
        )
    if outline.axes and outline.axes[0].keys:
        rows, *columns = (*outline.axes, *item.axes)
        return Grid(rows, next(iter(columns), None))
    if outline.item and not several:
        return Line(prose.variant, step)
    if item.kind == "card":
        return Buttons(_options(prose, _deck(prose.variant.values.values())), several, "cards")
    if options := (True, False) if item.kind == "bool" else item.options:
        return Buttons(_options(prose, options), several)
    return Line(prose.variant, step)


def _options(prose: Prose, values: Iterable[Value]) -> list[Option]:
    return [Option(value, document.span(prose.notation.node(value))) for value in values]


def _deck(values: Iterable[Value]) -> list[Card]:
    """Of 32 cards if the exercise deals in no others, else of 52."""
    seven = RANKS.index("7")
    ranks = RANKS if any(card.rank in RANKS[:seven] for card in _cards(values)) else RANKS[seven:]
    return [Card(rank, suit) for suit in SUITS for rank in ranks]


def _cards(values: Iterable[Value]) -> Iterator[Card]:
    for value in values:
        if isinstance(value, Card):
            yield value
        elif isinstance(value, frozenset | list | tuple | dict):
            yield from _cards(value)
