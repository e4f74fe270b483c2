"""The gradebook file and the reports to hand back."""

import re
from collections.abc import Collection, Mapping, Sequence

from grader.core.errors import GraderError, Place
from grader.core.listing import listed
from grader.course.model import Sheet
from grader.course.spreadsheet import Spreadsheet, csv_text, text_cell, title_key
from grader.lms import canvas, cells
from grader.lms.people import Match
from grader.lms.upload import Grades, Upload, scale_factor, zip_of

GRADEBOOK, REPORTS = "canvas-grades.csv", "canvas-reports.zip"

_ASSIGNMENT = re.compile(r"(.*) \(([0-9]+)\)")
_TAKEN_FOR_TOTAL = re.compile(r"(Current|Final).*(Score|Points|Grade)|Override (Score|Grade)")


def assignment_column(table: Spreadsheet, sheet: Sheet, wanted: str, of_others: Collection[str]) -> int:
    """The `wanted` one, the one called like the sheet, or the only one unless another sheet has it."""
    titles = map(table.header.text, range(len(table.header.cells)))
    found = {column: match for column, title in enumerate(titles) if (match := _ASSIGNMENT.fullmatch(title))}
    if wanted:
        number = match[2] if (match := _ASSIGNMENT.fullmatch(wanted)) else wanted
        choices = [
            [c for c in found if found[c][2] == number],
            [c for c in found if title_key(found[c][1]) == title_key(wanted)],
        ]
    else:
        own = (title_key(sheet.id), title_key(sheet.title))
        choices = [
            [column for column, match in found.items() if title_key(match[1]) in own],
            [
                column
                for column, match in found.items()
                if title_key(re.split(r":| [-–] ", match[1])[0]) in own
            ],
            list(found) if all(match[0] not in of_others for match in found.values()) else [],
        ]
    columns = next(filter(None, choices), [])
    if len(columns) == 1:
        return columns[0]
    there = listed([match[0] for match in found.values()], 30) or "none"
    cause = (
        f"cannot tell which assignment is {wanted or sheet.id}; name it with --assignment, by title or number"
    )
    hint = "If it is missing, publish it, export the gradebook again and give that to --lms-table"
    raise GraderError(f"{cause}. This gradebook has: {there}. {hint}", Place(table.path))


def export(
    table: Spreadsheet, matches: Sequence[Match], grades: Grades, column: int, attachments: Mapping[str, str]
) -> Upload:
    upload = Upload()
    title = table.header.text(column)
    factor = scale_factor(grades, _maximum(table, column, grades.maximum), "Canvas", upload)
    scores = {id: cells.points_text(points * factor) for id, points in grades.points.items()}
    scores |= dict.fromkeys(grades.excused, "EX")
    names, section = canvas.name_columns(table), table.column("Section")
    # An empty cell would erase a score, and a points row would reset the maximum. So neither is written.
    rows = [("Student", "ID", "Section", _safe_title(title))]
    unassigned = []
    for match in matches:
        row = match.person.row
        if match.student in scores:
            name = text_cell(canvas.sortable_name(row, names))
            rows.append((name, match.person.number, text_cell(row.text(section)), scores[match.student]))
            unassigned += [match.student] if row.text(column) == "N/A" else []
    upload.count = len(rows) - 1
    upload.files = {GRADEBOOK: csv_text(rows).encode(), REPORTS: _zip(matches, grades, attachments)}
    upload.warn("not in the gradebook, so they get nothing", sorted({*scores} - {m.student for m in matches}))
    upload.warn(f"the gradebook says N/A, so Canvas may not have given them '{title}'", unassigned)
    without_file = {match.student for match in matches if match.person.number not in attachments}
    by_hand = [id for id in grades.reports if id in without_file]
    upload.steps = _steps(title, by_hand)
    return upload


def _maximum(table: Spreadsheet, column: int, otherwise: float) -> float:
    """From the points row: it has no id, and its first cell is translated."""
    user = table.column("ID")
    rows = [row for row in table.rows if not row.text(user) and row.text(0) and row.text(column)]
    return cells.number(table, rows[0], column) if rows else otherwise


def _safe_title(title: str) -> str:
    """Canvas goes by the number in brackets, but passes over a column whose title sounds like a total."""
    if _TAKEN_FOR_TOTAL.search(title) or text_cell(title) != title:
        return "Assignment " + title[title.rindex("(") :]
    return title


def _zip(matches: Sequence[Match], grades: Grades, attachments: Mapping[str, str]) -> bytes:
    """Canvas takes the first two numbers in a name for the user and for a file that the user handed in."""
    entries = []
    for match in matches:
        person = match.person
        name = "".join(filter(str.isalpha, person.details.name.lower()))[:60] or "student"
        numbers = "_".join(filter(None, (person.number, attachments.get(person.number))))
        for file, path in grades.reports.get(match.student or "", {}).items():
            entries.append((f"{name}_{numbers}_{file.replace('_', '-')}", path))
    return zip_of(entries)


def _steps(title: str, by_hand: Sequence[str]) -> list[str]:
    steps = [
        f"In Grades, choose Import with {GRADEBOOK}. Check that the changes are under '{title}', and save.",
        f"On the assignment's page, choose 'Re-Upload Submissions' with {REPORTS}. Each becomes a comment.",
    ]
    if by_hand:
        steps.append(
            "Canvas passes over the reports of those who uploaded no file themselves, such as team members. "
            f"Attach theirs to a comment in SpeedGrader: {listed(by_hand, 30)}."
        )
    return steps
