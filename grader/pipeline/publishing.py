"""What is written for a whole class once every student has a result."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.core.errors import GraderError
from grader.core.flags import Flag
from grader.core.results import Change, SheetResults, StepInfo
from grader.core.results_file import load_results, save_results
from grader.core.storage import write
from grader.course.papers import Papers
from grader.exercise.spec.model import CodeStep, ValueStep
from grader.render.class_page.page import class_page
from grader.render.grades_table import grades_csv
from grader.render.language import language_for
from grader.term.changes import changes
from grader.term.copies.finding import Trace, find_copies

COPIED = Flag("copied")


@dataclass(frozen=True)
class Graded:
    results: SheetResults
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]
    page: Path
    """The class page, or a shard's file."""
    examined: frozenset[str] = frozenset()
    """The students whom this run graded; the others' results were kept."""
    reused: int = 0


def step_infos(papers: Papers) -> tuple[StepInfo, ...]:
    return tuple(
        StepInfo(
            entry.prefix + step.name,
            entry.prefix + exercise.id,
            "value"
            if isinstance(step, ValueStep)
            else "solution"
            if isinstance(step, CodeStep)
            else "rubric",
            float(step.points),
        )
        for entry, exercise in papers.exercises
        for step in exercise.steps
    )


def results_path(papers: Papers) -> Path:
    return papers.course.reports(papers.sheet) / "results.json"


def earlier_results(papers: Papers) -> SheetResults | None:
    """For comparing only, so a damaged file does not stand in the way of a new one."""
    try:
        return load_results(results_path(papers)) if results_path(papers).exists() else None
    except GraderError as error:
        if "newer grader" in error.cause:
            raise
        return None


def publish(
    papers: Papers, results: SheetResults, traces: Mapping[str, Trace], before: SheetResults | None
) -> tuple[SheetResults, tuple[Change, ...]]:
    course, folder = papers.course, papers.course.reports(papers.sheet)
    language = language_for(course.language, course.root)
    results = _with_copies(papers, results, [traces[owner] for owner in papers.owners if owner in traces])
    changed = changes(before, results, language.say) if before else ()
    write(folder / "index.html", class_page(course, results, changed))
    write(folder / "grades.csv", grades_csv(results, language))
    # Last, so that a run which is cut short is still compared with the one before it.
    save_results(results_path(papers), results)
    pages = {f"{student.id}.html" for student in results.students}
    for path in (folder / "students").glob("*"):
        if path.name not in pages and (path.suffix == ".html" or path.name.endswith(".tmp")):
            path.unlink()
    return results, changed


def _with_copies(papers: Papers, results: SheetResults, traces: Sequence[Trace]) -> SheetResults:
    copies = find_copies(traces, papers.paper(traces[0].owner)) if len(traces) > 1 else ()
    copiers = {copy.owner for copy in copies}
    students = []
    for student in results.students:
        flags = tuple(flag for flag in student.flags if flag != COPIED)
        flags += (COPIED,) * ((student.team or student.id) in copiers)
        students.append(student if flags == student.flags else replace(student, flags=flags))
    return replace(results, students=tuple(students), copies=copies)


def save_traces(papers: Papers, traces: Mapping[str, Trace]) -> None:
    """So that a late hand-in can be compared with the class without grading the class again."""
    data = {"format": 1, "traces": [trace.to_json() for trace in traces.values()]}
    write(results_path(papers).with_name("traces.json"), json.dumps(data, separators=(",", ":")))


def load_traces(papers: Papers) -> dict[str, Trace]:
    try:
        data = json.loads(results_path(papers).with_name("traces.json").read_bytes())
        traces = [Trace.from_json(item) for item in data["traces"]] if data["format"] == 1 else []
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    return {trace.owner: trace for trace in traces}
