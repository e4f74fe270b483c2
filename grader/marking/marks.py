"""From what a submission's code gave to a mark for every step."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from fractions import Fraction
from itertools import islice

from grader.answers.agreement import agrees
from grader.answers.reading import InvalidError, is_blank, read
from grader.answers.showing import shown
from grader.core.code_errors import CodeError
from grader.core.given import Given, Opaque
from grader.core.notes import Note, note
from grader.core.results import Group, StepMark
from grader.core.values import Table, Value, listed
from grader.course.model import Paper
from grader.exercise.spec.model import CodeStep, RubricStep, Step, ValueStep
from grader.exercise.variants import cases
from grader.exercise.variants.model import Case, Variant
from grader.intake.self_check import without_self_check
from grader.marking.carrying import Own, plausible
from grader.marking.code_steps import check_groups, judge_groups
from grader.marking.value_steps import Judgement, judge
from grader.sandbox.protocol import Call, Job, Outcome, Program

Hidden = Mapping[str, Mapping[str, Sequence[Case]]]
"""By step, then by group."""

_TEXT_LENGTH = 20_000
_NOTHING = Fraction(0)


def hidden_cases(paper: Paper) -> Hidden:
    return {
        name: cases.hidden(variant, step)
        for name, variant, step in paper.steps()
        if isinstance(step, CodeStep)
    }


def calls_for(hidden: Hidden) -> tuple[Call, ...]:
    groups = ((name, group, some) for name in hidden for group, some in hidden[name].items())
    return tuple(Call(name, case.args, group) for name, group, some in groups for case in some)


def job_for(paper: Paper, program: Program, hidden: Hidden | None = None) -> Job:
    calls = calls_for(hidden_cases(paper) if hidden is None else hidden)
    # Part of a seed is enough to repeat a run, and tells nothing about the hidden cases.
    seed = int(paper.variants[0].seed[:7], 16)
    names = tuple(name for name, _, _ in paper.steps())
    return Job(without_self_check(program), names, calls, seed, paper.course.limits)


def mark_paper(
    paper: Paper,
    outcome: Outcome,
    hidden: Hidden | None = None,
    tested: Mapping[str, Sequence[Group]] | None = None,
    unchecked: Mapping[str, CodeError] | None = None,
) -> dict[str, StepMark]:
    """`tested` holds the outcomes of coding steps' pytest files, `unchecked` what kept one from running."""
    hidden = hidden_cases(paper) if hidden is None else hidden
    names, replies = [name for name, _, _ in paper.steps()], iter(outcome.returns)
    marks = {}
    for variant in paper.variants:
        marker = _Marker(variant, outcome, names)
        for step in variant.exercise.steps:
            name = variant.name(step)
            if isinstance(step, CodeStep):
                returns = list(islice(replies, sum(map(len, hidden[name].values()))))
                if error := (unchecked or {}).get(name):
                    marks[name] = marker.mark(step, Judgement("error", _NOTHING), error=error)
                else:
                    marks[name] = marker.code(step, hidden[name], returns, (tested or {}).get(name, ()))
            else:
                marks[name] = marker.value(step) if isinstance(step, ValueStep) else marker.rubric(step)
    return marks


def mark_values(variant: Variant, answers: Mapping[str, Given]) -> dict[str, StepMark]:
    """The value steps of one exercise, with no code run."""
    marker = _Marker(variant, Outcome(answers, {}, ()), ())
    return {
        variant.name(step): marker.value(step)
        for step in variant.exercise.steps
        if isinstance(step, ValueStep)
    }


def mark_function(variant: Variant, step: CodeStep, outcome: Outcome) -> StepMark:
    """One coding step, from a run with `calls_for` its hidden cases."""
    return _Marker(variant, outcome, ()).code(step, cases.hidden(variant, step), outcome.returns, ())


def for_tutor(text: str, points: float) -> StepMark:
    return StepMark("manual", None, points, given=text[:_TEXT_LENGTH] + "…" * (len(text) > _TEXT_LENGTH))


class _Marker:
    def __init__(self, variant: Variant, outcome: Outcome, names: Sequence[str]) -> None:
        self.variant = variant
        self.outcome = outcome
        self.names = names
        self.own: dict[str, Own] = {}

    def mark(
        self, step: Step, judgement: Judgement, given: str = "", error: CodeError | None = None
    ) -> StepMark:
        points: float | None = float(step.points * judgement.credit)
        reasons = judgement.reasons
        if error and error.missing_package:
            points, reasons = None, (note("marking.missing_package", package=error.missing_package),)
        elif error and "leading zeros" in error.message and re.search(r"\d,0\d", error.source):
            reasons += (note("marking.comma"),)
        verdict = "error" if points is None else judgement.verdict
        return StepMark(verdict, points, float(step.points), judgement.mistake, given, reasons, error=error)

    def unanswered(self, step: Step) -> StepMark:
        name = self.variant.name(step)
        if error := self.outcome.failures.get(name):
            return self.mark(step, Judgement("error", _NOTHING, (note("marking.code_failed"),)), error=error)
        reason = note("marking.blank" if name in self.outcome.values else "marking.undefined", name=name)
        return self.mark(step, Judgement("missing", _NOTHING, (reason, *self.near_miss(step))))

    def near_miss(self, step: Step) -> Iterator[Note]:
        name = self.variant.name(step)
        others = {_skeleton(other): other for other in self.outcome.defined if other not in self.names}
        close = get_close_matches(_skeleton(name), others, n=1, cutoff=0.75)
        if close or step.name in others.values():
            yield note("marking.near_miss", found=others[close[0]] if close else step.name, name=name)

    def value(self, step: ValueStep) -> StepMark:
        name, true = self.variant.name(step), self.variant.values[step.name]
        given = self.outcome.values.get(name)
        if is_blank(given) and not (isinstance(given, str) and given and given == true):
            return self.unanswered(step)
        try:
            value = self.read(given, step)
        except InvalidError as error:
            judgement = Judgement("invalid", _NOTHING, (error.reason,))
        else:
            judgement = judge(value, self.variant, step, self.own)
            correct = judgement.verdict == "correct"
            if correct or plausible(value, true, step):
                self.own[step.name] = Own(value, correct)
        # A value that failing code left half-built keeps what it earns; if that is nothing, the error is why.
        failure = self.outcome.failures.get(name) if judgement.credit < 1 else None
        if failure and not judgement.credit:
            return replace(self.unanswered(step), given=shown(given))
        return self.mark(step, judgement, shown(given), failure)

    def read(self, given: Given, step: ValueStep) -> Value:
        values, true = self.variant.values, self.variant.values[step.name]
        options = listed(step.options.evaluate(values)) if step.options else []
        labels = [option for option in options if isinstance(option, str)]
        if not labels and isinstance(true, str | frozenset | list | tuple):
            labels = list(
                dict.fromkeys(
                    label
                    for name in self.variant.exercise.needs[step.name]
                    for label in _labels(values[name])
                )
            )
        value = read(given, true, self.variant.exercise.words, sorted(labels))
        if options and isinstance(value, str) and not any(agrees(value, option, 12) for option in options):
            raise InvalidError(note("marking.not_an_option"))
        return value

    def rubric(self, step: RubricStep) -> StepMark:
        given = self.outcome.values.get(self.variant.name(step))
        if is_blank(given):
            return self.unanswered(step)
        return for_tutor(given.strip() if isinstance(given, str) else shown(given), float(step.points))

    def code(
        self,
        step: CodeStep,
        hidden: Mapping[str, Sequence[Case]],
        returns: Sequence[Given | CodeError],
        tested: Sequence[Group],
    ) -> StepMark:
        name = self.variant.name(step)
        function = self.outcome.values.get(name)
        if is_blank(function):
            return self.unanswered(step)
        if not isinstance(function, Opaque):
            return self.mark(
                step, Judgement("invalid", _NOTHING, (note("marking.not_function"),)), shown(function)
            )
        groups, errors = check_groups(name, hidden, returns, self.variant.digits_for(step))
        groups += tested
        judgement = judge_groups(groups, returns)
        if not judgement.credit and name in self.outcome.failures:
            return self.unanswered(step)
        if judgement.verdict == "missing":
            return self.mark(step, replace(judgement, reasons=(*judgement.reasons, *self.near_miss(step))))
        error = next((error for error in errors if error.missing_package), errors[0] if errors else None)
        return replace(self.mark(step, judgement, error=error), groups=tuple(groups))


def _skeleton(name: str) -> str:
    return name.casefold().replace("_", "")


def _labels(value: Value) -> Iterator[str]:
    """So that a label in other letter case can still be carried into a lookup."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Table):
        yield from _labels((value.rows, value.columns))
    elif isinstance(value, list | tuple | frozenset | dict):
        for item in value:
            yield from _labels(item)
