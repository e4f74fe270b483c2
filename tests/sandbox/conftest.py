import pytest

from grader.sandbox import protections
from grader.sandbox.host import Sandbox


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox(unconfined=True) as sandbox:
        yield sandbox


@pytest.fixture
def confined():
    if not all(protections.available().values()):
        pytest.skip("this system cannot confine student code")
