"""Grading one student or team: read, run, mark, apply the policy, write the report."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.core.errors import GraderError, UnfinishedError
from grader.core.flags import Flag
from grader.core.notes import Note, note
from grader.core.results import Status, StepMark, StudentResult
from grader.core.storage import decode, write
from grader.course.model import Owner, Paper
from grader.course.papers import NotIssuedError, Papers
from grader.exercise.spec.model import CodeStep, RubricStep
from grader.intake.model import HandIn, Submission, Unreadable
from grader.intake.reading import read_submission
from grader.intake.unpacking import unpack
from grader.marking.marks import Hidden, for_tutor, hidden_cases, job_for, mark_paper
from grader.marking.stray_text import lines_of, stray_text
from grader.pipeline.outcome_cache import OutcomeCache, Run
from grader.pipeline.patience import patience
from grader.pipeline.workers import in_step
from grader.render.language import language_for
from grader.render.report.feedback import with_feedback
from grader.render.report.page import student_report
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Job, Outcome, SandboxError
from grader.term.copies.finding import Trace, trace
from grader.term.policy_records import Policy

_THIS_MACHINE = ("sandbox.worked_at_home", "sandbox.other_version")


@dataclass(frozen=True)
class Examined:
    owner: str
    students: tuple[StudentResult, ...]
    trace: Trace | None
    drift: tuple[str, ...] = ()
    reused: bool = False
    """The code did not have to run again."""


@dataclass(frozen=True)
class Examiner:
    papers: Papers
    policy: Policy
    hand_ins: Mapping[str, HandIn]
    cache: OutcomeCache
    make_sandbox: Callable[[], Sandbox] | None
    """None after a cluster has run the code: no submission then runs on this machine."""
    faults: Mapping[str, str] = field(default_factory=dict)
    """Why the cluster has no outcome for an owner."""

    @contextmanager
    def worker(self) -> Iterator[Callable[[Sequence[str]], list[Examined]]]:
        with self.make_sandbox() if self.make_sandbox else nullcontext() as sandbox:
            yield lambda ids: in_step([self._stages(self.papers.owners[id], sandbox) for id in ids])

    def job(self, owner: str) -> Job | None:
        """What `examine` would run, if it gets that far."""
        try:
            with patience(self.papers.sheet.place):
                paper = self.papers.paper(owner)
                submission = read_submission(self.hand_ins[owner], paper.sheet.id, self.papers.names)
                return job_for(paper, submission.program) if isinstance(submission, Submission) else None
        except Exception:  # `examine` meets it again, and reports it
            return None

    def examine(self, owner: Owner, sandbox: Sandbox | None) -> Examined:
        return in_step([self._stages(owner, sandbox)])[0]

    def _stages(self, owner: Owner, sandbox: Sandbox | None) -> Generator[None, None, Examined]:
        papers, hand_in = self.papers, self.hand_ins.get(owner.id)
        paper, drift, traced = Paper(papers.course, papers.sheet, owner, ()), list[str](), None
        try:
            with patience(papers.sheet.place):
                paper, drift = papers.paper_and_drift(owner.id)
            yield
            result, run, reused = yield from self._automatic(paper, hand_in, sandbox)
            traced = trace(paper, run.outcome if run else None, result.steps)
            yield
            return Examined(owner.id, self.publish(paper, result, hand_in), traced, tuple(drift), reused)
        except UnfinishedError:
            raise
        except Exception as error:  # whatever it is, it must neither stop the class nor become a zero
            result = _failure(error) if hand_in else _ungraded("absent")
            return Examined(owner.id, self.publish(replace(paper, variants=()), result, hand_in), traced)

    def _automatic(
        self, paper: Paper, hand_in: HandIn | None, sandbox: Sandbox | None
    ) -> Generator[None, None, tuple[StudentResult, Run | None, bool]]:
        if hand_in is None:
            return _ungraded("absent"), None, False
        submission = read_submission(hand_in, paper.sheet.id, self.papers.names)
        if isinstance(submission, Unreadable):
            unreadable = replace(_ungraded("unreadable"), cause=submission.cause, file=submission.file)
            return replace(unreadable, notes=hand_in.notes, commit=hand_in.commit), None, False
        # Files beside the code may be large, so such a hand-in does not wait in memory for the others.
        pause = () if submission.program.files else (None,)
        yield from pause
        with patience(paper.sheet.place):
            hidden = hidden_cases(paper)
        yield from pause
        job = job_for(paper, submission.program, hidden)
        key = self.cache.key(job)
        run = cached = self.cache.get(paper.owner.id, key)
        yield from pause
        if run is None:
            if sandbox is None:
                raise SandboxError(
                    self.faults.get(paper.owner.id, "the hand-in changed while it was being graded")
                )
            self.cache.put(paper.owner.id, key, run := _run(paper, job, sandbox))
        yield from pause
        # Nobody can know in which order a notebook was last run, so the better one counts.
        runs = [
            replace(run, outcome=outcome) for outcome in (run.outcome, run.outcome.alternative) if outcome
        ]
        graded = [(_graded(paper, hand_in, submission, one, hidden), one) for one in runs]
        return *max(graded, key=lambda pair: _standing(pair[0])), cached is not None

    def publish(
        self, paper: Paper, result: StudentResult, hand_in: HandIn | None
    ) -> tuple[StudentResult, ...]:
        owner, language = paper.owner, language_for(paper.course.language, paper.course.root)
        total = sum(step.max_points for step in self.policy.steps)
        cause = language.note(result.cause) if result.cause else ""
        students = []
        for member in owner.members:
            team = owner.id if owner.team else None
            own = replace(
                result, id=member.id, name=member.name, team=team, max_points=total, cause_text=cause
            )
            students.append(own := with_feedback(paper, self.policy.apply(owner, own, hand_in)))
            write_report(paper, own)
        return tuple(students)


def report_path(paper: Paper, student: str) -> Path:
    return paper.course.reports(paper.sheet) / "students" / f"{student}.html"


def write_report(paper: Paper, result: StudentResult) -> None:
    write(report_path(paper, result.id), student_report(paper, result))


def _run(paper: Paper, job: Job, sandbox: Sandbox) -> Run:
    files = [(name, v.prefix, s.tests) for name, v, s in paper.steps() if isinstance(s, CodeStep) and s.tests]
    if not files:
        return Run(sandbox.run(job), {}, {})
    from grader.steps.tests.running import UncheckedError, run_tests

    tested, unchecked = {}, {}
    with sandbox.open(job) as session:
        for name, prefix, path in files:
            try:
                tested[name] = run_tests(session, path, prefix)
            except UncheckedError as stop:
                unchecked[name] = stop.error
        return Run(session.outcome, tested, unchecked)


def _graded(paper: Paper, hand_in: HandIn, submission: Submission, run: Run, hidden: Hidden) -> StudentResult:
    outcome = run.outcome
    steps = mark_paper(paper, outcome, hidden, run.tested, run.unchecked)
    steps = _with_stray_text(paper, hand_in, submission.program.file, steps)
    lacking = {
        *outcome.missing_packages,
        *(mark.error.missing_package for mark in steps.values() if mark.error),
    }
    packages = tuple(sorted(filter(None, lacking)))
    return StudentResult(
        id="",
        name="",
        status="graded",
        points=sum(mark.points or 0 for mark in steps.values()),
        max_points=0,
        flags=(Flag("missing_package"),) * bool(packages)
        + (Flag("worked_at_home"),) * _failed_only_here(outcome, steps),
        steps=steps,
        file=submission.program.file,
        digest=submission.digest,
        notes=tuple(_distinct((*hand_in.notes, *submission.notes, *outcome.notes))),
        errors=outcome.errors,
        missing_packages=packages,
        commit=hand_in.commit,
    )


def _failed_only_here(outcome: Outcome, steps: Mapping[str, StepMark]) -> bool:
    """Points are lost, and this machine may be why."""
    lost = [mark for mark in steps.values() if mark.points is not None and mark.points < mark.max_points]
    errors = (*outcome.errors, *(mark.error for mark in lost if mark.error)) if lost else ()
    return any(error.explanation and error.explanation.key in _THIS_MACHINE for error in errors)


def _with_stray_text(
    paper: Paper, hand_in: HandIn, file: str, steps: dict[str, StepMark]
) -> dict[str, StepMark]:
    """A free-text answer in the wrong place goes to a tutor, and is no silent zero."""
    rubrics = (name for name, _, step in paper.steps() if isinstance(step, RubricStep))
    if not (blank := [name for name in rubrics if steps[name].verdict in ("missing", "error")]):
        return steps
    from grader.render.sheet.files import sheet_files

    sheets = sheet_files(paper)
    issued = [*lines_of(sheets[".ipynb"]), *lines_of(sheets[".py"])]
    data = unpack(hand_in.files).files.get(file, b"")
    try:
        handed_in = lines_of(decode(data))
    except UnicodeDecodeError:
        handed_in = lines_of(data.decode("utf-8-sig", "replace"))
    found = {name: stray_text(name, list(steps), handed_in, issued) for name in blank}
    return steps | {name: for_tutor(text, steps[name].max_points) for name, text in found.items() if text}


def _standing(result: StudentResult) -> tuple[float, int]:
    return result.points or 0, sum(mark.points is None for mark in result.steps.values())


def _distinct(notes: tuple[Note, ...]) -> list[Note]:
    return [item for index, item in enumerate(notes) if item not in notes[:index]]


def _ungraded(status: Status) -> StudentResult:
    return StudentResult("", "", status, None, 0, cause=note(f"marking.{status}"))


def _failure(error: Exception) -> StudentResult:
    cause = note("marking.not_issued" if isinstance(error, NotIssuedError) else "marking.failed")
    worded = isinstance(error, GraderError) or (isinstance(error, OSError) and error.errno is None)
    fault = str(error) if worded and str(error) else f"{type(error).__name__}: {error}"
    return replace(_ungraded("failed"), cause=cause, fault=fault[:2000])
