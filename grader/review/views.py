"""What the page is sent. All that comes from a student passes through `Desk.hide` and is escaped."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from markupsafe import Markup

from grader.core.results import StepMark
from grader.course.marks import write_points
from grader.exercise.spec.model import RubricStep, Step
from grader.intake.model import Submission, Unreadable
from grader.render import formats
from grader.render.language import english
from grader.render.pages import render_page
from grader.render.prose import Prose
from grader.render.report import feedback
from grader.render.worked import worked_html
from grader.review.desk import LONGEST_COMMENT, Answer, Desk
from grader.review.work import listings
from grader.term.policy import exact

Json: TypeAlias = dict[str, Any]


def page(desk: Desk) -> str:
    keys = (key for key in english() if key.startswith("review."))
    words = {key.removeprefix("review."): desk.language.say(key) for key in keys}
    return render_page("review/review.html", desk.language, desk=desk, words=words, longest=LONGEST_COMMENT)


def queue(desk: Desk, step: str | None) -> Json:
    """One step across the class; by default the first that needs a tutor."""
    steps = _steps(desk)
    if step is None:
        ranked = sorted(steps, key=lambda each: (not each["open"] + each["again"], not each["rubric"]))
        step = ranked[0]["name"]
    rows = [_row(desk, answer) for answer in desk.answers(step)]
    return {"step": step, "steps": steps, "rows": rows, "comments": _comments(desk, step)}


def saved(desk: Desk, answer: Answer) -> Json:
    return {"row": _row(desk, answer), "steps": _steps(desk), "comments": _comments(desk, answer.step.name)}


def shown(desk: Desk, answer: Answer) -> Json:
    mark, hide = answer.mark, partial(_hidden, desk, answer)
    paper = desk.paper(answer.seat.owner.id)
    variant, step = next((variant, step) for name, variant, step in paper.steps() if name == answer.step.name)
    prose, submission = Prose(variant, desk.language), desk.submission(answer.seat)
    work = listings(submission.program, answer.step.name, hide) if isinstance(submission, Submission) else []
    html = render_page(
        "review/answer.html",
        desk.language,
        answer=answer,
        exercise=variant.exercise,
        step=step,
        prose=prose,
        rubric=isinstance(step, RubricStep),
        worked=None if isinstance(step, RubricStep) else worked_html(variant, step, desk.language),
        given=hide(answer.graded.given) if answer.graded else "",
        findings=list(_findings(desk, answer, step, prose, answer.graded)) if answer.graded else [],
        notices=list(_notices(desk, answer, submission)),
        work=work,
        comment=hide(mark.comment) if mark else "",
        at=formats.moment(desk.language, mark.at, desk.course.timezone) if mark else "",
    )
    points = mark.points if mark else None if answer.automatic is None else exact(answer.automatic)
    return {
        "html": html,
        "row": _row(desk, answer),
        "points": "" if points is None else _typed(desk, points),
        "most": _typed(desk, exact(answer.step.max_points)),
        "comment": hide(mark.comment) if mark else "",
        "marked": mark is not None,
        "revision": answer.revision,
    }


def _hidden(desk: Desk, answer: Answer, text: str) -> str:
    return desk.hide(text, answer.seat)


def _typed(desk: Desk, points: Fraction) -> str:
    """Exact, so that saving it again changes nothing."""
    return write_points(points).replace(".", "," if desk.language.decimal_mark == "," else ".")


def _steps(desk: Desk) -> list[Json]:
    steps = []
    for step in desk.steps.values():
        states = Counter(answer.state for answer in desk.answers(step.name))
        counts = {state: states[state] for state in ("open", "again")}
        steps.append(
            {"name": step.name, "exercise": step.exercise, "rubric": step.kind == "rubric", **counts}
        )
    return steps


def _row(desk: Desk, answer: Answer) -> Json:
    points = answer.points
    return {
        "number": answer.seat.number,
        "label": answer.seat.label,
        "state": answer.state,
        "points": "" if points is None else formats.points(desk.language, points),
        "lost": points is not None and points < answer.step.max_points,
    }


def _comments(desk: Desk, step: str) -> list[Json]:
    used = desk.reusable(step)
    return [{"comment": text, "points": _typed(desk, points), "count": count} for text, points, count in used]


def _findings(
    desk: Desk, answer: Answer, step: Step, prose: Prose, graded: StepMark
) -> Iterator[str | Markup]:
    """Why the grader judged as it did."""
    language, hide = desk.language, partial(_hidden, desk, answer)
    if say := feedback.mistake_text(step, graded):
        yield prose.inline(say)
    yield from (hide(language.note(reason)) for reason in graded.reasons)
    for group in graded.groups:
        details = (f"{language.say(key)}: {hide(text)}" for key, text in feedback.group_details(group, True))
        yield "; ".join([f"{'✓' if group.passed else '✗'} {group.name}", *details])
    if error := graded.error:
        yield hide(f"{feedback.error_place(error, language)}: {feedback.error_summary(error)}")


def _notices(desk: Desk, answer: Answer, submission: Submission | Unreadable | None) -> Iterator[str]:
    say, result = desk.language.say, answer.seat.result
    if answer.graded and answer.graded.policy:
        yield say(f"review.{answer.graded.policy}")
    for doubt in answer.doubts:
        yield say(f"review.{doubt}")
    if result.status != "graded":
        # The cause names files, and an LMS puts the student's name into those in ways of its own.
        cause = desk.language.note(result.cause) if result.cause and not desk.hides_names else ""
        yield f"{say(f'review.{result.status}')} {cause}".strip()
    if submission is None:
        yield say("review.files_gone")
    elif isinstance(submission, Submission) and result.digest not in (None, submission.digest):
        yield say("review.files_changed")
