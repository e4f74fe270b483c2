"""Where grading differs from the student's computer, the difference must not cost them."""

import pytest

from tests.sandbox.submissions import missing_package, module, notebook, saved, why

both_kinds = pytest.mark.parametrize("kind", [notebook, module])


@pytest.mark.parametrize(
    "scratch", ["x = n = 0\nprint(x", "1 / 0\nx = n = 0", "1 / 0\nspoil()", "1 / 0\nz.append(2)"]
)
def test_what_jupyter_never_ran_changes_nothing(sandbox, scratch):
    start = "x, n, z = 1, 2, [1]\ndef spoil():\n    global x\n    x = 0"
    assert sandbox.run(notebook(start, scratch, "y = n")).values == {"x": 1, "y": 2, "z": [1]}


def test_statements_after_an_error_may_reuse_a_name(sandbox):
    cells = (
        "n = i = 7\nx = {'a': ...}",
        "print(gone)\nn = 0\nfor i in range(3):\n    n += i\nx['a'] = n",
        "y = n",
    )
    assert sandbox.run(notebook(*cells)).values == {"x": {"a": 3}, "y": 7}


def test_an_error_that_the_student_never_saw(sandbox):
    outcome = sandbox.run(saved(notebook("x = 0", "print(deleted)\nx = 1\ny = deleted", counts=[1, 2])))
    assert (outcome.values, why(outcome.failures["y"])) == ({"x": 1}, "worked_at_home")


def test_what_a_library_lacks_may_be_in_another_version(sandbox):
    outcome = sandbox.run(notebook("import math\ndef f(): return math.newer()\nx = [].newer", calls=[()]))
    assert (why(outcome.returns[0]), why(outcome.failures["x"])) == ("other_version", None)


@both_kinds
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('f"{d["a"]:.1f} {{"', "1.0 {"),
        ("f'{'\\n'.join('ä#')}' 'b'", "ä\n#b"),
        ('f"{"\\t".join(d)}!"', "a!"),
        ('f"{\'\\n\'.join(d)}\\""', 'a"'),
    ],
)
def test_the_f_strings_of_python_3_12(sandbox, kind, text, expected):
    source = f"# it's\ndef f(d):\n    '''f\"{{\"a\"}}\"'''\n    return {text}\nx = f.__doc__"
    outcome = sandbox.run(kind(source, calls=[({"a": 1},)]))
    assert (outcome.returns, outcome.values["x"]) == ((expected,), 'f"{"a"}"')


def test_a_text_with_a_bad_escape_does_not_swallow_the_code_below(sandbox):
    outcome = sandbox.run(module('"""Title\n\nSee $\\underline{x}$\n"""\nx = 1\n"""Next\n"""\ny = 2'))
    assert (outcome.values, len(outcome.errors)) == ({"x": 1, "y": 2}, 1)


def test_an_error_under_a_main_guard_costs_one_statement(sandbox):
    outcome = sandbox.run(module("if __name__ == '__main__':\n    y = 1 / 0\n    x = 1\nelse:\n    x = 2"))
    assert (outcome.values, list(outcome.failures)) == ({"x": 1}, ["y"])


@both_kinds
def test_a_skeleton_below_the_answer_does_not_erase_it(sandbox, kind):
    source = "x = [[1]]\ny = 'Because.'\nx = {'a': {'b': ...}, 'c': [..., ...]}\ny = r'''\n\n'''"
    assert sandbox.run(kind(source)).values == {"x": [[1]], "y": "Because."}


@both_kinds
@pytest.mark.parametrize("handler", ["print('install it')", "p = None", "raise RuntimeError('install it')"])
def test_a_missing_package_that_was_caught(sandbox, kind, handler):
    source = (
        f"try:\n    import absent_one as p\n    x = p.n\nexcept ImportError:\n    {handler}\ny = p.n\nz = 1"
    )
    outcome = sandbox.run(kind(source))
    assert {name: missing_package(error) for name, error in outcome.failures.items()} == dict.fromkeys(
        "xy", "absent_one"
    )


def test_a_package_with_a_fallback_is_not_missed(sandbox):
    outcome = sandbox.run(
        notebook("try:\n    from absent_one import g\nexcept ImportError:\n    g = abs\nx = g(-1)")
    )
    assert (outcome.values, outcome.failures, outcome.errors) == ({"x": 1}, {}, ())


def test_pausing_and_clearing_the_screen(sandbox, confined):
    source = "import os\ndef f():\n    os.system('cls')\n    input('Press Enter')\n    return 1\nx = input()"
    outcome = sandbox.run(module(source, calls=[()] * 30))
    assert (set(outcome.returns), why(outcome.failures["x"])) == ({1}, "input")


def test_data_files_as_windows_opens_them(sandbox):
    files = {"old.txt": "größe".encode("cp1252"), "new.txt": "größe".encode()}
    source = (
        "x = open('OLD.txt').read()\ny = open('new.txt').read()\nz = open('old.txt', encoding='utf-8').read()"
    )
    assert sandbox.run(notebook(source, files=files)).values == {"x": "größe", "y": "größe"}


@pytest.mark.parametrize("change", ["fill(d)", "d.__setitem__(0, 2)"])
def test_a_call_that_was_run_earlier_than_it_stands(sandbox, change):
    cells = "d = [1]\ndef fill(a): a[0] = 2", "x = d[0]", change
    assert sandbox.run(notebook(*cells, counts=[1, 3, 2])).values == {"x": 2}


def test_a_semicolon_hides_a_result(sandbox):
    assert sandbox.run(notebook("1", "2;", "x = _")).values == {"x": 1}


def test_a_pasted_space_is_the_cause_of_a_missing_answer(sandbox):
    assert "U+00A0" in sandbox.run(notebook("x\xa0= 1")).failures["x"].message


def test_values_of_the_students_own_classes(sandbox):
    source = (
        "import enum\nclass Card:\n    def __repr__(self): return '8♥'\n"
        "x, y, z = {Card()}, enum.Enum('Label', 'spam ham').ham, complex(0.5)"
    )
    assert sandbox.run(notebook(source)).values == {"x": frozenset({"8♥"}), "y": "ham", "z": 0.5}


def test_a_star_import_below_its_use(sandbox):
    assert sandbox.run(notebook("x = sqrt(4)", "from math import *")).values == {"x": 2}


@pytest.mark.parametrize(
    ("source", "reason"),
    [("x = 25 %", "percent_sign"), ("x = {'a': 0,5, 'b': 1}", "decimal_comma"), ("x = 2.5 * 10^-3", "caret")],
)
def test_notation_from_paper_is_explained(sandbox, source, reason):
    assert why(sandbox.run(notebook(source)).failures["x"]) == reason
