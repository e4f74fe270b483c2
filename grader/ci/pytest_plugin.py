"""The pytest plugin. Every pytest run beside the grader loads it, so it imports the rest only when used."""

from collections.abc import Iterator
from pathlib import Path

import pytest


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


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".yaml", ".yml") or file_path.parent.name != "exercises":
        return None
    from grader.ci.pytest_specs import collector_for

    return collector_for(file_path, parent)


@pytest.fixture(scope="session")
def student(request: pytest.FixtureRequest) -> Iterator[object]:
    """The values and functions of the --grader-submission. Its code runs in the sandbox."""
    named = request.config.getoption("--grader-submission")
    if named is None:
        pytest.skip("the `student` fixture needs --grader-submission=PATH")
    from grader.ci.pytest_submission import opened

    here = request.config.invocation_params.dir
    tests = {item.path.parent for item in request.session.items}
    with opened(here / named, here, tests, request.config.getoption("--grader-unconfined")) as submission:
        yield submission
