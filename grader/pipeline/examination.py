"""Grading one student or team: read, run, mark, apply the policy, report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.core.digests import digest
from grader.core.errors import GraderError, UnfinishedError
from grader.core.flags import Flag
from grader.core.notes import note
from grader.core.results import Status, StepMark, StudentResult
from grader.core.storage import write
from grader.course.model import Paper, Student
from grader.course.papers import NotIssuedError, Papers
from grader.intake.misplaced import misplaced_answers, misplaced_text, passages_of
from grader.intake.model import HandIn, Submission, Unreadable
from grader.intake.reading import read_submission
from grader.marking.marks import for_tutor, hidden_cases, job_for, mark_paper
from grader.marking.typed import mark_typed, typed_outcome
from grader.pipeline.execution import Execution, Runner, execute
from grader.pipeline.inputs import numbers_digest, work_digest
from grader.pipeline.outcome_cache import OutcomeCache
from grader.pipeline.time_limit import time_limit
from grader.render.language import language_for
from grader.render.report.feedback import with_feedback
from grader.render.report.page import student_report
from grader.sandbox.protocol import Outcome
from grader.term.copies.trace import Trace, trace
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
    """An owner's automatic result."""

    paper: Paper
    result: StudentResult
    outcome: Outcome | None = None
    drift: tuple[str, ...] = ()
    reused: bool = False


@dataclass(frozen=True)
class Examiner:
    papers: Papers
    policy: Policy
    hand_ins: Mapping[str, HandIn]
    inputs: Mapping[str, str] = field(default_factory=dict)
    cache: OutcomeCache | None = None
    reports: Path | None = None
    """The folder for the students' reports, if they are wanted."""

    def examine(self, owners: Sequence[str], sandbox: Runner) -> list[Examined]:
        # Reports come faster one after another than each behind a run, which empties the CPU's caches.
        marked = [self._marked(owner, sandbox) for owner in owners]
        return list(map(self._reported, marked))

    def _marked(self, owner: str, sandbox: Runner) -> _Marked:
        hand_in, typed = self.hand_ins.get(owner), self.policy.typed.get(owner)
        try:
            with time_limit(self.papers.sheet.place):
                paper, drift = self.papers.paper_and_drift(owner)
            work = read_submission(hand_in, paper.sheet.id, self.papers.names) if hand_in else None
            marked = _Marked(paper, _as_read(hand_in, work), drift=tuple(drift))
            if typed and not is_new_work(typed.submission, marked.result.digest):
                steps = mark_typed(paper, typed.answers)
                result = replace(marked.result, status="graded", cause=None, steps=steps, typed=True)
                return replace(marked, result=result, outcome=typed_outcome(paper, typed.answers))
            return self._run_and_mark(marked, work, sandbox) if isinstance(work, Submission) else marked
        except UnfinishedError:
            raise
        except Exception as error:  # whatever it is, it must neither stop the class nor become a zero
            return _Marked(
                self.papers.bare(owner), _failure(error) if hand_in or typed else _ungraded("absent")
            )

    def _run_and_mark(self, read: _Marked, submission: Submission, sandbox: Runner) -> _Marked:
        paper = read.paper
        with time_limit(paper.sheet.place):
            hidden = hidden_cases(paper)
        job = job_for(paper, submission.program, hidden)

        def mark(execution: Execution) -> _Marked:
            orders = []
            for outcome in filter(None, (execution.outcome, execution.outcome.alternative)):
                steps = mark_paper(paper, outcome, hidden, execution.tested, program=job.program)
                orders.append((with_obstacles(steps, outcome.encounters, self.policy.accepted), outcome))
            # Nobody can know in which order a notebook was last run, so the better one counts.
            steps, outcome = max(orders, key=lambda order: _standing(order[0]))
            result = _with_misplaced(paper, submission, _with_run(read.result, steps, outcome))
            return replace(read, result=result, outcome=outcome)

        key = digest(job)
        if self.cache and (cached := self.cache.load(paper.owner.id, key)):
            marked = mark(cached)
            # Otherwise the code runs again, since the obstacle may have been cured.
            if not any(step.obstacles for step in marked.result.steps.values()):
                return replace(marked, reused=True)
        execution = execute(paper, job, sandbox)
        if self.cache:
            self.cache.save(paper.owner.id, key, execution)
        return mark(execution)

    def _reported(self, marked: _Marked) -> Examined:
        paper, owner = marked.paper, marked.paper.owner
        try:
            traced = trace(paper, marked.outcome, marked.result.steps) if paper.variants else None
            students = tuple(self._report(paper, member, marked.result) for member in owner.members)
        except Exception as error:  # as above
            if isinstance(error, UnfinishedError) or not paper.variants:
                raise
            result = _failure(error) if marked.result.status != "absent" else marked.result
            return self._reported(_Marked(self.papers.bare(owner.id), result))
        return Examined(students, traced, marked.drift, marked.reused)

    def _report(self, paper: Paper, member: Student, automatic: StudentResult) -> StudentResult:
        owner, language = paper.owner, language_for(paper.course.language, paper.course.root)
        inputs = {**self.inputs, "numbers": numbers_digest(self.papers, owner.id)}
        team = owner.id if owner.team else None
        result = replace(automatic, id=member.id, name=member.name, team=team, inputs=inputs)
        result = with_feedback(paper, self.policy.apply(owner, result, self.hand_ins.get(owner.id)))
        if result.cause:
            result = replace(result, cause_text=language.note(result.cause))
        if self.reports:
            write_report(self.reports, paper, result)
        return result


def policy_of(papers: Papers) -> Policy:
    return load_policy(papers.course, papers.sheet, papers.owners, papers.step_infos)


def examine_one(papers: Papers, hand_in: HandIn, sandbox: Runner) -> tuple[StudentResult, ...]:
    """Each member's result. Nothing is written."""
    examiner = Examiner(papers, policy_of(papers), {hand_in.owner: hand_in})
    return examiner.examine([hand_in.owner], sandbox)[0].students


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


def _with_run(result: StudentResult, steps: Mapping[str, StepMark], outcome: Outcome) -> StudentResult:
    notes = [*result.notes, *outcome.notes]
    met = {each.obstacle for each in outcome.encounters}.union(*(m.obstacles for m in steps.values()))
    return replace(
        result,
        steps=steps,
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
        if step.by_tutor and (text := misplaced_text(submission, name, list(steps), passages_of(paper))):
            steps[name] = for_tutor(text, steps[name].max_points)
        else:
            unanswered.append(name)
    found = misplaced_answers(submission, unanswered)
    flags = (Flag("misplaced", ", ".join(found)),) if found else ()
    return replace(result, steps=steps, notes=(*result.notes, *found.values()), flags=flags)


def _standing(steps: Mapping[str, StepMark]) -> tuple[float, int]:
    points = [mark.points for mark in steps.values()]
    return sum(filter(None, points)), points.count(None)


def _ungraded(status: Status) -> StudentResult:
    return StudentResult("", "", status, None, 0, cause=note(f"marking.{status}"))


def _failure(error: Exception) -> StudentResult:
    cause = note("marking.not_issued" if isinstance(error, NotIssuedError) else "marking.failed")
    worded = isinstance(error, GraderError) or (isinstance(error, OSError) and error.errno is None)
    fault = str(error) if worded and str(error) else f"{type(error).__name__}: {error}"
    return replace(_ungraded("failed"), cause=cause, fault=fault[:2000])
