"""A coding step: each group of cases and each test earns a share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.answers.reading import is_blank
from grader.answers.showing import shown
from grader.core.errors import SpecError
from grader.core.given import Opaque
from grader.core.notes import note
from grader.core.values import Value
from grader.exercise.expr.expression import Expression
from grader.exercise.spec.text import Text
from grader.exercise.variants.model import Case, Flaw, Variant
from grader.steps.code import cases
from grader.steps.code.reference import Reference
from grader.steps.code.returns import judge_returns
from grader.steps.protocol import Attempt, Judgement, Question, Solution, Step

_TRIALS = 12


@dataclass(frozen=True, kw_only=True)
class CodeStep(Step):
    kind = "solution"
    runs_code = True

    reference: Reference
    examples: tuple[Expression, ...]
    cases: Mapping[str, Expression]
    repeats: int

    def on_sheet(self) -> Iterator[Expression | Text]:
        yield from super().on_sheet()
        yield from self.examples

    def off_sheet(self) -> Iterator[Expression | Text]:
        yield from super().off_sheet()
        yield from self.cases.values()

    def sources(self) -> tuple[Path, ...]:
        return (self.reference.path,)

    def question(self, variant: Variant) -> Question:
        digits = variant.digits_for(self)
        return Question(
            "function",
            stub=f"def {variant.name(self)}({self.reference.parameters}):\n    ...",
            examples=tuple(self._case(example.evaluate(variant.values)) for example in self.examples),
            notes=(note("sheet.digits_returned", count=digits),) * (digits != variant.digits),
        )

    def solution(self, variant: Variant) -> Solution:
        return Solution(source=self.reference.source(variant.name(self)))

    def hidden_cases(self, variant: Variant) -> dict[str, list[Case]]:
        groups = {}
        for group, expression in self.cases.items():
            drawn = cases.draw(expression, variant, (self.name, group), self.repeats)
            groups[group] = [self._case(arguments) for arguments in drawn]
        return groups

    def judge(self, variant: Variant, attempt: Attempt) -> Judgement:
        if is_blank(attempt.given):
            return Judgement("missing")
        if not isinstance(attempt.given, Opaque):
            return Judgement("invalid", reasons=(note("marking.not_function"),), given=shown(attempt.given))
        return judge_returns(variant.name(self), attempt, variant.digits_for(self))

    def check(self, variants: Sequence[Variant]) -> Iterator[Flaw]:
        for variant in variants[:_TRIALS]:
            self.question(variant)
            if self.hidden_cases(variant) != self.hidden_cases(variant):
                raise SpecError(f"the reference '{self.name}' gives different results each time", self.place)
        yield from ()

    def check_tests(self) -> None:
        if self.tests:
            from grader.steps.tests.running import check_tests

            check_tests(self)

    def _case(self, arguments: Value) -> Case:
        return cases.solved(self.reference, arguments, self.place)
