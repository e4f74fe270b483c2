"""A coding step's pytest file. The tests run here, on the trusted side; only calls enter the sandbox."""

import contextlib
import inspect
import io
import os
import random
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import pytest

from grader.core.errors import Place, SpecError
from grader.core.results import Group
from grader.exercise.spec.model import CodeStep
from grader.steps.tests.recorder import Recorder
from grader.steps.tests.student import Conversation, Loaded, ReferenceModule, UncheckedError

__all__ = ["UncheckedError", "check_tests", "run_tests", "test_sources"]

# They only report, and would cost time for every student.
_UNUSED_PLUGINS = (
    "cacheprovider", "stepwise", "doctest", "junitxml", "pastebin", "faulthandler", "unraisableexception",
    "threadexception", "setuponly", "setupplan", "legacypath",
)  # fmt: skip
# No settings file: one that deselects tests would change everybody's shares.
_ARGUMENTS = (
    "-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--import-mode=importlib", "--capture=sys", "--tb=no",
    "--color=no", "-qq", "--no-summary", *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
)  # fmt: skip
_UNSET = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_CURRENT_TEST", "CI", "BUILD_NUMBER")


def run_tests(session: Loaded, path: Path, prefix: str) -> tuple[Group, ...]:
    """One group for each test. Raises SpecError, SandboxError or UncheckedError where there is no telling."""
    return tuple(group for group, _ in _run(session, path, prefix))


def check_tests(step: CodeStep, files: Mapping[str, Path] | None = None) -> None:
    """Raises SpecError unless the reference passes every test."""
    if step.tests is None:
        return
    reference = ReferenceModule(vars(sys.modules[inspect.unwrap(step.reference.call).__module__]))
    for group, place in _run(reference, step.tests, ""):
        if not group.passed:
            detail = f" ({group.call} gave {group.got})" if group.call else ""
            raise SpecError(f"the reference '{step.name}' fails {group.expected}{detail}", place)


def test_sources(path: Path) -> list[Path]:
    """The test file and all that it may import from beside it."""
    return sorted({path, *path.parent.glob("*.py")})


def _run(loaded: Loaded, path: Path, prefix: str) -> list[tuple[Group, Place]]:
    path = path.resolve()
    if not path.is_file():
        raise SpecError("there is no such test file", Place(path))
    recorder = Recorder(Conversation(loaded, prefix), path)
    with _fresh_modules(path), _same_surroundings(path.parent) as output:
        code = pytest.main([*_ARGUMENTS, f"./{path.name}"], plugins=[recorder])
    if recorder.fault:
        raise recorder.fault
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
        said = " ".join(output.getvalue().split())[-300:]
        raise SpecError(f"pytest could not run these tests: {said}", Place(path))
    return recorder.groups()


@contextlib.contextmanager
def _fresh_modules(path: Path) -> Iterator[None]:
    """Each run imports the tests anew, so that nothing carries over from one student to the next."""
    aside = {name: sys.modules.pop(name) for name in (path.stem, "conftest") if name in sys.modules}
    before, search = set(sys.modules), list(sys.path)
    sys.path.append(str(path.parent))
    try:
        yield
    finally:
        sys.path[:] = search
        for name in sys.modules.keys() - before:
            file = vars(sys.modules[name]).get("__file__") if inspect.ismodule(sys.modules[name]) else None
            if file and _is_beside(Path(file), name, path.parent):
                del sys.modules[name]
        sys.modules.update(aside)


def _is_beside(file: Path, module: str, folder: Path) -> bool:
    """A module or package of the tests' own, and not one of a virtual environment in that folder."""
    return file.parent == folder or file.is_relative_to(folder / module.partition(".")[0])


@contextlib.contextmanager
def _same_surroundings(folder: Path) -> Iterator[io.StringIO]:
    """The same folder, random numbers and settings on every machine. Nothing is printed or written."""
    state, output = random.getstate(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for name in _UNSET:
            patch.setenv(name, "")  # So that it is restored even if pytest sets it.
            patch.delenv(name)
        patch.setattr(sys, "dont_write_bytecode", True)
        random.seed(0)
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                yield output
        finally:
            random.setstate(state)
