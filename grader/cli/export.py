"""`grader export`"""

import textwrap
from pathlib import Path
from typing import Literal

import click

from grader.cli import terminal
from grader.core.errors import Place
from grader.course.loader import find_sheet, load_course
from grader.course.lock import locked
from grader.lms.upload import Upload

_ONLY_FOR = {
    "lms_table": ("moodle", "canvas", "ilias"),
    "scale": ("moodle", "canvas"),
    "assignment": ("canvas",),
    "pass_percent": ("ilias",),
    "unconfined": ("gradescope",),
}


@click.command("export")
@click.argument("sheet_id", metavar="SHEET")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["moodle", "canvas", "ilias", "gradescope"], case_sensitive=False),
)
@click.option(
    "--lms-table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table to use this once, in place of the one given to `grade`.",
)
@click.option("--scale", is_flag=True, help="Moodle, Canvas: scale the points to the LMS's maximum.")
@click.option("--force", is_flag=True, help="Export although steps are unmarked or grading failed for some.")
@click.option("--assignment", default="", help="Canvas: the gradebook's column, by title or number.")
@click.option(
    "--pass-percent",
    type=click.FloatRange(0, 100),
    help="ILIAS status file: set passed from this share of the points on, and failed below it.",
)
@click.option("--unconfined", is_flag=True, help="Gradescope: run code even where it cannot be confined.")
def command(
    sheet_id: str,
    to: Literal["moodle", "canvas", "ilias", "gradescope"],
    lms_table: Path | None,
    scale: bool,
    force: bool,
    assignment: str,
    pass_percent: float | None,
    unconfined: bool,
) -> None:
    """Write the files that take grades and reports into an LMS.

    They go to reports/SHEET/export/, and the upload steps are printed in the order that works.
    Whoever has no points gets no grade, never a 0. For Gradescope it writes the autograder.
    """
    _refuse_foreign_options(to)
    course = load_course()
    sheet = find_sheet(course, sheet_id)
    if to == "gradescope":
        from grader.ci import gradescope

        terminal.say("\n".join(gradescope.export(course, sheet, unconfined=unconfined)))
        return
    from grader.pipeline.exporting import ExportOptions, export, export_folder

    with locked(course):
        upload = export(course, sheet, ExportOptions(to, lms_table, scale, force, assignment, pass_percent))
    show(
        upload,
        export_folder(course, sheet),
        f"Grades for {upload.count} students" if upload.count else "Reports",
    )


def _refuse_foreign_options(to: str) -> None:
    context = click.get_current_context()
    for name, systems in _ONLY_FOR.items():
        if to not in systems and context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} is only for --to {' or '.join(systems)}")


def show(upload: Upload, folder: Path, what: str) -> None:
    for warning in upload.warnings:
        terminal.warn(warning)
    terminal.say(f"{what} are in {Place(folder)}" + (f": {', '.join(upload.files)}" if upload.files else ""))
    for number, step in enumerate(upload.steps, 1):
        # A file's name stays on one line.
        lines = textwrap.wrap(step, 95, break_on_hyphens=False, break_long_words=False)
        terminal.say(f"  {number}. " + "\n     ".join(lines))
