"""From a sheet's results to the files that an LMS takes."""

from dataclasses import dataclass
from pathlib import Path

from grader.core import storage
from grader.core.errors import UnfinishedError
from grader.core.listing import listed
from grader.core.results import SheetResults, StudentResult
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.lms import canvas_upload, ilias_upload, moodle_upload
from grader.lms.memory import load_memory, save_memory
from grader.lms.model import System
from grader.lms.recipients import Recipients
from grader.lms.upload import Grades, Upload
from grader.pipeline.current import current_results
from grader.pipeline.inputs import exercises_digest
from grader.render.language import language_for

_OWN_FILES = {"moodle": ("moodle-*",), "canvas": ("canvas-*",), "ilias": ("multi_feedback*.zip", "status.*")}


@dataclass(frozen=True)
class ExportOptions:
    system: System
    lms_table: Path | None = None
    scale: bool = False
    force: bool = False
    assignment: str = ""
    pass_percent: float | None = None


def export_folder(course: Course, sheet: Sheet) -> Path:
    return course.reports(sheet) / "export"


def export(course: Course, sheet: Sheet, options: ExportOptions) -> Upload:
    results = current_results(course, sheet)
    papers = Papers(course, sheet)
    recipients = Recipients(course, sheet, papers.owners, options.system, options.lms_table)
    unfinished = _unfinished(results, sheet)
    if unfinished and not options.force:
        raise UnfinishedError(
            "\n  ".join(
                [f"{sheet.id} is not finished, so nothing was exported:", *unfinished, "Or add --force."]
            )
        )
    upload = _upload(course, sheet, recipients, _grades(course, sheet, results, options), options)
    upload.warnings[:0] = [f"forced, though {line}" for line in unfinished]
    if results.inputs.get("exercises") != exercises_digest(papers):
        upload.warnings.append(
            f"the exercises changed since these marks were made; run `grader grade {sheet.id}`"
        )
    upload.warn("not graded yet", sorted(course.roster.keys() - {student.id for student in results.students}))
    _add_warnings(upload, results)
    folder = export_folder(course, sheet)
    for name, data in upload.files.items():
        storage.write(folder / name, data)
    for old in (path for pattern in _OWN_FILES[options.system] for path in folder.glob(pattern)):
        if old.name not in upload.files:
            old.unlink()
    return upload


def _upload(
    course: Course, sheet: Sheet, recipients: Recipients, grades: Grades, options: ExportOptions
) -> Upload:
    if options.system == "ilias":
        folders = recipients.ilias_folders()
        return ilias_upload.export(
            folders, recipients.table, recipients.matches, grades, options.pass_percent
        )
    table = recipients.spreadsheet()
    if options.system == "moodle":
        comment = language_for(course.language, course.root).say("lms.comment")
        return moodle_upload.export(table, recipients.matches, grades, comment)
    memory = recipients.memory
    of_others = [load_memory(course, other).canvas_assignment for other in course.sheets.values()]
    column = canvas_upload.assignment_column(
        table, sheet, options.assignment or memory.canvas_assignment, of_others
    )
    memory.canvas_assignment = table.header.text(column)
    save_memory(course, sheet, memory)
    return canvas_upload.export(table, recipients.matches, grades, column, memory.canvas_attachments)


def _grades(course: Course, sheet: Sheet, results: SheetResults, options: ExportOptions) -> Grades:
    """Only points and the student's own report leave here; the flags are the instructor's."""
    handed_in = [student for student in results.students if student.status in ("graded", "unreadable")]
    reports = course.reports(sheet) / "students"
    return Grades(
        points={s.id: s.points for s in handed_in if s.points is not None and not s.excused},
        maximum=results.max_points,
        excused=frozenset(student.id for student in results.students if student.excused),
        reports={s.id: {f"{sheet.id}-report.html": reports / f"{s.id}.html"} for s in handed_in},
        scale=options.scale,
        force=options.force,
    )


def _unfinished(results: SheetResults, sheet: Sheet) -> list[str]:
    counted = [student for student in results.students if not student.excused]
    causes = {
        f"steps await a tutor's manual mark (`grader review {sheet.id}`)": [
            s for s in counted if _waits(s, manual=True)
        ],
        "steps need a package that this machine lacks (install it and grade again)": [
            s for s in counted if _waits(s, manual=False)
        ],
        "grading failed (grade again)": [s for s in counted if s.status == "failed"],
    }
    return [f"{cause} for {listed(s.id for s in students)}" for cause, students in causes.items() if students]


def _waits(student: StudentResult, manual: bool) -> bool:
    return any(
        step.points is None and (step.verdict == "manual") == manual for step in student.steps.values()
    )


def _add_warnings(upload: Upload, results: SheetResults) -> None:
    counted = [student for student in results.students if not student.excused]
    upload.warn(
        "unreadable, so they get a report but no grade", (s.id for s in counted if s.status == "unreadable")
    )
    stale = (s.id for s in counted if any(step.tutor and step.tutor.stale for step in s.steps.values()))
    upload.warn("the submission changed after a tutor marked it", stale)
    late = (s for s in counted if any(flag.startswith("late") for flag in s.flags))
    unknown = (s.id for s in late if s.points is not None and s.late and s.late.days is None)
    upload.warn("late in the LMS, but the time is unknown, so no penalty was applied", unknown)
    upload.warn(
        "these entries of the download are still nobody's", (stray.path for stray in results.unmatched)
    )
