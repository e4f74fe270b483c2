"""The verdict on a function, from what it returned for the hidden cases."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from grader.answers.agreement import number_agrees
from grader.answers.scalars import unwrapped
from grader.answers.showing import shown
from grader.core.code_errors import CodeError
from grader.core.given import Frame, Given
from grader.core.notes import note
from grader.core.results import Group
from grader.core.values import is_number
from grader.exercise.variants.model import Case
from grader.steps.protocol import Attempt, Judgement

_SHOWN = 300


def same_result(given: Given, expected: Any, digits: int) -> bool:
    """Stricter than reading an answer: a function that should lower-case its text must do so."""
    if is_number(expected):
        given = unwrapped(given)
        return is_number(given) and number_agrees(given, expected, digits)
    if isinstance(given, Frame) and isinstance(expected, dict):
        given = given.by_row()
    if isinstance(expected, dict):
        return (
            isinstance(given, dict)
            and given.keys() == expected.keys()
            and all(same_result(given[key], item, digits) for key, item in expected.items())
        )
    if isinstance(expected, list | tuple):
        given = given.cells if isinstance(given, Frame) else given
        if isinstance(given, dict) and given and list(given) == list(range(len(given))):  # a pandas Series
            given = list(given.values())
        return (
            isinstance(given, list | tuple)
            and len(given) == len(expected)
            and all(same_result(ours, theirs, digits) for ours, theirs in zip(given, expected, strict=True))
        )
    if isinstance(expected, set | frozenset):
        return isinstance(given, frozenset) and given == expected
    return type(given) is type(expected) and bool(given == expected)


def judge_returns(name: str, attempt: Attempt, digits: int) -> Judgement:
    groups, errors, replies = [], [], iter(attempt.returns)
    for group, cases in attempt.cases.items():
        pairs = [(case, next(replies)) for case in cases]
        failed = next(((c, r) for c, r in pairs if not same_result(r, c.expected, digits)), None)
        groups.append(_failed(name, group, *failed) if failed else Group(group, True))
        if failed and isinstance(failed[1], CodeError):
            errors.append(failed[1])
    groups += attempt.tested
    judgement = _judge_groups(groups, attempt.returns)
    if judgement.verdict == "missing":
        return judgement
    # An error that this machine caused comes first, since the mark may have to wait for it.
    error = min(errors, key=lambda error: not (error.obstacle or error.missing_package), default=None)
    return replace(judgement, groups=tuple(groups), error=error)


def _failed(name: str, group: str, case: Case, reply: Given | CodeError) -> Group:
    got = f"{reply.type}: {reply.message}"[:_SHOWN] if isinstance(reply, CodeError) else shown(reply, _SHOWN)
    call = f"{name}({', '.join(shown(argument, _SHOWN) for argument in case.args)})"
    return Group(group, False, call, got, shown(case.expected, _SHOWN))


def _judge_groups(groups: Sequence[Group], returns: Sequence[Given | CodeError]) -> Judgement:
    passed = sum(group.passed for group in groups)
    if passed == len(groups):
        return Judgement("correct", Fraction(1))
    if passed:
        reason = note("marking.some_groups", right=passed, total=len(groups))
        return Judgement("partial", Fraction(passed, len(groups)), (reason,))
    if returns and all(map(_is_stub, returns)):
        return Judgement("missing", Fraction(0), (note("marking.returns_nothing"),))
    if returns and all(isinstance(reply, CodeError) for reply in returns):
        return Judgement("error", Fraction(0), (note("marking.call_failed"),))
    return Judgement("wrong", Fraction(0), (note("marking.no_group"),))


def _is_stub(reply: Given | CodeError) -> bool:
    return (
        reply.type == "NotImplementedError" if isinstance(reply, CodeError) else reply is None or reply is ...
    )
