import sys

import click

from grader.cli import terminal
from grader.core.listing import counted
from grader.course.loader import load_course
from grader.pipeline.checking import DRAWS, Checked, check_course


@click.command("check")
@click.argument("names", nargs=-1, metavar="[EXERCISE|SHEET]...")
@click.option(
    "--draws", type=click.IntRange(1, 100_000), default=DRAWS, show_default=True, help="Variants to try."
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
def command(names: tuple[str, ...], draws: int, strict: bool) -> None:
    """Validate and self-test the exercises and sheets.

    Draws many variants of each exercise, solves and marks them, and reports how many draws are
    rejected, how many variants there are, and any answer that would suit most students.
    """
    outcome = check_course(load_course(), names, draws, terminal.progress)
    terminal.table(("Exercise", "Result", "Rejected", "Distinct", "Variants"), map(_row, outcome.exercises))
    for skipped in outcome.skipped:
        terminal.say(f"Skipped {skipped}")
    for flaw in outcome.warnings:
        terminal.warn(f"{flaw.place}: {flaw.cause}" if flaw.place else flaw.cause)
    for error in outcome.errors:
        terminal.error(error)
    counts = (("exercise", outcome.exercises), ("error", outcome.errors), ("warning", outcome.warnings))
    failed = bool(outcome.errors or (strict and outcome.warnings))
    terminal.say(
        ", ".join(counted(len(items), noun) for noun, items in counts),
        colour="red" if failed else "green",
    )
    sys.exit(int(failed))


def _row(item: Checked) -> tuple[str, ...]:
    if item.error:
        return (item.id, "broken", "", "", "")
    estimate = item.estimated_variants
    variants = (
        "too many to tell"
        if estimate is None
        else "1"
        if item.draws == 1
        else f"about {float(f'{estimate:.2g}'):,.0f}"
    )
    result = "warning" if item.warnings else "ok"
    return (item.id, result, f"{item.rejection_rate:.0%}", f"{item.distinct} of {item.draws}", variants)
