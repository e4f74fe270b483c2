"""The filled-in grading worksheet, and the steps to upload it."""

from collections.abc import Sequence

from grader.core.errors import GraderError, Place, UnfinishedError
from grader.core.listing import listed
from grader.course.spreadsheet import Row, Spreadsheet, csv_text, title_key
from grader.lms import cells
from grader.lms.matching import Match
from grader.lms.upload import Grades, Upload

WORKSHEET, FEEDBACK, SHEETS = "moodle-grades.csv", "moodle-feedback.zip", "moodle-sheets.zip"

_GRADE = ("Grade", "Bewertung")
_MAXIMUM = ("Maximum grade", "Bestwertung")
_CHANGEABLE = ("Grade can be changed", "Bewertung kann geändert werden")
_GRADED = ("Last modified (grade)", "Zuletzt geändert (Bewertung)")
_COMMENT = ("Feedback comments", "Feedback als Kommentar")
# Moodle finds these columns only by their exact titles.
_TITLES = {title_key(title): title for title in ("Identifier", "ID", *_GRADE, *_GRADED, *_COMMENT)}
_UPLOAD_FILES = "'Upload multiple feedback files in a zip'"
_NEWER = (
    "tick 'Allow updating records that have been modified more recently in Moodle than in the spreadsheet'"
)
HANDING_OUT = [
    f"In the assignment's Submissions, choose {_UPLOAD_FILES} with {SHEETS}.",
    f"This gives everyone a grade record. So when you upload the grades later, {_NEWER}.",
]


def export(table: Spreadsheet, matches: Sequence[Match], grades: Grades, comment: str) -> Upload:
    upload = Upload()
    grade = _grade_column(table)
    points = _points(table, matches, grades, upload)
    comments = table.column(*_COMMENT)
    rows = [tuple(_TITLES.get(title_key(cell), cell) for cell in table.header.cells)]
    for match in matches:
        row = list(match.person.row.cells)
        row[grade] = points.get(match.student or "") or _kept_grade(table, match.person.row, grade)
        # The comment is the same for every outcome, so one that is kept from an earlier export stays true.
        if comments is not None and match.student in grades.reports and not row[comments].strip():
            row[comments] = comment
        rows.append(tuple(row))
    upload.count = len(points)
    upload.files = {WORKSHEET: csv_text(rows).encode("utf-8-sig")}
    unlisted = {*grades.points, *grades.reports} - {match.student for match in matches}
    upload.warn("not in the worksheet, so they get nothing", sorted(unlisted))
    kept = (match for match in matches if match.student not in points and match.person.row.text(grade))
    upload.warn(
        "no points here, so the grade in Moodle stays", (match.student for match in kept if match.student)
    )
    upload.steps = _steps(table, zeros="0" in points.values())
    return upload


def _grade_column(table: Spreadsheet) -> int:
    grade = table.column(*_GRADE)
    if table.column("Scale", "Skala") is not None:
        raise GraderError(
            "the assignment is graded on a scale; set its grade type to points", Place(table.path)
        )
    if grade is None or table.column(*_GRADED) is None:
        cause = f"Moodle takes no worksheet without the column '{_GRADED[0]}'; use the file as downloaded"
        raise GraderError(cause, table.place(table.header))
    return grade


def _points(table: Spreadsheet, matches: Sequence[Match], grades: Grades, upload: Upload) -> dict[str, str]:
    """Without those that Moodle would skip in silence."""
    column, changeable = table.column(*_MAXIMUM), table.column(*_CHANGEABLE)
    stated = [row for row in table.rows if row.text(column)]
    maximum = cells.number(table, stated[0], column) if stated and column is not None else grades.maximum
    rows = {match.student: match.person.row for match in matches if match.student}
    points = {id: text for id, text in upload.scores(grades, maximum, "Moodle").items() if id in rows}
    locked = [id for id in points if rows[id].text(changeable).lower() in ("no", "nein")]
    above = [id for id in points if float(points[id]) > maximum]
    if above and not grades.options.force:
        raise UnfinishedError(
            f"Moodle skips a grade above its maximum of {cells.points_text(maximum)}, and the sheet's "
            f"maximum is {cells.points_text(grades.maximum)}. That touches {listed(above)}. Add --scale, "
            "raise Moodle's maximum and give the new worksheet to --lms-table, or add --force to leave "
            "these grades out"
        )
    upload.warn("above Moodle's maximum, so left out", above)
    upload.warn("locked or overridden in Moodle, so left out", locked)
    left_out = {*locked, *above}
    return {id: text for id, text in points.items() if id not in left_out}


def _kept_grade(table: Spreadsheet, row: Row, column: int) -> str:
    """After a spreadsheet, it may be what Moodle would misread: `Jul 50` as 0, or in English `7,5` as 7."""
    if not row.text(column):
        return row.cells[column]
    number = cells.number(table, row, column)
    is_misread = "," in row.text(column) and table.column("Bewertung") is None
    return cells.points_text(number) if is_misread else row.cells[column]


def _steps(table: Spreadsheet, zeros: bool) -> list[str]:
    language = "English" if table.column("Bewertung") is None else "German"
    steps = [
        f"With Moodle's language set to {language}, go to the assignment's Submissions and choose 'Upload "
        f"grading worksheet' with {WORKSHEET} (UTF-8, comma). If grades or feedback files are there already, "
        f"{_NEWER}. An empty cell erases a comment, so if tutors have written any in Moodle since the "
        "download, first export again with a fresh worksheet as --lms-table.",
        f"Only then choose {_UPLOAD_FILES} with {FEEDBACK}.",
    ]
    check = "Check that a grade of 0 has arrived; one development version of Moodle drops it."
    return [*steps, check] if zeros else steps
