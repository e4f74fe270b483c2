"""From every sheet's results to the gradebook's three files."""

from datetime import UTC, datetime
from pathlib import Path

from grader import storage
from grader.course.model import Course, Sheet
from grader.marking.results import SheetResults
from grader.pipeline.current import current_results
from grader.render.gradebook_page import gradebook_page
from grader.render.gradebook_tables import gradebook_csv, gradebook_xlsx
from grader.term.gradebook import Gradebook, column_for, gradebook


def write_gradebook(course: Course) -> tuple[Gradebook, list[Path]]:
    """The gradebook and its files, the page first."""
    now = datetime.now(UTC)
    columns = [column_for(course, sheet, _results(course, sheet), now) for sheet in course.sheets.values()]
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


def _results(course: Course, sheet: Sheet) -> SheetResults | None:
    return current_results(course, sheet) if (course.reports(sheet) / "results.json").exists() else None
