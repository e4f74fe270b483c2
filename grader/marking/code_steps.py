"""The verdict on a function, from what it returned for the hidden cases."""

from collections.abc import Mapping, Sequence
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
from grader.marking.value_steps import Judgement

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


def check_groups(
    name: str, groups: Mapping[str, Sequence[Case]], returns: Sequence[Given | CodeError], digits: int
) -> tuple[list[Group], list[CodeError]]:
    """Each group's outcome, and the errors that made groups fail."""
    results, errors, replies = [], [], iter(returns)
    for group, cases in groups.items():
        pairs = [(case, next(replies)) for case in cases]
        failed = next(((c, r) for c, r in pairs if not same_result(r, c.expected, digits)), None)
        if failed is None:
            results.append(Group(group, True))
            continue
        case, reply = failed
        if isinstance(reply, CodeError):
            errors.append(reply)
        got = (
            f"{reply.type}: {reply.message}"[:_SHOWN]
            if isinstance(reply, CodeError)
            else shown(reply, _SHOWN)
        )
        call = f"{name}({', '.join(shown(argument, _SHOWN) for argument in case.args)})"
        results.append(Group(group, False, call, got, shown(case.expected, _SHOWN)))
    return results, errors


def judge_groups(groups: Sequence[Group], returns: Sequence[Given | CodeError]) -> Judgement:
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
