"""The autograder zip for one sheet."""

import csv
import io
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from grader.ci import gradescope_results
from grader.ci.packing import zipped
from grader.ci.scripts import REQUIREMENTS, script
from grader.ci.wheel import build_wheel
from grader.ci.wording import points
from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.core.listing import listed
from grader.course.loader import find_sheet, load_course
from grader.course.lock import locked
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.exercise.spec.model import CodeStep
from grader.pipeline import inputs
from grader.pipeline.exporting import export_folder
from grader.pipeline.publishing import step_infos
from grader.render.language import language_for
from grader.steps.tests.files import used_by

FORMAT = 1
DEFAULT_MEMORY_MB = 768
OWN_MEMORY_MB = 300
"""The trusted process, and a template with NumPy, pandas and matplotlib."""


def export(course: Course, sheet: Sheet, unconfined: bool = False) -> list[str]:
    """Returns the lines to print. The records hold each student's numbers, so the secret stays here."""
    papers = Papers(course, sheet)
    with locked(course):
        papers.require_issued()
        issued = [owner for owner in papers.owners if papers.record_path(owner).exists()]
        files = _course_files(papers, issued)
        _try_out(files, sheet, issued)
        wheel, content = build_wheel()
        own = course.root / REQUIREMENTS
        fallback = gradescope_results.fault(language_for(course.language, course.root))
        texts = {
            "setup.sh": script("setup.sh", wheel=wheel),
            "run_autograder": script("run_autograder"),
            REQUIREMENTS: storage.read_text(own) if own.exists() else script(REQUIREMENTS),
            "bundle.json": json.dumps({"format": FORMAT, "sheet": sheet.id, "unconfined": unconfined}),
            "fallback.json": json.dumps(fallback),
        }
        bundle = {name: text.encode() for name, text in texts.items()} | {wheel: content}
        bundle |= {f"course/{name}": data for name, data in files.items()}
        path = export_folder(course, sheet) / "gradescope-autograder.zip"
        storage.write(path, zipped(bundle, executable=("setup.sh", "run_autograder")))
    return [*_warnings(papers, issued), *_steps(papers, path, unconfined)]


def _course_files(papers: Papers, issued: list[str]) -> dict[str, bytes]:
    course = papers.course
    paths = [course.root / "course.yaml", *map(papers.record_path, issued)]
    paths += filter(None, [course.functions_file])
    paths += course.root.glob(f"translations/{course.language}.yaml")
    for _, exercise in papers.exercises:
        paths.append(exercise.path)
        for step in exercise.steps:
            if isinstance(step, CodeStep):
                paths += [step.reference.path, *(used_by(step.tests) if step.tests else ())]
    files = {_inside(course, path): storage.read_bytes(path) for path in paths}
    return {**files, **inputs.course_data(course), "roster.csv": _roster(course)}


def _inside(course: Course, path: Path) -> str:
    name = Path(os.path.normpath(path))
    if not name.is_relative_to(course.root):
        raise GraderError("the autograder can hold only files inside the course folder", Place(path))
    return name.relative_to(course.root).as_posix()


def _roster(course: Course) -> bytes:
    """Only what finds a student."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    table.writerow(["id", "email", "login"])
    table.writerows([student.id, student.email, student.login] for student in course.roster.values())
    return text.getvalue().encode()


def _try_out(files: dict[str, bytes], sheet: Sheet, issued: list[str]) -> None:
    """What would fail for every student fails now, where the instructor sees it."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, data in files.items():
            storage.write(root / name, data)
        try:
            course = load_course(root)
            papers = Papers(course, find_sheet(course, sheet.id))
            for owner in issued:
                papers.paper(owner)
            for step in inputs.tested_steps(papers):
                from grader.steps.tests.running import check_tests

                check_tests(step)
        except GraderError as error:
            place = error.place
            if place and Path(place.file).is_relative_to(root):
                place = Place(Path(place.file).relative_to(root), place.line)
            raise GraderError(f"the autograder would not work: {error.cause}", place) from None


def _warnings(papers: Papers, issued: list[str]) -> Iterator[str]:
    course = papers.course
    if waiting := sorted(papers.owners.keys() - set(issued)):
        yield f"warning: no sheet was issued to {listed(waiting)}; run `grader generate`, then export again"
    if unreachable := [
        student.id for student in course.roster.values() if "@" not in student.email + student.id
    ]:
        yield f"warning: Gradescope goes by e-mail address; the roster has none for {listed(unreachable)}"


def _steps(papers: Papers, path: Path, unconfined: bool) -> Iterator[str]:
    steps = [step for step in step_infos(papers) if step.name not in papers.sheet.drop]
    by_hand = [step for step in steps if step.kind == "rubric" and step.name not in papers.sheet.give]
    automatic = sum(step.max_points for step in steps if step not in by_hand)
    yield f"The autograder is {Place(path)}. It holds the answers: give it to no student."
    yield f"  1. Create a programming assignment with {points(automatic)} autograder points."
    if by_hand:
        listed = ", ".join(f"{step.name} ({points(step.max_points)})" for step in by_hand)
        yield f"     Enable manual grading, with a question for each of: {listed}."
    yield "  2. Upload the zip under Configure Autograder."
    if (wanted := papers.course.limits.memory_mb + OWN_MEMORY_MB) > DEFAULT_MEMORY_MB:
        yield f"     Give it {wanted} MB of memory, or student code gets less than course.yaml allows."
    yield "  3. Upload a solved sheet from `grader solve` for one student, and see that it gets every point."
    if unconfined:
        yield "Where it cannot be confined, student code can read the answers and set its own score."
    else:
        yield "If Gradescope's kernel cannot confine student code, nothing is graded and the result says so."
