"""A student's result in brief, for systems that show no HTML."""

from collections.abc import Iterator

from grader.core.results import StepMark, StudentResult
from grader.render import formats
from grader.render.language import Language


def summary(language: Language, result: StudentResult) -> Iterator[str]:
    if result.points is None:
        yield result.cause_text
        return
    points, most = (formats.points(language, number) for number in (result.points, result.max_points))
    yield f"{result.file or result.id}: {language.say('lms.total', points=points, most=most)}"
    pending = {name: mark for name, mark in result.steps.items() if mark.points is None}
    if pending:
        yield language.say("lms.provisional", steps=", ".join(pending))
    if any(mark.verdict != "manual" for mark in pending.values()):
        yield language.say("lms.tell_staff")
    if (late := result.late) and late.percent:
        before, percent = (formats.points(language, n) for n in (late.points_before or 0, late.percent))
        yield language.say("lms.late", count=late.days, percent=percent, before=before)
    yield from map(language.note, result.notes)


def is_passed(mark: StepMark) -> bool:
    """A step worth nothing has no points to go by."""
    if mark.max_points:
        return (mark.points or 0) >= mark.max_points
    return mark.verdict in ("correct", "follow_through")
