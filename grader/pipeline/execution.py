"""Running one hand-in's code, and the steps' tests against it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

from grader.core.code_errors import CodeError
from grader.core.results import Group
from grader.course.model import Paper
from grader.sandbox.protocol import Job, Outcome


class Runner(Protocol):
    """A `Sandbox`, here or on a cluster."""

    def run(self, job: Job) -> Outcome: ...

    def open(self, job: Job) -> AbstractContextManager[Any]: ...


@dataclass(frozen=True)
class Machine:
    """Where student code runs."""

    open: Callable[[], AbstractContextManager[Runner]]
    packages: str
    """A digest of what is installed."""
    protections: Mapping[str, bool]
    slots: int
    """How many submissions it can run at a time."""


@dataclass(frozen=True)
class Execution:
    outcome: Outcome
    tested: Mapping[str, Sequence[Group]] = field(default_factory=dict)
    unchecked: Mapping[str, CodeError] = field(default_factory=dict)
    """Steps whose pytest file met a package that this machine lacks."""


def execute(paper: Paper, job: Job, sandbox: Runner) -> Execution:
    files = [(name, variant.prefix, step.tests) for name, variant, step in paper.steps() if step.tests]
    if not files:
        return Execution(sandbox.run(job))
    from grader.steps.tests.running import UncheckedError, run_tests

    tested, unchecked = {}, {}
    with sandbox.open(job) as session:
        for name, prefix, path in files:
            try:
                tested[name] = run_tests(session, path, prefix)
            except UncheckedError as stop:
                unchecked[name] = stop.error
        return Execution(session.outcome, tested, unchecked)
