import pytest

from grader.intake.reading import read_file
from grader.intake.self_check import without_self_check
from tests.courses import edit, issue


@pytest.mark.parametrize("suffix", ["py", "ipynb"])
def test_only_the_self_check_goes(course_dir, suffix):
    program = read_file(issue(course_dir) / f"12345/sheet1.{suffix}").program
    cells = without_self_check(program).cells
    assert cells[:-1] == program.cells[:-1]
    assert cells[-1].source == program.cells[-1].source.partition("_SELF_CHECK_QUESTIONS = ")[0]


@pytest.mark.parametrize("before", ["_SELF_CHECK_CODE = ", "if __name__ ==", "    exec(_SELF"])
def test_an_answer_inside_it_stays(course_dir, before):
    path = issue(course_dir) / "12345/sheet1.py"
    edit(path, before, f"recall = 0.5\n{before}")
    program = read_file(path).program
    assert without_self_check(program) == program
