"""The pytest plugin. Every pytest run beside the grader loads it, so it imports the rest only when used."""

from collections.abc import Iterator
from pathlib import Path

import pytest

_SUBMISSION = "grader-submission"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grader")
    group.addoption(
        "--grader-submission",
        metavar="PATH",
        help="the notebook, module, folder or zip that the `student` fixture stands for",
    )
    group.addoption(
        "--grader-unconfined",
        action="store_true",
        help="run that submission even where this system cannot confine it",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--grader-submission") is not None:
        from grader.ci.pytest_submission import SubmissionPlugin

        config.pluginmanager.register(SubmissionPlugin(config), _SUBMISSION)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".yaml", ".yml") or file_path.parent.name != "exercises":
        return None
    from grader.ci.pytest_specs import collector_for

    return collector_for(file_path, parent)


@pytest.fixture(scope="session")
def student(request: pytest.FixtureRequest) -> Iterator[object]:
    """The values and functions of the --grader-submission. Its code runs in the sandbox."""
    tests = {item.path.parent for item in request.session.items}
    submission = request.config.pluginmanager.get_plugin(_SUBMISSION)
    if submission is None:
        from grader.ci.pytest_specs import course_around

        cause = "the `student` fixture needs --grader-submission=PATH"
        if course_around(tests):
            pytest.skip(cause)
        # Another project's test that has lost its own `student` must not turn into a skip.
        pytest.fail(f"fixture 'student' not found (if exercise-grader's is meant: {cause})", pytrace=False)
    with submission.opened(tests) as loaded:
        yield loaded
