"""One submission, loaded in the sandbox for the `student` fixture."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from grader import storage
from grader.ci.pytest_specs import is_course
from grader.course.loader import load_course
from grader.errors import GraderError
from grader.intake.model import Unreadable
from grader.intake.reading import read_file
from grader.marking.step_tests_student import Conversation, Student
from grader.render.language import language_for
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Job, Limits
from grader.sandbox.session import Session


@contextmanager
def opened(path: Path, here: Path, tests: Collection[Path], unconfined: bool) -> Iterator[Student]:
    """`tests` are the folders of the test files. A course around them gives the limits and data files."""
    with ExitStack() as stack:
        try:
            session = _session(stack, path, [*sorted(tests), here], unconfined)
        except GraderError as error:
            raise pytest.fail.Exception(
                str(error).replace("--unconfined", "--grader-unconfined"), False
            ) from None
        yield Student(Conversation(session))


def _session(stack: ExitStack, path: Path, folders: list[Path], unconfined: bool) -> Session:
    submission = read_file(path)
    if isinstance(submission, Unreadable):
        raise GraderError(language_for("en").note(submission.cause))
    root = next(
        (above for folder in folders for above in (folder, *folder.parents) if is_course(above)), None
    )
    course = load_course(root) if root else None
    data = {name: storage.read_bytes(course.root / name) for name in course.data} if course else {}
    hidden = [*folders, path if path.is_dir() else path.parent, *([root] if root else [])]
    sandbox = stack.enter_context(Sandbox(hidden=hidden, data=data, unconfined=unconfined))
    job = Job(submission.program, (), (), 0, course.limits if course else Limits())
    return stack.enter_context(sandbox.open(job))
