"""`generate` and `solve`: a folder of files for each student or team."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.core.capacity import process_count
from grader.core.errors import Place, SpecError
from grader.core.storage import read_bytes, write
from grader.course.lock import locked
from grader.course.model import Course, Paper, Sheet
from grader.course.papers import Papers
from grader.course.secret import find_secret
from grader.exercise.spec.files import FILE_MB, files_of
from grader.exercise.variants.selftest import selftest
from grader.exercise.variants.storing import readable
from grader.pipeline.time_limit import time_limit
from grader.pipeline.workers import Progress, each, quietly
from grader.render.language import language_for
from grader.render.sheet import pdf as printing
from grader.render.sheet.files import sheet_files, solution_files
from grader.render.text.prose import Prose


@dataclass(frozen=True)
class Written:
    folder: Path
    owners: int
    drawn: int
    """How many got numbers for the first time."""
    class_pdf: Path | None
    warnings: tuple[str, ...]


def generate(
    course: Course,
    sheet: Sheet,
    students: Sequence[str] = (),
    pdf: bool = False,
    progress: Progress = quietly,
    by_hand: bool = False,
    solved: bool = False,
) -> Written:
    """Blank sheets, with new numbers for those who have none; or their solutions."""
    papers, noun, pdf = Papers(course, sheet), "solutions" if solved else "sheets", pdf or by_hand
    if pdf:
        printing.require_typst()
    folder = course.root / noun / sheet.id
    owners = list(dict.fromkeys(papers.owner_of(who).id for who in students) or papers.owners)
    class_pdf = folder / "class.pdf" if pdf and not students else None

    def write_files(owner: str) -> list[str]:
        with time_limit(sheet.place):
            paper, drift = (
                (papers.issue(owner, secret), []) if owner in new else papers.paper_and_drift(owner)
            )
            files = _files(paper, solved)
        if pdf:
            files[f"{sheet.id}.pdf"] = printing.pdf([paper], solved, by_hand)
        for name, content in files.items():
            write(folder / owner / name, content)
        return drift

    with locked(course):
        if solved:
            papers.require_issued()
        new = {owner for owner in owners if not solved and papers.needs_drawing(owner)}
        # What is issued stays, so a broken spec must stop the run before any of it is.
        for _, exercise in papers.exercises if new else ():
            with time_limit(Place(exercise.path)):
                selftest(exercise, course.digits, draws=2)
        secret = find_secret(course.root) if new else ""
        done = each(write_files, owners, process_count() if len(owners) > 8 else 1)
        drifted = {value for drift in progress(done, len(owners), f"Writing {noun}") for value in drift}
        if class_pdf:
            write(class_pdf, printing.pdf([papers.paper(owner) for owner in owners], solved, by_hand))
    advice = "" if solved else "; hand them out again"
    warnings = tuple(
        f"{value} differs from what the sheets first showed{advice}" for value in sorted(drifted)
    )
    return Written(folder, len(owners), len(new), class_pdf, warnings)


solve = partial(generate, solved=True)


def _files(paper: Paper, solved: bool) -> dict[str, str | bytes]:
    forms = solution_files(paper) if solved else sheet_files(paper)
    files: dict[str, str | bytes] = {paper.sheet.id + suffix: text for suffix, text in forms.items()}
    beside = files_of(variant.exercise for variant in paper.variants)
    if solved:
        files["answers.json"] = _answers(paper)
        beside |= {helper.name: helper for _, _, step in paper.steps() for helper in step.sources()[1:]}
    for name, path in beside.items():
        if name in files:
            raise SpecError("this file has the name of the sheet that it comes with; rename one", Place(path))
        files[name] = read_bytes(path, FILE_MB)
    return files


def _answers(paper: Paper) -> str:
    answers = {}
    for name, variant, step in paper.steps():
        solution = step.solution(variant)
        if solution.value is not None:
            answers[name] = readable(solution.value)
        else:
            prose = Prose(variant, language_for(paper.course.language, paper.course.root))
            answers[name] = solution.source or prose.plain(solution.text or solution.rubric)
    return json.dumps(answers, ensure_ascii=False, indent=1) + "\n"
