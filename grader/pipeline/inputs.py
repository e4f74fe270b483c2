"""Digests of what marks are made from."""

from collections.abc import Mapping
from pathlib import Path

from grader.core.storage import read_bytes, read_text
from grader.course.marks import marks_digest
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.exercise.spec.model import CodeStep
from grader.lms.assignments import assignments_path
from grader.pipeline.outcome_cache import digest

_DATA_MB = 200


def course_data(course: Course) -> Mapping[str, bytes]:
    return {name: read_bytes(course.root / name, _DATA_MB) for name in course.data}


def tested_steps(papers: Papers) -> list[CodeStep]:
    steps = (step for _, exercise in papers.exercises for step in exercise.steps)
    return [step for step in steps if isinstance(step, CodeStep) and step.tests]


def test_files(papers: Papers) -> list[Path]:
    """The pytest files of coding steps, with all that they may import."""
    paths: list[Path] = []
    for step in tested_steps(papers):
        from grader.steps.tests.files import used_by
        from grader.steps.tests.running import test_sources

        paths += [step.reference.path, *test_sources(step.tests), *used_by(step.tests)] if step.tests else []
    return paths


def exercises_digest(papers: Papers) -> str:
    course, paths = papers.course, test_files(papers)
    for _, exercise in papers.exercises:
        paths += [
            exercise.path,
            *(step.reference.path for step in exercise.steps if isinstance(step, CodeStep)),
        ]
    paths += [course.functions_file] if course.functions_file else []
    contents = [
        read_text(path) if path.suffix in (".py", ".yaml", ".yml") else read_bytes(path, _DATA_MB)
        for path in paths
    ]
    return digest(papers.names, course.digits, course.limits, contents)[:16]


def policy_digest(course: Course, sheet: Sheet, assignments: bool = True) -> str:
    """Of all that people decide about a sheet after its code has run."""
    times = {who: time.isoformat() for who, time in sheet.extensions.items()}
    settings = (
        str(sheet.deadline),
        times,
        repr(sheet.late),
        sheet.excused,
        sheet.drop,
        sheet.give,
        sheet.teams,
    )
    assigned = assignments_path(course, sheet)
    records = (marks_digest(course, sheet), read_text(assigned) if assignments and assigned.exists() else "")
    return digest(settings, sheet.show, course.language, records)[:16]
