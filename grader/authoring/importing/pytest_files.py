"""Writes a step's pytest file."""

import ast
import json
import re
from collections.abc import Iterator
from unittest import TestCase

from grader.authoring.importing.bindings import Bound
from grader.authoring.importing.model import Answer
from grader.authoring.importing.python_text import reindented, replaced, statements
from grader.authoring.importing.questions import Question
from grader.steps.sheet_code import without_magics

_NOSE_NAMES = {"eq_": "assert_equal", "ok_": "assert_true"}


def function_name(question: Question, test: Bound) -> str:
    return f"test_{[id(one) for one in question.tests].index(id(test)) + 1}"


def pytest_file(question: Question) -> str:
    functions = [_function(question, test) for test in question.tests]
    if _is_all_or_nothing(question):
        calls = [f"    {function_name(question, test)}({_fixtures(test)})" for test in question.working]
        functions.append(
            "\n".join(["def test_all(submission, capsys):", '    """All or nothing."""', *calls])
        )
    if not question.working:
        look = f"assert submission.{question.subject} is not ..." if question.subject else "pass"
        functions.append(f"def test_answered(submission):\n    {look}")
    text = "\n\n\n".join(functions)
    imports = [line for test in question.working for line in test.imports]
    head = "\n".join(dict.fromkeys([*imports, *["import pytest"] * ("pytest." in text)]))
    return _without_nose(f"{head}\n\n\n{text}\n".lstrip())


def bound_at(question: Question, text: str, line: int) -> Bound | None:
    """The test of that file in which this line stands."""
    functions = [node for node in statements(text) if isinstance(node, ast.FunctionDef)]
    for node, test in zip(functions, question.tests, strict=False):
        if node.lineno - len(node.decorator_list) <= line <= (node.end_lineno or 0):
            return test
    return None


def _is_all_or_nothing(question: Question) -> bool:
    return isinstance(question.item, Answer) and question.item.all_or_nothing and len(question.working) > 1


def _function(question: Question, test: Bound) -> str:
    fetches = [f"{name} = submission.{kept}" for name, kept in test.fetched.items() if name.isidentifier()]
    asked_by_others = any(question.subject in other.fetched.values() for other in question.tests)
    if not test.fetched and asked_by_others:  # It would give its points for a blank answer.
        fetches = [f"assert submission.{question.subject} is not ..."]
    body = "\n\n".join(filter(None, ["\n".join(fetches), without_magics(test.body)])) or "pass"
    head = f"def {function_name(question, test)}({_fixtures(test)}):"
    return "\n".join(
        [f"# From cell {test.check.cell}", *_marks(question, test), head, reindented(body, 0, 4)]
    )


def _fixtures(test: Bound) -> str:
    return "submission, capsys" if "capsys" in test.body else "submission"


def _marks(question: Question, test: Bound) -> Iterator[str]:
    check = test.check
    if check.failure:
        yield f"@pytest.mark.skip(reason={json.dumps(check.failure, ensure_ascii=False)})"
    elif test.is_public:
        yield "@pytest.mark.public"
    if _is_all_or_nothing(question):
        yield "@pytest.mark.weight(0)"
    elif question.points and len({other.check.points for other in question.tests}) > 1:
        yield f"@pytest.mark.weight({float(check.points):.12g})"
    if check.message:
        yield f"@pytest.mark.message({json.dumps(check.message, ensure_ascii=False)})"


def _without_nose(text: str) -> str:
    """nose no longer runs. Its assertions were those of unittest."""
    nodes = [node for statement in statements(text) for node in ast.walk(statement)]
    asserting = set(re.findall(r"(?<![\w.])(assert_\w+|eq_|ok_)\(", text))
    used = [ast.alias(name) for name in sorted(asserting) if hasattr(TestCase, _in_unittest(name))]
    changes: list[tuple[ast.stmt, str]] = []
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "nose.tools":
            names = used if node.names[0].name == "*" else node.names
            lines = [f"{one.asname or one.name} = TestCase().{_in_unittest(one.name)}" for one in names]
            lines.insert(0, "from unittest import TestCase")
            changes.append((node, ("\n" + " " * node.col_offset).join(lines)))
    return replaced(text, changes)


def _in_unittest(name: str) -> str:
    method = re.sub(r"_(\w)", lambda letter: letter[1].upper(), _NOSE_NAMES.get(name, name))
    return method.replace("Equals", "Equal")
