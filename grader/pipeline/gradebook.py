"""From every sheet's results to the gradebook's three files."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.pipeline.current import current_results
from grader.pipeline.inputs import exercises_digest
from grader.render.gradebook.page import gradebook_page
from grader.render.gradebook.tables import gradebook_csv, gradebook_xlsx
from grader.term.gradebook import Column, Gradebook, column_for, gradebook


def write_gradebook(course: Course) -> tuple[Gradebook, list[Path]]:
    """The gradebook and its files, the page first."""
    now = datetime.now(UTC)
    columns = [_column(course, sheet, now) for sheet in course.sheets.values()]
    book = gradebook(course, columns)
    contents: dict[str, str | bytes] = {
        "html": gradebook_page(book),
        "csv": gradebook_csv(book),
        "xlsx": gradebook_xlsx(book),
    }
    files = {course.root / "reports" / f"gradebook.{suffix}": content for suffix, content in contents.items()}
    for path, content in files.items():
        storage.write(path, content)
    return book, list(files)


def _column(course: Course, sheet: Sheet, now: datetime) -> Column:
    if not (course.reports(sheet) / "results.json").exists():
        return column_for(course, sheet, None, now)
    results = current_results(course, sheet)
    try:
        outdated = results.inputs.get("exercises") != exercises_digest(Papers(course, sheet))
    except GraderError:
        # An exercise that is being edited must not keep the term's points from being added up.
        outdated = True
    return replace(column_for(course, sheet, results, now), outdated=outdated)
