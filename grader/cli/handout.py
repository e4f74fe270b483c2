"""`grader handout`"""

from pathlib import Path
from typing import Literal

import click

from grader.cli.export import show
from grader.course.loader import find_sheet, load_course
from grader.course.lock import locked


@click.command("handout")
@click.argument("sheet_id", metavar="SHEET")
@click.option(
    "--to", required=True, type=click.Choice(["moodle", "canvas", "ilias", "email"], case_sensitive=False)
)
@click.option(
    "--lms-table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Moodle's grading worksheet, or ILIAS's multi-feedback template or status file.",
)
@click.option("--from", "sender", metavar="ADDRESS", help="The sender of the e-mails.")
def command(
    sheet_id: str,
    to: Literal["moodle", "canvas", "ilias", "email"],
    lms_table: Path | None,
    sender: str | None,
) -> None:
    """Pack each student's own sheet for an LMS or as e-mails.

    Run `grader generate SHEET` first. The files go to reports/SHEET/handout/; nothing is sent.
    Canvas takes files only for students who have handed in, so it gets e-mail files too.
    """
    from grader.pipeline.handing_out import hand_out, handout_folder, write_mails

    course = load_course()
    sheet = find_sheet(course, sheet_id)
    with locked(course):
        if to == "moodle" or to == "ilias":
            upload = hand_out(course, sheet, to, lms_table)
        else:
            upload = write_mails(course, sheet, sender)
    if to == "canvas":
        upload.warnings.insert(
            0, "Canvas takes no files for students before they hand in, so these are e-mails"
        )
    show(upload, handout_folder(course, sheet), f"Sheets for {upload.count} students")
