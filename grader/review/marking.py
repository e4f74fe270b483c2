"""What a tutor works on: every answer to a sheet, and the marks in its records."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from typing import Literal

from grader.core.notes import Note, note
from grader.core.results import SheetResults, StepInfo, StepMark, StudentResult
from grader.course.marks import Mark, load_mark, load_marks, read_points, save_mark, withdraw_mark
from grader.course.model import Course, Owner, Paper, Sheet
from grader.intake.model import HandIn, Submission, Unreadable
from grader.intake.reading import read_submission
from grader.render.language import language_for
from grader.review.names import Names
from grader.term.policy import Doubt, doubts, exact

LONGEST_COMMENT = 5000
_MOST_REUSABLE = 60


class NotSavedError(Exception):
    """A mark that is not saved, with the reason for the tutor."""

    def __init__(self, reason: Note) -> None:
        super().__init__(reason.key)
        self.reason = reason


@dataclass(frozen=True)
class Row:
    """One hand-in. The page knows it only by its number."""

    number: int
    label: str
    owner: Owner
    result: StudentResult


@dataclass(frozen=True)
class Answer:
    row: Row
    step: StepInfo
    graded: StepMark | None
    """None if the hand-in could not be read or run."""
    mark: Mark | None
    begun: bool
    """Whether a tutor has marked any step of this hand-in."""

    @property
    def automatic(self) -> float | None:
        graded = self.graded
        if graded is None:
            return None
        return (
            graded.automatic_points
            if graded.tutor or graded.policy or graded.points is None
            else graded.points
        )

    @property
    def points(self) -> float | None:
        return float(self.mark.points) if self.mark else self.automatic

    @property
    def doubts(self) -> list[Doubt]:
        if self.mark is None:
            return []
        return doubts(self.mark, self.row.result.digest, self.step.max_points, self.automatic)

    @property
    def state(self) -> Literal["open", "again", "marked", "automatic", "ungraded"]:
        if self.graded is None and not self.begun:
            return "ungraded"
        settled = bool(self.graded and self.graded.policy)
        if self.mark:
            return "again" if self.doubts and not settled else "marked"
        return "open" if self.automatic is None and not settled else "automatic"

    @property
    def overrides(self) -> bool:
        """Whether a tutor's mark would replace the grader's judgement, and so needs a reason."""
        return self.step.kind != "rubric" and self.automatic is not None

    @property
    def revision(self) -> str:
        return hashlib.sha256(repr(self.mark).encode("utf-8", "replace")).hexdigest()[:16]


class Review:
    def __init__(
        self,
        course: Course,
        sheet: Sheet,
        results: SheetResults,
        *,
        owners: Mapping[str, Owner],
        paper: Callable[[str], Paper],
        hand_ins: Mapping[str, HandIn],
        tutor: str,
        hide_names: bool,
    ) -> None:
        self.course, self.sheet, self.paper, self.tutor = course, sheet, paper, tutor
        self.language = language_for(course.language, course.root)
        self.steps = {step.name: step for step in results.steps}
        self.saved = 0
        self._hand_ins = hand_ins
        self._names = Names(owners.values()) if hide_names else None
        self.rows = self._rows(results, owners)
        self._marks: dict[str, dict[str, Mark]] = {}
        self.reload()

    @property
    def hides_names(self) -> bool:
        return self._names is not None

    def reload(self) -> None:
        """Takes in what other tutors have marked since."""
        self._marks = {owner: dict(marks) for owner, marks in load_marks(self.course, self.sheet).items()}

    def answers(self, step: str) -> list[Answer]:
        return [self._answer(row, step) for row in self.rows]

    def answer(self, number: int, step: str) -> Answer:
        """With its mark as it is on disk now."""
        row = self.rows[number]
        marks = self._marks.setdefault(row.owner.id, {})
        if mark := load_mark(self.course, self.sheet, row.owner.id, step):
            marks[step] = mark
        else:
            marks.pop(step, None)
        return self._answer(row, step)

    def submission(self, row: Row) -> Submission | Unreadable | None:
        """None if the files are no longer where they were graded."""
        hand_in = self._hand_ins.get(row.owner.id)
        try:
            return read_submission(hand_in, self.sheet.id, list(self.steps)) if hand_in else None
        except OSError:
            return None

    def hide(self, text: str, *rows: Row) -> str:
        return self._names.hide(text, [row.owner for row in rows]) if self._names else text

    def reusable(self, step: str) -> list[tuple[str, Fraction, int]]:
        """Every tutor's comments on a step, with their points and how often they were given."""
        marked = ((row, self._marks.get(row.owner.id, {}).get(step)) for row in self.rows)
        used = Counter(
            (self.hide(mark.comment, row), mark.points) for row, mark in marked if mark and mark.comment
        )
        return [(comment, points, count) for (comment, points), count in used.most_common(_MOST_REUSABLE)]

    def save(self, number: int, step: str, revision: str, written: str, comment: str) -> None:
        answer = self._unchanged(number, step, revision)
        points, most, comment = read_points(written), exact(answer.step.max_points), comment.strip()
        if points is None or points > most:
            raise NotSavedError(note("review.bad_points", most=self.language.number(most)))
        if len(comment) > LONGEST_COMMENT:
            raise NotSavedError(note("review.long_comment", most=LONGEST_COMMENT))
        if answer.overrides and not comment:
            raise NotSavedError(note("review.needs_comment"))
        if answer.mark and comment == self.hide(answer.mark.comment, answer.row):
            comment = answer.mark.comment
        automatic = None if answer.automatic is None else exact(answer.automatic)
        mark = Mark(points, comment, self.tutor, self._now(), answer.row.result.digest, most, automatic)
        save_mark(self.course, self.sheet, answer.row.owner.id, step, mark)
        self.saved += 1

    def withdraw(self, number: int, step: str, revision: str) -> None:
        answer = self._unchanged(number, step, revision)
        if answer.mark:
            withdraw_mark(self.course, self.sheet, answer.row.owner.id, step, self.tutor, self._now())
            self.saved += 1

    def _unchanged(self, number: int, step: str, revision: str) -> Answer:
        answer = self.answer(number, step)
        if answer.revision != revision:
            raise NotSavedError(note("review.changed_meanwhile"))
        return answer

    def _answer(self, row: Row, step: str) -> Answer:
        marks = self._marks.get(row.owner.id, {})
        return Answer(row, self.steps[step], row.result.steps.get(step), marks.get(step), bool(marks))

    def _now(self) -> str:
        return datetime.now(UTC).astimezone(self.course.timezone).isoformat(timespec="seconds")

    def _rows(self, results: SheetResults, owners: Mapping[str, Owner]) -> list[Row]:
        by_owner = {each.team or each.id: each for each in results.students if each.status != "absent"}
        present = [owner for owner in owners.values() if owner.id in by_owner]
        if self.hides_names:
            # Not the roster's order, but the same for every tutor, so that they can split a class by number.
            present.sort(key=lambda owner: hashlib.sha256(f"{self.sheet.id}/{owner.id}".encode()).digest())
        return [
            Row(at, self._label(at, owner), owner, by_owner[owner.id]) for at, owner in enumerate(present)
        ]

    def _label(self, at: int, owner: Owner) -> str:
        if self.hides_names:
            return self.language.say("review.hand_in", number=at + 1)
        if owner.team:
            return f"{owner.name} ({', '.join(member.name or member.id for member in owner.members)})"
        return f"{owner.name} ({owner.id})" if owner.name and owner.name != owner.id else owner.id
