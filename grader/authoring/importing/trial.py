"""Tries a conversion in a course of its own: the solution must get every point, and a blank sheet none."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.authoring.importing.conversion import Conversion
from grader.authoring.importing.pytest_files import bound_at, function_name
from grader.core.errors import GraderError, SpecError
from grader.core.results import StudentResult
from grader.core.storage import read_text, write
from grader.course.loader import load_course
from grader.course.model import Course
from grader.course.papers import Papers
from grader.course.secret import create_secret
from grader.pipeline.grading import GradeOptions, grade
from grader.pipeline.issuing import generate, solve

_ROSTER = "id,name\nsolved,Sample Solution\nblank,Sample Blank\n"
_LACKS_A_PACKAGE = "ModuleNotFoundError"


def try_out(conversion: Conversion, course: Course) -> list[str]:
    """What is wrong. A test that the solution fails is first set aside, with the reason, in `conversion`."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        write(root / "roster.csv", _ROSTER)
        write(
            root / "course.yaml", f"sheets:\n  '{conversion.name}':\n    exercises: ['{conversion.name}']\n"
        )
        create_secret(root)
        trial = replace(load_course(root), limits=course.limits, language=course.language)
        try:
            _set_aside_what_the_reference_fails(conversion, trial)
            solved, blank = _graded(conversion, trial)
            while _set_aside_what_fails_in_the_sandbox(conversion, solved):
                solved, blank = _graded(conversion, trial)
        except GraderError as error:
            return [str(error).replace(f"{root}/", "")]
    return list(_faults(solved, blank))


def _papers(conversion: Conversion, trial: Course) -> Papers:
    for path, content in conversion.files().items():
        write(trial.root / path, content)
    return Papers(trial, trial.sheets[conversion.name])


def _set_aside_what_the_reference_fails(conversion: Conversion, trial: Course) -> None:
    exercise = _papers(conversion, trial).exercises[0][1]
    for question, step in zip(conversion.questions, exercise.steps, strict=True):
        while step.tests:
            try:
                step.check_tests()
                break
            except SpecError as error:
                line = error.place.line if error.place and Path(error.place.file) == step.tests else None
                test = bound_at(question, read_text(step.tests), line) if line else None
                if not test or test.check.failure or _LACKS_A_PACKAGE in error.cause:
                    raise
                test.check.failure = error.cause.replace(f"{trial.root}/", "")[:300]
                _papers(conversion, trial)


def _graded(conversion: Conversion, trial: Course) -> tuple[StudentResult, StudentResult]:
    sheet = _papers(conversion, trial).sheet
    generate(trial, sheet)
    solve(trial, sheet)
    for student, folder in (("solved", "solutions"), ("blank", "sheets")):
        notebook = trial.root / folder / sheet.id / student / f"{sheet.id}.ipynb"
        write(trial.root / "hand-ins" / f"{student}.ipynb", read_text(notebook))
    # The instructor's own code, which their tests run unconfined anyway.
    results = grade(trial, sheet, GradeOptions(trial.root / "hand-ins", unconfined=True, jobs=1)).results
    by_id = {student.id: student for student in results.students}
    return by_id["solved"], by_id["blank"]


def _set_aside_what_fails_in_the_sandbox(conversion: Conversion, solved: StudentResult) -> bool:
    found = False
    for question in conversion.questions:
        mark = solved.steps.get(question.name)
        groups = mark.groups if mark and not mark.obstacles else ()
        failed = {group.name: group for group in groups if not group.passed}
        for test in question.working:
            if group := failed.get(function_name(question, test)):
                test.check.failure, found = f"in the sandbox, the solution fails {group.expected}"[:300], True
    return found


def _faults(solved: StudentResult, blank: StudentResult) -> Iterator[str]:
    for result in (solved, blank):
        if result.status != "graded":
            yield f"the {result.id} sheet could not be graded: {result.fault or result.cause_text}"
    for name, mark in solved.steps.items():
        if mark.verdict not in ("correct", "manual") and mark.max_points:
            yield f"the solution does not get the points of {name}: {mark.feedback}"
    for name, mark in blank.steps.items():
        if mark.points:
            yield f"the blank sheet gets {mark.points:g} for {name}: a test passes without an answer"
