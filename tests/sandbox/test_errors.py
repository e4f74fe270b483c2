"""An error costs only what depends on it, and is traced to its root."""

import sys

import pytest

from grader.core.code_errors import CodeError
from grader.sandbox.protocol import Call
from tests.sandbox.submissions import missing_package, module, notebook, obstacles, why

both_kinds = pytest.mark.parametrize("kind", [notebook, module])


def test_an_error_names_its_cell_and_line(sandbox):
    outcome = sandbox.run(
        notebook("x = ...", "def g(n):\n    return 30 / n", "x = g(0)", "y = x + 1", "z = 2")
    )
    error = outcome.failures["x"]
    assert (error.type, error.cell, error.line, error.source) == ("ZeroDivisionError", 2, 2, "return 30 / n")
    assert "Cell 3, line 1\n    x = g(0)\n  Cell 2, line 2, in g" in error.traceback
    assert outcome.failures["y"] == error
    assert outcome.values == {"x": ..., "z": 2}


@both_kinds
def test_statements_after_an_error_still_count(sandbox, kind):
    outcome = sandbox.run(kind("x = 30/0\ny = x * 2\nz = 3"))
    assert outcome.values == {"z": 3}
    assert {error.type for error in outcome.failures.values()} == {"ZeroDivisionError"}


def test_raise_ends_its_cell(sandbox):
    outcome = sandbox.run(notebook("raise NotImplementedError\nx = 1", "y = 2"))
    assert outcome.values == {"y": 2}
    assert outcome.failures["x"].type == "NotImplementedError"


@both_kinds
@pytest.mark.parametrize(
    "broken",
    [
        "y = (1 +",
        "y = 1 +* 2",
        "y = 'open",
        "y = '''open",
        "y = 0,05",
        "  y = 2",
        "def y(a)\n    return a",
        "def y(a):\n    b = 1\n      return b",
        "y = 1 \0",
        "y = " + "(" * 300 + ")" * 300,
        "y = " + "-" * 20_000 + "1",
    ],
    ids=lambda source: ascii(source[:20]),
)
def test_a_syntax_error_costs_one_statement(sandbox, kind, broken):
    after = 'z = [\n1,\n]\ntext = """\nx = 0\ndef f(): pass\n"""\nif x:\n    pass\nelse:\n    z = 0\n'
    outcome = sandbox.run(kind(f"x = 1\n# next\n{broken}\n{after}"))
    assert outcome.values == {"x": 1, "z": [1]}
    assert list(outcome.failures) == ["y"]


@both_kinds
@pytest.mark.parametrize(
    "source",
    ["x = 1; print x", "x = range(3) <> 2", "x = xrange(3)", "x = {}.has_key(1)", "import urllib2 as x"],
)
def test_python_2_is_named(sandbox, kind, source):
    outcome = sandbox.run(kind(source))
    assert why(outcome.failures["x"]) == "python2"
    assert obstacles(outcome) == []


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="valid here")
def test_an_f_string_of_a_newer_python(sandbox):
    outcome = sandbox.run(notebook('x = {"a": 1}\nprint(f"{f"{x["a"]}"}")\ny = 2'))
    assert (outcome.values["y"], why(outcome.errors[0])) == (2, "newer_python")


def test_a_half_built_value_and_what_is_made_from_it(sandbox):
    cells = "x = {}\nfor n in (2, 0):\n    x[n] = 1 / n", "y = sum(x.values())", "z = [n for n in (1,)]"
    outcome = sandbox.run(notebook(*cells))
    assert outcome.values == {"x": {2: 0.5}, "y": 0.5, "z": [1]}
    assert outcome.failures.keys() == {"x", "y"}


def test_a_function_that_fails_while_filling_a_table(sandbox):
    outcome = sandbox.run(notebook("x = []\ndef fill():\n    x.append(1)\n    x.append(1 / 0)", "fill()"))
    assert outcome.failures["x"].type == "ZeroDivisionError"


def test_a_function_that_reads_a_half_built_table(sandbox):
    cells = (
        "import absent_one\nwords = set()",
        "words.update(absent_one.WORDS)",
        "def f(w): return w in words",
    )
    assert missing_package(sandbox.run(notebook(*cells)).failures["f"]) == "absent_one"


def test_a_later_success_clears_the_failure(sandbox):
    assert sandbox.run(notebook("x = 1/0", "x = 2", "y = x")).failures == {}


def test_a_placeholder_below_the_answer_does_not_erase_it(sandbox):
    cells = "x = 1\ndef f(a): return a", "x = ...", "def f(a):\n    '''Text.'''\n    ..."
    outcome = sandbox.run(notebook(*cells, calls=[(5,)]))
    assert (outcome.values["x"], outcome.returns) == (1, (5,))


@both_kinds
def test_a_missing_package_is_followed_to_what_it_costs(sandbox, kind):
    source = (
        "import not_installed_here as p, math\ndef g(): return p.pi\nx = g()\ny = x / 2\n"
        "z = math.floor(1.5)\ndef f(a): return p.sqrt(a) if a else 1 / a"
    )
    outcome = sandbox.run(kind(source, calls=[(4,), (0,)]))
    assert obstacles(outcome) == [("package", "not_installed_here")]
    assert [missing_package(outcome.failures[name]) for name in "xy"] == ["not_installed_here"] * 2
    assert missing_package(outcome.returns[0]) == "not_installed_here"
    assert (outcome.returns[1].type, missing_package(outcome.returns[1])) == ("ZeroDivisionError", None)
    assert outcome.values["z"] == 1


def test_a_missing_package_behind_a_star_a_helper_or_a_function(sandbox):
    cells = (
        "import helper\ny = helper.n",
        "from absent_one import *",
        "x = sqrt(2)",
        "def f(): import absent_three",
    )
    outcome = sandbox.run(notebook(*cells, files={"helper.py": b"import absent_two.part"}, calls=[()]))
    assert [missing_package(outcome.failures[name]) for name in "xy"] == ["absent_one", "absent_two"]
    assert [name for _, name in obstacles(outcome)] == ["absent_one", "absent_three", "absent_two"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import grader.exercise.topics as x", "grader"),
        ("import my_helpers as x", "missing_helper"),
        ("from utils import x", "missing_helper"),
        ("import json.nothing as x", None),
        ("from json import x", None),
        ("x = open('absent.csv')", "missing_file"),
        ("def g(): raise ModuleNotFoundError(name='pytest')\nx = g()", None),
    ],
)
def test_what_is_no_missing_package(sandbox, source, reason):
    outcome = sandbox.run(notebook(source))
    assert (why(outcome.failures["x"]), missing_package(outcome.failures["x"])) == (reason, None)


def test_calls(sandbox):
    items = [1]
    calls = [(items,), (items,), (None,), Call("g", ()), Call("x", ()), Call("h", ())]
    outcome = sandbox.run(
        notebook("def f(a):\n    a.append(2)\n    return a", "x = ...", "def h(:", calls=calls)
    )
    assert outcome.returns[:2] == ([1, 2], [1, 2])
    kinds = [error.type for error in outcome.returns[2:] if isinstance(error, CodeError)]
    assert kinds == ["AttributeError", "NameError", "TypeError", "SyntaxError"]


def test_values_are_read_before_calls_change_them(sandbox):
    assert sandbox.run(notebook("x = []\ndef f(): x.append(1)", calls=[()])).values["x"] == []


def test_errors_are_short_and_the_same_every_time(sandbox):
    cells = (
        "import os\nx = {}[object(), os.getcwd()]",
        "def g(): return g()\ny = g()",
        "class E(Exception):\n    def __str__(self): raise self\nraise E",
        "raise ValueError('\\ud800' + 'a' * 10**6)",
    )
    errors = sandbox.run(notebook(*cells)).errors
    assert errors[0].message == "(<object object>, '~/work')"
    assert [error.type for error in errors] == ["KeyError", "RecursionError", "E", "ValueError"]
    assert all(len(error.traceback.encode()) < 3000 for error in errors)


def test_an_error_names_its_built_in_class(sandbox):
    error = sandbox.run(notebook("import statistics\nx = statistics.mean([])")).failures["x"]
    assert (error.type, error.base) == ("StatisticsError", "ValueError")
