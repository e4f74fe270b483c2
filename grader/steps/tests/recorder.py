"""Listens to one run of a test file, and tells the student's failures from the file's own."""

import re
import traceback
from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from grader.core.errors import Place, SpecError
from grader.core.results import Group
from grader.sandbox.protocol import SandboxError
from grader.steps.tests.student import Conversation, Student, StudentError, UncheckedError

_DETAILS = 1000
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_PYTEST_ADVICE = re.compile(r" Use -v to get more diff|,? use '?-vv'? to show")
_NEVER_THE_STUDENTS = (NameError, ImportError, OSError, pytest.FixtureLookupError)


class Recorder:
    """A pytest plugin."""

    def __init__(self, conversation: Conversation, path: Path) -> None:
        self._conversation = conversation
        self._path = path
        self._items: list[pytest.Item] = []
        self._ran: set[pytest.Item] = set()
        self._left_out: set[pytest.Item] = set()
        self._failures: dict[pytest.Item, tuple[str, str, str, Place]] = {}
        self.fault: BaseException | None = None

    @pytest.fixture(scope="session")
    def student(self) -> Student:
        return Student(self._conversation)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if not item.get_closest_marker("xfail")]
        self._items = list(items)

    def pytest_runtest_logstart(self) -> None:
        self._conversation.next_test()

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[object]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            error = error.__cause__ or error if isinstance(error, pytest.Collector.CollectError) else error
            self._blame_file(f"the tests cannot be loaded: {_described(error)}", error, None)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self.fault = excinfo.value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if call.when == "teardown":
            self._ran.add(item)
        if fault := self._conversation.fault:
            if isinstance(fault, SandboxError | UncheckedError):
                self.fault = self.fault or fault
            self._blame_file(f"{item.name}: {fault}", fault, item)
        elif report.skipped or hasattr(report, "wasxfail"):
            self._skipped(item, call.when, error)
        elif error is not None:
            self._failed(item, error)
        elif report.failed:
            self._failed(item, AssertionError(str(report.longrepr)))
        if self.fault:
            item.session.shouldfail = "there is no telling"
        return report

    def _skipped(self, item: pytest.Item, when: str, error: BaseException | None) -> None:
        if when == "setup" and (item.get_closest_marker("skip") or item.get_closest_marker("skipif")):
            self._left_out.add(item)
        else:
            cause = f"{item.name} skips itself ({error}), so it can be neither passed nor failed"
            self._blame_file(cause, error, item)

    def _failed(self, item: pytest.Item, error: BaseException) -> None:
        conversation = self._conversation
        # A loop over a student's empty list leaves its variable unbound.
        own = isinstance(error, _NEVER_THE_STUDENTS) and not isinstance(
            error, StudentError | UnboundLocalError
        )
        if own or not conversation.begun or not _asks(item):
            self._blame_file(f"{item.name} fails whatever the student did: {_described(error)}", error, item)
        else:
            details = f"{item.name}: {_described(error)}"[:_DETAILS]
            self._failures.setdefault(
                item, (conversation.asked, conversation.got, details, self._place(error, item))
            )

    def _blame_file(self, cause: str, error: BaseException | None, item: pytest.Item | None) -> None:
        self.fault = self.fault or SpecError(cause[:_DETAILS], self._place(error, item))

    def _place(self, error: BaseException | None, item: pytest.Item | None) -> Place:
        if isinstance(error, SyntaxError) and error.filename == str(self._path):
            return Place(self._path, error.lineno)
        frames = traceback.walk_tb(error.__traceback__ if error else None)
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(self._path)]
        start = item.location[1] if item else None
        return Place(self._path, lines[-1] if lines else None if start is None else start + 1)

    def groups(self) -> list[tuple[Group, Place]]:
        if not self._ran.issuperset(self._items):
            raise SpecError("the run was ended before its last test", Place(self._path))
        counted = [item for item in self._items if _asks(item) and item not in self._left_out]
        if not counted:
            raise SpecError("there is no test here that uses the `student` fixture", Place(self._path))
        groups = []
        for item, name in zip(counted, _public_names(counted), strict=True):
            call, got, expected, place = self._failures.get(item, ("", "", "", Place(self._path)))
            groups.append((Group(name, item not in self._failures, call, got, expected), place))
        return groups


def _asks(item: pytest.Item) -> bool:
    return "student" in getattr(item, "fixturenames", ())


def _public_names(items: list[pytest.Item]) -> Iterator[str]:
    """pytest puts a test's parameters into its name, and one of them is usually the answer."""
    bare = [item.nodeid.partition("::")[2].partition("[")[0] for item in items]
    total, seen = Counter(bare), Counter[str]()
    for name in bare:
        seen[name] += 1
        yield name if total[name] == 1 else f"{name}[{seen[name]}]"


def _described(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture '{error.argname}'"
    text = " ".join(_ADDRESS.sub("", str(error)).partition("\n +  where")[0].split())
    text = _PYTEST_ADVICE.sub("", text)
    plain = isinstance(error, AssertionError | pytest.fail.Exception) and text
    return text if plain else f"{type(error).__name__}: {text}".removesuffix(": ")
