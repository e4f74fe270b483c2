"""A value step: its question, its solution, and the reading of an answer to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.answers.reading import InvalidError, is_blank, labels_in, read
from grader.answers.showing import shown
from grader.core.given import Given
from grader.core.notes import note
from grader.core.values import Value, listed
from grader.exercise.expr.expression import BoundError, EvaluationError, Expression
from grader.exercise.spec.text import Text
from grader.exercise.variants.model import Flaw, Variant
from grader.exercise.variants.solving import applies
from grader.steps.protocol import Attempt, Calculation, Judgement, Own, Question, Solution, Step
from grader.steps.value import checks


@dataclass(frozen=True, kw_only=True)
class ValueStep(Step):
    kind = "value"
    traced = True

    value: Expression
    routes: tuple[Expression, ...]
    """Other ways to the same answer, which round and carry errors differently."""
    options: Expression | None
    formula: Text | None
    working: Text | None
    probability: bool | None
    """Whether only 0..1 can be carried forward. None: if the true value lies in 0..1."""

    def expression(self) -> Expression:
        return self.value

    def on_sheet(self) -> Iterator[Expression | Text]:
        yield from super().on_sheet()
        yield from filter(None, [self.options])

    def off_sheet(self) -> Iterator[Expression | Text]:
        yield from super().off_sheet()
        yield from filter(None, (self.formula, self.working, *self.routes))

    def question(self, variant: Variant) -> Question:
        digits = variant.digits_for(self)
        notes = (note("sheet.digits", count=digits),) * (digits != variant.digits)
        return Question("value", options=self._options(variant), notes=notes)

    def solution(self, variant: Variant) -> Solution:
        return Solution(variant.values[self.name], Calculation(self.value, self.formula, self.working))

    def mistaken(self, variant: Variant, values: Mapping[str, Value] | None = None) -> dict[str, Value]:
        results = {}
        for mistake in self.mistakes:
            try:
                if applies(mistake, variant.values):
                    results[mistake.name] = mistake.value.evaluate(values or variant.values)
            except EvaluationError as error:
                if isinstance(error, BoundError) and values is None:
                    raise
        return results

    def judge(self, variant: Variant, attempt: Attempt) -> Judgement:
        from grader.marking import carrying
        from grader.marking.value_steps import judge

        given, true = attempt.given, variant.values[self.name]
        if is_blank(given) and not (isinstance(given, str) and given and given == true):
            return Judgement("missing")
        try:
            value = self._read(variant, given)
        except InvalidError as error:
            return Judgement("invalid", reasons=(error.reason,), given=shown(given))
        earlier = {name: carrying.Own(own.value, own.correct) for name, own in attempt.earlier.items()}
        found = judge(value, variant, self, earlier)
        correct = found.verdict == "correct"
        own = Own(value, correct) if correct or carrying.plausible(value, true, self) else None
        return Judgement(found.verdict, found.credit, found.reasons, found.mistake, shown(given), own)

    def clashes(self, variant: Variant) -> Iterator[Flaw]:
        return checks.clashes(self, variant)

    def check(self, variants: Sequence[Variant]) -> Iterator[Flaw]:
        return checks.check(self, variants)

    def _options(self, variant: Variant) -> tuple[Value, ...]:
        return tuple(listed(self.options.evaluate(variant.values))) if self.options else ()

    def _read(self, variant: Variant, given: Given) -> Value:
        true, exercise = variant.values[self.name], variant.exercise
        holds_labels = isinstance(true, str | frozenset | list | tuple)
        labels = labels_in(variant.values[name] for name in exercise.needs[self.name] if holds_labels)
        return read(given, true, exercise.words, labels, self._options(variant))
