"""The last run of `grade`, for the commands that build on it."""

from grader.core.errors import GraderError, Place
from grader.core.results import SheetResults
from grader.core.results_file import load_results
from grader.course.lock import locked
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.intake.model import Intake
from grader.pipeline.grading import GradeOptions, grade
from grader.pipeline.hand_ins import gather, load_sources, with_added
from grader.pipeline.inputs import policy_digest


def current_results(course: Course, sheet: Sheet) -> SheetResults:
    """Grades again first, if tutors' marks or the sheet's policy changed since."""
    path = course.reports(sheet) / "results.json"
    with locked(course):
        if not path.exists():
            raise GraderError(
                f"'{sheet.id}' is not graded yet; run `grader grade {sheet.id} PATH`", Place(path)
            )
        results = load_results(path)
        if results.inputs.get("policy") == policy_digest(course, sheet):
            return results
        try:
            return grade(course, sheet, GradeOptions()).results
        except GraderError as error:
            cause = f"{error.cause} ('{sheet.id}' must be graded again, as its marks or settings changed)"
            raise type(error)(cause, error.place) from None


def remembered_intake(course: Course, sheet: Sheet) -> Intake:
    papers, sources = Papers(course, sheet), load_sources(course, sheet)
    if not sources.main and not sources.added:
        raise GraderError(f"'{sheet.id}' is not graded yet; run `grader grade {sheet.id} PATH`")
    return with_added(papers, gather(papers, sources.main) if sources.main else Intake({}), sources.added)
