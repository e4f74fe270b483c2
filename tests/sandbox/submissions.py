"""Small submissions for the sandbox's tests."""

from dataclasses import replace

from grader.sandbox.protocol import Call, Cell, Job, Limits, Program

NAMES = ("x", "y", "z", "f")


def notebook(*sources, counts=None, files=None, calls=(), names=NAMES, seed=1, file="sheet.ipynb", **limits):
    counts = counts or [None] * len(sources)
    cells = tuple(
        Cell(source, i + 1, count) for i, (source, count) in enumerate(zip(sources, counts, strict=True))
    )
    return _job(Program("notebook", file, cells, files or {}), names, calls, seed, limits)


def module(source, files=None, calls=(), names=NAMES, **limits):
    return _job(Program("module", "sheet.py", (Cell(source, 1),), files or {}), names, calls, 1, limits)


def _job(program, names, calls, seed, limits):
    calls = tuple(call if isinstance(call, Call) else Call("f", call) for call in calls)
    return Job(program, names, calls, seed, Limits(**{"memory_mb": 200, **limits}))


def why(error):
    return error.explanation and error.explanation.key.removeprefix("sandbox.")


def obstacles(outcome):
    return sorted({(met.obstacle.kind, met.obstacle.subject) for met in outcome.encounters})


def saved(job, **fields):
    """As a notebook whose saved cells all ran without an error."""
    cells = tuple(replace(cell, ran_through=True) for cell in job.program.cells)
    return replace(job, program=replace(job.program, cells=cells, **fields))


def missing_package(error):
    return error.obstacle.subject if error.obstacle and error.obstacle.kind == "package" else None
