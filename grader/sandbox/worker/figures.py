"""The figures that a step's code has drawn, as PNG."""

import io
from binascii import b2a_base64
from typing import Any

from grader.sandbox.worker.cells.names import Names
from grader.sandbox.worker.running import Runner
from grader.sandbox.worker.wire import MAX_FIGURES

MAX_PIXELS = 1000
"""On the longer side."""


def figures_of(step: str, steps: list[str], runner: Runner) -> list[Any]:
    """If the step's own cell has none, those that are no other step's, so that a tutor gets to see them."""
    taken = [figure for other in steps for figure in _own(other, runner)]
    found = _own(step, runner) or [figure for _, figure in runner.drawn if figure not in taken]
    return [figure for figure in found if figure.axes][-MAX_FIGURES:]


def _own(step: str, runner: Runner) -> list[Any]:
    value: Any = runner.namespace.get(step)
    if type(value).__module__.startswith(("matplotlib", "seaborn")) and hasattr(value, "figure"):
        return [value.figure]
    return [
        figure for statements, figure in runner.drawn if any(step in Names(part).binds for part in statements)
    ]


def as_png(figure: Any) -> str:
    """In base64."""
    figure.savefig(
        file := io.BytesIO(), format="png", dpi=min(100, MAX_PIXELS / max(figure.get_size_inches()))
    )
    return b2a_base64(file.getvalue(), newline=False).decode()
