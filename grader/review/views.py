"""What the page is sent. All that comes from a student passes through `Review.hide` and is escaped."""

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
from grader.render.report import feedback
from grader.render.text.prose import Prose
from grader.render.worked import worked_html
from grader.review.listings import listings
from grader.review.marking import LONGEST_COMMENT, Answer, Review
from grader.term.policy import exact

Json: TypeAlias = dict[str, Any]


def page(review: Review) -> str:
    keys = (key for key in english() if key.startswith("review."))
    words = {key.removeprefix("review."): review.language.say(key) for key in keys}
    return render_page(
        "review/review.html", review.language, review=review, words=words, longest=LONGEST_COMMENT
    )


def queue(review: Review, step: str | None) -> Json:
    """One step across the class; by default the first that needs a tutor."""
    steps = _steps(review)
    if step is None:
        ranked = sorted(steps, key=lambda each: (not each["open"] + each["again"], not each["rubric"]))
        step = ranked[0]["name"]
    rows = [_row(review, answer) for answer in review.answers(step)]
    return {"step": step, "steps": steps, "rows": rows, "comments": _comments(review, step)}


def saved(review: Review, answer: Answer) -> Json:
    return {
        "row": _row(review, answer),
        "steps": _steps(review),
        "comments": _comments(review, answer.step.name),
    }


def shown(review: Review, answer: Answer) -> Json:
    mark, hide = answer.mark, partial(_hidden, review, answer)
    paper = review.paper(answer.row.owner.id)
    variant, step = next((variant, step) for name, variant, step in paper.steps() if name == answer.step.name)
    prose, submission = Prose(variant, review.language), review.submission(answer.row)
    work = listings(submission.program, answer.step.name, hide) if isinstance(submission, Submission) else []
    html = render_page(
        "review/answer.html",
        review.language,
        answer=answer,
        exercise=variant.exercise,
        step=step,
        prose=prose,
        rubric=isinstance(step, RubricStep),
        worked=None if isinstance(step, RubricStep) else worked_html(variant, step, review.language),
        given=hide(answer.graded.given) if answer.graded else "",
        findings=list(_findings(review, answer, step, prose, answer.graded)) if answer.graded else [],
        notices=list(_notices(review, answer, submission)),
        work=work,
        comment=hide(mark.comment) if mark else "",
        at=formats.moment(review.language, mark.at, review.course.timezone) if mark else "",
    )
    points = mark.points if mark else None if answer.automatic is None else exact(answer.automatic)
    return {
        "html": html,
        "row": _row(review, answer),
        "points": "" if points is None else _typed(review, points),
        "most": _typed(review, exact(answer.step.max_points)),
        "comment": hide(mark.comment) if mark else "",
        "marked": mark is not None,
        "revision": answer.revision,
    }


def _hidden(review: Review, answer: Answer, text: str) -> str:
    return review.hide(text, answer.row)


def _typed(review: Review, points: Fraction) -> str:
    """Exact, so that saving it again changes nothing."""
    return write_points(points).replace(".", "," if review.language.decimal_mark == "," else ".")


def _steps(review: Review) -> list[Json]:
    steps = []
    for step in review.steps.values():
        states = Counter(answer.state for answer in review.answers(step.name))
        counts = {state: states[state] for state in ("open", "again")}
        steps.append(
            {"name": step.name, "exercise": step.exercise, "rubric": step.kind == "rubric", **counts}
        )
    return steps


def _row(review: Review, answer: Answer) -> Json:
    points = answer.points
    return {
        "number": answer.row.number,
        "label": answer.row.label,
        "state": answer.state,
        "points": "" if points is None else formats.points(review.language, points),
        "lost": points is not None and points < answer.step.max_points,
    }


def _comments(review: Review, step: str) -> list[Json]:
    used = review.reusable(step)
    return [
        {"comment": text, "points": _typed(review, points), "count": count} for text, points, count in used
    ]


def _findings(
    review: Review, answer: Answer, step: Step, prose: Prose, graded: StepMark
) -> Iterator[str | Markup]:
    """Why the grader judged as it did."""
    language, hide = review.language, partial(_hidden, review, answer)
    if say := feedback.mistake_text(step, graded):
        yield prose.inline(say)
    yield from (hide(language.note(reason)) for reason in graded.reasons)
    for group in graded.groups:
        details = (f"{language.say(key)}: {hide(text)}" for key, text in feedback.group_details(group, True))
        yield "; ".join([f"{'✓' if group.passed else '✗'} {group.name}", *details])
    if error := graded.error:
        yield hide(f"{feedback.error_place(error, language)}: {feedback.error_summary(error)}")


def _notices(review: Review, answer: Answer, submission: Submission | Unreadable | None) -> Iterator[str]:
    say, result = review.language.say, answer.row.result
    if answer.graded and answer.graded.policy:
        yield say(f"review.{answer.graded.policy}")
    for doubt in answer.doubts:
        yield say(f"review.{doubt}")
    if result.status != "graded":
        # The cause names files, and an LMS puts the student's name into those in ways of its own.
        cause = review.language.note(result.cause) if result.cause and not review.hides_names else ""
        yield f"{say(f'review.{result.status}')} {cause}".strip()
    if submission is None:
        yield say("review.files_gone")
    elif isinstance(submission, Submission) and result.digest not in (None, submission.digest):
        yield say("review.files_changed")
