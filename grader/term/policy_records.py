"""The policy for a whole sheet, with all that people have put into its records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.core.errors import Place
from grader.core.flags import ABOUT_TUTORS_MARKS
from grader.core.results import StepInfo, StudentResult
from grader.course.marks import Mark, load_marks, mark_path
from grader.course.model import Course, Owner, Sheet
from grader.course.times import load_times, times_path
from grader.intake.model import HandIn
from grader.term.policy import apply_policy


@dataclass(frozen=True)
class Policy:
    course: Course
    sheet: Sheet
    steps: Sequence[StepInfo]
    marks: Mapping[str, Mapping[str, Mark]]
    times: Mapping[str, datetime]

    def apply(self, owner: Owner, result: StudentResult, hand_in: HandIn | None) -> StudentResult:
        marks, recorded = self.marks.get(owner.id, {}), self.times.get(owner.id)
        return apply_policy(self.sheet, owner, result, marks, hand_in, steps=self.steps, recorded=recorded)

    def warnings(self, students: Sequence[StudentResult]) -> list[str]:
        """For the terminal, from the whole class's final results."""
        lines = []
        owners = {student.team or student.id for student in students}
        for owner in sorted(self.marks.keys() - owners):
            place = Place(mark_path(self.course, self.sheet, owner, next(iter(self.marks[owner]))))
            lines.append(f"{place}: this mark is not used, as {owner} hands in no sheet of their own")
        if count := sum(
            any(flag.kind in ABOUT_TUTORS_MARKS for flag in student.flags) for student in students
        ):
            lines.append(
                f"Tutors' marks need another look for {_students(count)}: grader review {self.sheet.id}"
            )
        if untimed := [s for s in students if s.status == "graded" and s.late and s.late.days is None]:
            late = [s.id for s in untimed if any(flag.kind == "late_in_lms" for flag in s.flags)]
            lines.append(
                f"The time of hand-in is unknown for {_students(len(untimed))}, so no late penalty applies "
                + (f"to them, though the LMS marks these late: {', '.join(late)}. " if late else "to them. ")
                + f"Times can be recorded in {Place(times_path(self.course, self.sheet))}"
            )
        return lines


def load_policy(
    course: Course, sheet: Sheet, owners: Mapping[str, Owner], steps: Sequence[StepInfo]
) -> Policy:
    """Call this before any student code runs, so that a broken record stops the run early."""
    return Policy(course, sheet, steps, load_marks(course, sheet), load_times(course, sheet, owners))


def _students(count: int) -> str:
    return "1 student" if count == 1 else f"{count} students"
