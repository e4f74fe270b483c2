"""Grading one student or team: read, run, mark, apply the policy, report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.core.errors import GraderError, UnfinishedError
from grader.core.flags import Flag
from grader.core.notes import note
from grader.core.results import Status, StepMark, StudentResult
from grader.core.storage import write
from grader.course.model import Owner, Paper
from grader.course.papers import NotIssuedError, Papers
from grader.intake.misplaced import misplaced_answers, misplaced_text
from grader.intake.model import HandIn, Submission, Unreadable
from grader.intake.reading import read_submission
from grader.marking.marks import Hidden, for_tutor, hidden_cases, job_for, mark_paper
from grader.marking.typed import mark_typed, typed_outcome
from grader.pipeline.execution import Execution, Runner, execute
from grader.pipeline.inputs import numbers_digest, work_digest
from grader.pipeline.outcome_cache import OutcomeCache
from grader.pipeline.time_limit import time_limit
from grader.render.language import language_for
from grader.render.report.feedback import with_feedback
from grader.render.report.page import student_report
from grader.sandbox.protocol import Job, Outcome
from grader.term.copies.finding import Trace, trace
from grader.term.obstacles import with_obstacles
from grader.term.policy import is_new_work
from grader.term.policy_records import Policy, load_policy


@dataclass(frozen=True)
class Examined:
    students: tuple[StudentResult, ...]
    trace: Trace | None = None
    drift: tuple[str, ...] = ()
    reused: bool = False
    """The code did not have to run again."""


@dataclass(frozen=True)
class _Marked:
    steps: Mapping[str, StepMark]
    outcome: Outcome
    reused: bool = False


@dataclass(frozen=True)
class Examiner:
    papers: Papers
    policy: Policy
    inputs: Mapping[str, str] = field(default_factory=dict)
    cache: OutcomeCache | None = None
    reports: Path | None = None
    """The folder for the students' reports, if they are wanted."""

    def examine(self, owner: Owner, hand_in: HandIn | None, sandbox: Runner) -> Examined:
        try:
            return self._examine(owner, hand_in, sandbox)
        except UnfinishedError:
            raise
        except Exception as error:  # whatever it is, it must neither stop the class nor become a zero
            result = _failure(error) if hand_in or owner.id in self.policy.typed else _ungraded("absent")
            return Examined(self._reported(self.papers.bare(owner.id), result, hand_in))

    def _examine(self, owner: Owner, hand_in: HandIn | None, sandbox: Runner) -> Examined:
        with time_limit(self.papers.sheet.place):
            paper, drift = self.papers.paper_and_drift(owner.id)
        work = read_submission(hand_in, paper.sheet.id, self.papers.names) if hand_in else None
        result, typed, marked = _as_read(hand_in, work), self.policy.typed.get(owner.id), None
        if typed and not is_new_work(typed.submission, result.digest):
            marked = _Marked(mark_typed(paper, typed.answers), typed_outcome(paper, typed.answers))
            result = replace(result, status="graded", cause=None, steps=marked.steps, typed=True)
        elif isinstance(work, Submission):
            marked = self._run_and_mark(paper, work, sandbox)
            result = _with_misplaced(paper, work, _with_run(result, marked))
        if typed and not result.typed:
            result = replace(result, flags=(*result.flags, Flag("new_work", ", ".join(typed.answers))))
        traced = trace(paper, marked.outcome if marked else None, result.steps)
        reused = bool(marked and marked.reused)
        return Examined(self._reported(paper, result, hand_in), traced, tuple(drift), reused)

    def _run_and_mark(self, paper: Paper, submission: Submission, sandbox: Runner) -> _Marked:
        with time_limit(paper.sheet.place):
            hidden = hidden_cases(paper)
        job = job_for(paper, submission.program, hidden)
        entry = self.cache.entry(paper.owner.id, job) if self.cache else None
        if entry and (cached := entry.load()):
            marked = self._mark(paper, job, cached, hidden)
            # Otherwise the code runs again, since the obstacle may have been cured.
            if not any(mark.obstacles for mark in marked.steps.values()):
                return replace(marked, reused=True)
        execution = execute(paper, job, sandbox)
        if entry:
            entry.save(execution)
        return self._mark(paper, job, execution, hidden)

    def _mark(self, paper: Paper, job: Job, execution: Execution, hidden: Hidden) -> _Marked:
        """Nobody can know in which order a notebook was last run, so the better one counts."""

        def orders() -> Iterator[_Marked]:
            for outcome in filter(None, (execution.outcome, execution.outcome.alternative)):
                steps = mark_paper(paper, outcome, hidden, execution.tested, program=job.program)
                yield _Marked(with_obstacles(steps, outcome.encounters, self.policy.accepted), outcome)

        return max(orders(), key=_standing)

    def _reported(
        self, paper: Paper, result: StudentResult, hand_in: HandIn | None
    ) -> tuple[StudentResult, ...]:
        """Each member's result as it counts, with its report written."""
        owner, language = paper.owner, language_for(paper.course.language, paper.course.root)
        team = owner.id if owner.team else None
        inputs = {**self.inputs, "numbers": numbers_digest(self.papers, owner.id)}
        students = []
        for member in owner.members:
            own = replace(result, id=member.id, name=member.name, team=team, inputs=inputs)
            own = self.policy.apply(owner, own, hand_in)
            own = replace(own, cause_text=language.note(own.cause)) if own.cause else own
            students.append(own := with_feedback(paper, own))
            if self.reports:
                write_report(self.reports, paper, own)
        return tuple(students)


def policy_of(papers: Papers) -> Policy:
    return load_policy(papers.course, papers.sheet, papers.owners, papers.step_infos)


def examine_one(papers: Papers, hand_in: HandIn, sandbox: Runner) -> tuple[StudentResult, ...]:
    """Each member's result. Nothing is written."""
    return (
        Examiner(papers, policy_of(papers)).examine(papers.owners[hand_in.owner], hand_in, sandbox).students
    )


def write_report(folder: Path, paper: Paper, result: StudentResult) -> None:
    write(folder / "students" / f"{result.id}.html", student_report(paper, result))


def _as_read(hand_in: HandIn | None, work: Submission | Unreadable | None) -> StudentResult:
    if hand_in is None or work is None:
        return _ungraded("absent")
    if isinstance(work, Unreadable):
        result = StudentResult("", "", "unreadable", None, 0, cause=work.cause, file=work.file)
    else:
        result = StudentResult("", "", "graded", None, 0, file=work.program.file, notes=work.notes)
    notes = (*hand_in.notes, *result.notes)
    return replace(result, digest=work_digest(hand_in, work), notes=notes, commit=hand_in.commit)


def _with_run(result: StudentResult, marked: _Marked) -> StudentResult:
    outcome, notes = marked.outcome, [*result.notes, *marked.outcome.notes]
    met = {each.obstacle for each in outcome.encounters}.union(*(m.obstacles for m in marked.steps.values()))
    return replace(
        result,
        steps=marked.steps,
        notes=tuple(item for index, item in enumerate(notes) if item not in notes[:index]),
        errors=outcome.errors,
        missing_packages=tuple(sorted(each.subject for each in met if each.kind == "package")),
    )


def _with_misplaced(paper: Paper, submission: Submission, result: StudentResult) -> StudentResult:
    """An answer in the wrong place is no silent zero: free text goes to a tutor, and code is pointed out."""
    steps, unanswered = dict(result.steps), []
    for name, _, step in paper.steps():
        if steps[name].verdict not in ("missing", "error"):
            continue
        if step.by_tutor and (text := misplaced_text(submission, name, list(steps))):
            steps[name] = for_tutor(text, steps[name].max_points)
        else:
            unanswered.append(name)
    found = misplaced_answers(submission, unanswered)
    flags = (Flag("misplaced", ", ".join(found)),) if found else ()
    return replace(result, steps=steps, notes=(*result.notes, *found.values()), flags=flags)


def _standing(marked: _Marked) -> tuple[float, int]:
    points = [mark.points for mark in marked.steps.values()]
    return sum(filter(None, points)), points.count(None)


def _ungraded(status: Status) -> StudentResult:
    return StudentResult("", "", status, None, 0, cause=note(f"marking.{status}"))


def _failure(error: Exception) -> StudentResult:
    cause = note("marking.not_issued" if isinstance(error, NotIssuedError) else "marking.failed")
    worded = isinstance(error, GraderError) or (isinstance(error, OSError) and error.errno is None)
    fault = str(error) if worded and str(error) else f"{type(error).__name__}: {error}"
    return replace(_ungraded("failed"), cause=cause, fault=fault[:2000])
