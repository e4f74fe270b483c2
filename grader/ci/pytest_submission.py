"""One submission, loaded in the sandbox for the `student` fixture."""

from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from grader.ci.log import harmless
from grader.ci.pytest_specs import course_around
from grader.core import storage
from grader.core.errors import GraderError
from grader.course.loader import load_course
from grader.intake.model import Unreadable
from grader.intake.reading import read_file
from grader.render.language import language_for
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Job, Limits
from grader.sandbox.session import Session
from grader.steps.tests.student import Conversation, Student


class SubmissionPlugin:
    """Registered only with --grader-submission."""

    def __init__(self, config: pytest.Config) -> None:
        self._here = config.invocation_params.dir
        self._path: Path = self._here / config.getoption("--grader-submission")
        self._unconfined: bool = config.getoption("--grader-unconfined")
        self._file = ""

    @contextmanager
    def opened(self, tests: Collection[Path]) -> Iterator[Student]:
        """`tests` are the test files' folders. A course around them gives the limits and data files."""
        with ExitStack() as stack:
            try:
                session = self._session(stack, [*sorted(tests), self._here])
            except GraderError as error:
                raise pytest.fail.Exception(
                    str(error).replace("--unconfined", "--grader-unconfined"), False
                ) from None
            yield Student(Conversation(session))

    def _session(self, stack: ExitStack, folders: list[Path]) -> Session:
        path, submission = self._path, read_file(self._path)
        if isinstance(submission, Unreadable):
            raise GraderError(language_for("en").note(submission.cause))
        root = course_around(folders)
        course = load_course(root) if root else None
        data = {name: storage.read_bytes(course.root / name) for name in course.data} if course else {}
        hidden = [*folders, path if path.is_dir() else path.parent, *([root] if root else [])]
        sandbox = stack.enter_context(Sandbox(hidden=hidden, data=data, unconfined=self._unconfined))
        job = Job(submission.program, (), (), 0, course.limits if course else Limits())
        self._file = submission.program.file
        return stack.enter_context(sandbox.open(job))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """A failure quotes the student's values and exceptions. pytest would print them as they are."""
        report = yield
        # pytest indents most lines of a message, but its summary in CI does not.
        if report.failed and ("::" in (text := str(report.longrepr)) or harmless(text) != text):
            report.longrepr = harmless(text)
        report.sections = [(title, harmless(text)) for title, text in report.sections]
        return report

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        """Of a folder or zip with several notebooks, only one is run."""
        if self._file:
            terminalreporter.write_line(harmless(f"The `student` fixture ran {self._file}"))
