"""`grade`, from the hand-ins to the reports."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from grader.core.capacity import process_count
from grader.core.errors import GraderError, Place
from grader.core.results import SheetResults, StudentResult
from grader.course.lock import locked, workspace
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.intake.model import Intake
from grader.pipeline import hand_ins, inputs, publishing
from grader.pipeline.examiner import Examined, Examiner
from grader.pipeline.hand_ins import Sources
from grader.pipeline.outcome_cache import OutcomeCache, digest, sandbox_version
from grader.pipeline.publishing import Graded
from grader.pipeline.workers import Progress, quietly, spread
from grader.sandbox import packages, protections
from grader.sandbox.host import Sandbox
from grader.term.policy_records import Policy, load_policy


@dataclass(frozen=True)
class GradeOptions:
    path: Path | None = None
    """None: the hand-ins of the last run."""
    lms_table: Path | None = None
    student: str | None = None
    add: bool = False
    """Grade only those who have a hand-in in `path`, and keep the others' results."""
    git: str = "auto"
    unconfined: bool = False
    cache: bool = True
    jobs: int | None = None
    cluster: str | None = None
    shard: tuple[int, int] | None = None


@dataclass(frozen=True)
class _Plan:
    intake: Intake
    owners: list[str]
    sources: Sources
    whole: bool


def grade(course: Course, sheet: Sheet, options: GradeOptions, progress: Progress = quietly) -> Graded:
    papers = Papers(course, sheet)
    with locked(course):
        papers.require_issued()
        plan = _plan(papers, options)
        policy = load_policy(course, sheet, papers.owners, publishing.step_infos(papers))
        digests = {
            "exercises": inputs.exercises_digest(papers),
            "policy": inputs.policy_digest(course, sheet),
        }
        for step in inputs.tested_steps(papers):
            from grader.steps.tests.running import check_tests

            check_tests(step)
        kept = None if plan.whole else publishing.earlier_results(papers)
        if kept and kept.steps != policy.steps:
            cause = "steps or points changed since the others were graded; grade the whole class first"
            raise GraderError(cause, sheet.place)
        if not plan.whole and not kept and not options.student:
            plan = replace(plan, owners=list(papers.owners))
        with _examiner(papers, policy, plan, options, progress) as (examiner, protected):
            processes = options.jobs or process_count(course.limits.memory_mb)
            examined = list(
                progress(spread(examiner.worker, plan.owners, processes), len(plan.owners), "Grading")
            )
        results = _sheet_results(papers, policy, examined, plan.intake, protected, digests)
        return _finish(papers, policy, plan, options, examined, results, kept)


def _plan(papers: Papers, options: GradeOptions) -> _Plan:
    course, sheet = papers.course, papers.sheet
    sources = hand_ins.load_sources(course, sheet)
    if options.path is None:
        if not sources.main and not sources.added:
            raise GraderError(f"say where the hand-ins are: grader grade {sheet.id} PATH")
        intake = hand_ins.gather(papers, sources.main, options.lms_table) if sources.main else Intake({})
        sources = replace(sources, unconfined=sources.unconfined or options.unconfined)
    else:
        student = papers.owner_of(options.student).id if options.student else None
        source = hand_ins.source_at(course, options.path, options.git, options.student)
        intake = hand_ins.gather(papers, source, options.lms_table)
        single = options.path.is_file() and options.path.suffix.lower() in (".ipynb", ".py")
        same = sources.main is not None and sources.main.path == source.path
        if student or options.add or single:
            owners = [owner for owner in intake.hand_ins if student in (None, owner)]
            if student and not owners:
                raise GraderError(f"this holds no hand-in of '{options.student}'", Place(options.path))
            added = {owner: at for owner, at in sources.added.items() if owner not in owners}
            added |= {} if same else dict.fromkeys(owners, source)
            return _Plan(intake, owners, Sources(sources.main, added, options.unconfined), whole=False)
        # A new download supersedes what was added by hand; the same one does not.
        added = {owner: at for owner, at in sources.added.items() if same or owner not in intake.hand_ins}
        sources = Sources(source, added, options.unconfined)
    intake = hand_ins.with_added(papers, intake, sources.added)
    if options.path is None and options.student:
        return _Plan(intake, [papers.owner_of(options.student).id], sources, whole=False)
    owners = (
        sorted(papers.owners)[options.shard[0] - 1 :: options.shard[1]]
        if options.shard
        else list(papers.owners)
    )
    return _Plan(intake, owners, sources, whole=True)


@contextmanager
def _examiner(
    papers: Papers, policy: Policy, plan: _Plan, options: GradeOptions, progress: Progress
) -> Iterator[tuple[Examiner, Mapping[str, bool]]]:
    course, unconfined, data = papers.course, plan.sources.unconfined, inputs.course_data(papers.course)
    sources = filter(None, (plan.sources.main, *plan.sources.added.values()))
    hidden = [course.root, *dict.fromkeys(course.root / source.path for source in sources)]

    def examiner(folder: Path, machine: object, reuse: bool) -> Examiner:
        tests = [path.read_bytes() for path in inputs.test_files(papers)]
        cache = OutcomeCache(folder, digest(sandbox_version(), machine, data, tests), reuse)
        return Examiner(
            papers,
            policy,
            plan.intake.hand_ins,
            cache,
            lambda: Sandbox(hidden=hidden, data=data, unconfined=unconfined),
        )

    folder = workspace(course) / "cache" / papers.sheet.id
    if options.cluster is None:
        protected = protections.require(unconfined)
        yield examiner(folder, (packages.fingerprint(), protected), options.cache), protected
        return
    from grader.pipeline.cluster import connect

    if inputs.tested_steps(papers):
        cause = "a step with 'tests' cannot be graded with --cluster; use --shard"
        raise GraderError(cause, inputs.tested_steps(papers)[0].place)
    # The cluster fills the cache; marking then finds every outcome there, and stays on this machine.
    with connect(options.cluster, unconfined) as cluster, tempfile.TemporaryDirectory() as scratch:
        remote = examiner(
            folder if options.cache else Path(scratch), (cluster.packages, cluster.protections), True
        )
        owners = [owner for owner in plan.owners if owner in plan.intake.hand_ins]
        faults = cluster.fill(remote, owners, data, progress)
        yield replace(remote, make_sandbox=None, faults=faults), cluster.protections


def _sheet_results(
    papers: Papers,
    policy: Policy,
    examined: Sequence[Examined],
    intake: Intake,
    protected: Mapping[str, bool],
    digests: Mapping[str, str],
) -> SheetResults:
    sheet = papers.sheet
    counted = (e.prefix + s.name not in sheet.drop and s.points for e, x in papers.exercises for s in x.steps)
    total = float(sum(counted, Fraction(0)))
    students = _in_roster_order(papers, [student for item in examined for student in item.students])
    return SheetResults(
        sheet.id, sheet.title, total, tuple(policy.steps), students, protected, intake.strays, (), digests
    )


def _in_roster_order(papers: Papers, students: Sequence[StudentResult]) -> tuple[StudentResult, ...]:
    """Of two results for one student, the later counts."""
    by_id = {student.id: student for student in students}
    return tuple(by_id[id] for id in papers.course.roster if id in by_id)


def _finish(
    papers: Papers,
    policy: Policy,
    plan: _Plan,
    options: GradeOptions,
    examined: Sequence[Examined],
    results: SheetResults,
    kept: SheetResults | None,
) -> Graded:
    graded, reused = (
        frozenset(student.id for student in results.students),
        sum(item.reused for item in examined),
    )
    traces = {item.owner: item.trace for item in examined if item.trace}
    warnings = list(plan.intake.warnings)
    for value in sorted({value for item in examined for value in item.drift}):
        warnings.append(
            f"{value} is no longer what the sheets first showed; marks follow the spec as it is now"
        )
    if options.shard:
        from grader.pipeline.shards import save_shard

        path = save_shard(papers, results, traces, options.shard, plan.intake, plan.sources)
        return Graded(results, (), tuple(warnings), path, graded, reused)
    if kept:
        if kept.inputs.get("exercises") != results.inputs["exercises"]:
            warnings.append(
                f"the exercises changed since the others were graded; run `grader grade {results.sheet}`"
            )
        results = replace(
            results,
            students=_in_roster_order(papers, (*kept.students, *results.students)),
            unmatched=(
                *kept.unmatched,
                *(stray for stray in results.unmatched if stray not in kept.unmatched),
            ),
            protections={
                name: on and kept.protections.get(name, True) for name, on in results.protections.items()
            },
            inputs=kept.inputs,
        )
        traces = publishing.load_traces(papers) | traces
    hand_ins.save_sources(papers.course, papers.sheet, plan.sources)
    publishing.save_traces(papers, traces)
    results, changes = publishing.publish(papers, results, traces, kept or publishing.earlier_results(papers))
    warnings += policy.warnings(results.students)
    page = papers.course.reports(papers.sheet) / "index.html"
    return Graded(results, changes, tuple(warnings), page, graded, 0 if options.cluster else reused)
