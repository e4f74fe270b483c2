"""`generate` and `solve`: a folder of files for each student or team."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from grader.render.sheet.files import sheet_files, solution_files
from grader.render.text.prose import Prose

CLASS_PDF = "class.pdf"


@dataclass(frozen=True)
class Written:
    folder: Path
    owners: int
    drawn: int = 0
    """How many got numbers for the first time."""
    class_pdf: Path | None = None
    warnings: tuple[str, ...] = ()


def generate(
    course: Course,
    sheet: Sheet,
    students: Sequence[str] = (),
    pdf: bool = False,
    progress: Progress = quietly,
    by_hand: bool = False,
) -> Written:
    _require_typst(pdf := pdf or by_hand)
    papers, folder = Papers(course, sheet), course.root / "sheets" / sheet.id
    owners = _chosen(papers, students)
    with locked(course):
        new = {owner for owner in owners if papers.needs_drawing(owner)}
        if new:
            # What is issued stays, so a broken spec must stop the run before any of it is.
            for _, exercise in papers.exercises:
                with time_limit(Place(exercise.path)):
                    selftest(exercise, course.digits, draws=2)
        secret = find_secret(course.root) if new else ""

        def hand_out(owner: str) -> list[str]:
            with time_limit(sheet.place):
                paper, drift = (
                    (papers.issue(owner, secret), []) if owner in new else papers.paper_and_drift(owner)
                )
                files = sheet_files(paper)
            _write_files(folder, paper, files, pdf, solved=False, by_hand=by_hand)
            return drift

        drift = _for_each(hand_out, owners, progress, "Writing sheets")
        whole = _class_pdf(papers, folder, solved=False, by_hand=by_hand) if pdf and not students else None
    warnings = [f"{value} differs from what the sheets first showed; hand them out again" for value in drift]
    return Written(folder, len(owners), len(new), whole, tuple(warnings))


def solve(
    course: Course,
    sheet: Sheet,
    students: Sequence[str] = (),
    pdf: bool = False,
    progress: Progress = quietly,
) -> Written:
    _require_typst(pdf)
    papers, folder = Papers(course, sheet), course.root / "solutions" / sheet.id
    owners = _chosen(papers, students)

    def work_out(owner: str) -> list[str]:
        with time_limit(sheet.place):
            paper, drift = papers.paper_and_drift(owner)
            files = solution_files(paper)
        _write_files(folder, paper, files, pdf, solved=True)
        write(folder / owner / "answers.json", _answers(paper))
        return drift

    with locked(course):
        papers.require_issued()
        drift = _for_each(work_out, owners, progress, "Writing solutions")
        whole = _class_pdf(papers, folder, solved=True) if pdf and not students else None
    warnings = [f"{value} differs from what the sheets first showed" for value in drift]
    return Written(folder, len(owners), 0, whole, tuple(warnings))


def _chosen(papers: Papers, students: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(papers.owner_of(who).id for who in students) or papers.owners)


def _for_each(
    work: Callable[[str], list[str]], owners: list[str], progress: Progress, label: str
) -> list[str]:
    done = progress(each(work, owners, process_count() if len(owners) > 8 else 1), len(owners), label)
    return sorted({value for drift in done for value in drift})


def _write_files(
    folder: Path, paper: Paper, files: dict[str, str], pdf: bool, solved: bool, by_hand: bool = False
) -> None:
    stem = folder / paper.owner.id / paper.sheet.id
    for suffix, content in files.items():
        write(Path(f"{stem}{suffix}"), content)
    if pdf:
        write(Path(f"{stem}.pdf"), _pdf([paper], solved, by_hand))
    beside = files_of(variant.exercise for variant in paper.variants)
    if solved:  # what the references import
        beside |= {path.name: path for _, _, step in paper.steps() for path in step.sources()[1:]}
    for name, path in beside.items():
        if name in (paper.sheet.id + suffix for suffix in files):
            raise SpecError("this file has the name of the sheet that it comes with; rename one", Place(path))
        write(stem.parent / name, read_bytes(path, FILE_MB))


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


def _require_typst(pdf: bool) -> None:
    if pdf:
        from grader.render.sheet.pdf import require_typst

        require_typst()


def _pdf(papers: Sequence[Paper], solved: bool, by_hand: bool) -> bytes:
    from grader.render.sheet.pdf import pdf

    return pdf(papers, solved, by_hand)


def _class_pdf(papers: Papers, folder: Path, solved: bool, by_hand: bool = False) -> Path:
    write(folder / CLASS_PDF, _pdf([papers.paper(owner) for owner in papers.owners], solved, by_hand))
    return folder / CLASS_PDF
