"""The multi-feedback zip and the status file."""

import io
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import GraderError
from grader.core.zips import zipped
from grader.course.spreadsheet import Row, Spreadsheet, csv_text
from grader.lms import cells
from grader.lms.matching import Match
from grader.lms.model import Table
from grader.lms.upload import Attachments, Grades, Upload

_STATUSES = ("notgraded", "passed", "failed")
_ORDER = (
    "update", "usr_id", "team_id", "login", "logins", "lastname", "firstname", "status", "mark", "notice",
    "comment", "plagiarism", "plag_comment",
)  # fmt: skip
_UNKNOWN = (
    "their ILIAS folder is not known, so they get no file; give --lms-table the multi-feedback template"
)


@dataclass(frozen=True)
class Recipients:
    top: str
    members: Mapping[str, str]
    """Each student's folder, with the team's before it where the site wants that."""


def export(recipients: Recipients, table: Table | None, matches: Sequence[Match], grades: Grades) -> Upload:
    upload = Upload()
    if table and table.spreadsheet and table.spreadsheet.column("mark") is not None:
        name, data = _status_file(table.spreadsheet, table.data, matches, grades, upload)
        upload.files[name] = data
        upload.steps.append(
            f"The zip holds {name}, which sets the marks; check one. If your site takes that file in another "
            "place, upload the copy beside the zip."
        )
    else:
        upload.steps.append(
            "The zip carries no marks. Enter them from grades.csv, or, if your site has status files, "
            "export again with that file as --lms-table."
        )
    return with_zip(upload, recipients, grades.reports)


def with_zip(upload: Upload, recipients: Recipients, attachments: Attachments) -> Upload:
    """The plugin gives a file in `Team_N/member/` to the whole team, so one member's folder is filled."""
    upload.warn(_UNKNOWN, (id for id in attachments if id not in recipients.members))
    top, folders = recipients.top, {id: recipients.members.get(id, "") for id in attachments}
    first = {folders[id].partition("/")[0]: id for id in reversed(folders) if folders[id]}
    entries: list[tuple[str, Path | bytes]] = [
        (f"{top}/{folders[id]}/{name}", path)
        for id in reversed(first.values())
        for name, path in attachments[id].items()
    ]
    entries += [(f"{top}/{name}", data) for name, data in upload.files.items()]
    upload.files[f"{top}.zip"] = zipped(entries)
    upload.steps[:0] = [
        f"In Submissions and Grades, choose the assignment, then Multi-Feedback, and upload {top}.zip.",
        "Confirm the list of files that ILIAS then shows.",
    ]
    return upload


def _status_file(
    table: Spreadsheet, data: bytes, matches: Sequence[Match], grades: Grades, upload: Upload
) -> tuple[str, bytes]:
    """Edited in place: it is read by position, and an updated row overwrites notice and comment too."""
    update, status, mark = (table.column(title) for title in ("update", "status", "mark"))
    columns = [column for column in map(table.column, _ORDER) if column is not None]
    if columns != sorted(columns) or update != 0 or status is None or mark is None:
        cause = "ILIAS reads the status file's columns by position, and these were moved or removed"
        raise GraderError(f"{cause}; use the file as it was downloaded", table.place(table.header))
    changes: dict[int, dict[int, str]] = {row.line: {update: "0"} for row in table.rows}
    for row, points in _row_points(matches, grades, upload).items():
        state = row.text(status).lower() or "notgraded"
        if (pass_percent := grades.options.pass_percent) is not None:
            state = "passed" if points * 100 >= pass_percent * grades.maximum - 1e-9 else "failed"
        if state not in _STATUSES:
            raise GraderError(
                f"the status '{state[:40]}' is none of {', '.join(_STATUSES)}", table.place(row)
            )
        changes[row.line] = {update: "1", status: state, mark: cells.points_text(points)}
    if table.worksheet is not None:
        return "status.xlsx", _edited_workbook(data, table.worksheet, changes)
    rows = [
        [changes[row.line].get(column, cell) for column, cell in enumerate(row.cells)] for row in table.rows
    ]
    encoding = "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8"
    return "status.csv", csv_text([table.header.cells, *rows], table.separator).encode(encoding)


def _row_points(matches: Sequence[Match], grades: Grades, upload: Upload) -> dict[Row, float]:
    """A team has one row, which can hold a mark only if it is right for every member."""
    members: dict[Row, list[Match]] = defaultdict(list)
    for match in matches:
        members[match.person.row].append(match)
    points, split = {}, []
    for row, group in members.items():
        students = [match.student for match in group if match.student]
        marks = {grades.points.get(id) for id in students if id not in grades.excused}
        if len(marks) > 1:
            split += students
        elif marks and (mark := marks.pop()) is not None:
            points[row] = mark
            upload.count += sum(id in grades.points for id in students)
    upload.warn("in one ILIAS team but with different points, so their row is left as it is", split)
    upload.warn(
        "not in the status file, so they get no mark", sorted({*grades.points} - {m.student for m in matches})
    )
    return points


def _edited_workbook(data: bytes, title: str, changes: Mapping[int, Mapping[int, str]]) -> bytes:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data))
    for line, changed in changes.items():
        for column, text in changed.items():
            book[title].cell(line, column + 1, int(text) if text.isdigit() else text)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
