"""Tests that compare with an output, as assertions."""

import ast
import re
from collections.abc import Iterator

from grader.authoring.importing.model import Assignment
from grader.authoring.importing.python_text import operand, replaced, statements
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Cell, Job, Limits, Program

AS_THE_SOLUTION = "as_the_solution"
"""A reader wraps an expression in a call of this name, if only running the solution can tell its value."""

_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")


def assertion(source: str, expression: ast.expr, shown: str) -> str:
    """That `expression` has the value whose `repr` is `shown`."""
    text = operand(source, expression)
    shown = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], shown.strip())
    try:
        value = ast.literal_eval(shown)
    except (ValueError, SyntaxError, TypeError):
        return f'assert " ".join(repr({text}).split()) == {" ".join(shown.split())!r}'
    if value is True and isinstance(expression, ast.Compare | ast.BoolOp | ast.UnaryOp):
        return "assert " + (text if "\n" in text else text[1:-1])
    items = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
    )
    if float in map(type, items) and all(type(item) in (int, float) for item in items):
        return f"assert {text} == pytest.approx({value!r}, rel=1e-9)"
    return text if value is None else f"assert {text} == {shown if isinstance(value, set) else repr(value)}"


def ask_the_solution(assignment: Assignment, files: dict[str, bytes], limits: Limits) -> None:
    """Runs the solved notebook in the sandbox, and puts its values into the tests that wait for them."""
    sources, names = [], dict[tuple[int, int], str]()
    for owner, source in assignment.code():
        noted = []
        for node, expression in _waiting(source):
            name = names[id(owner), node.lineno] = f"expected_{len(names)}"
            noted.append((node, f"{name} = repr({operand(source, expression)})"))
        sources.append(replaced(source, noted))
    if not names:
        return
    cells = tuple(Cell(source, number) for number, source in enumerate(sources, 1))
    job = Job(Program("notebook", "solved.ipynb", cells, files), tuple(names.values()), (), 0, limits)
    with Sandbox(unconfined=True) as sandbox:
        values = sandbox.run(job).values
    for check in assignment.checks():
        changes = []
        for node, expression in _waiting(check.source):
            if isinstance(shown := values.get(names[id(check), node.lineno]), str):
                changes.append((node, assertion(check.source, expression, shown)))
            else:
                check.failure = f"the solution gives no value for `{ast.unparse(expression)}`"
        check.source = replaced(check.source, changes)
        if AS_THE_SOLUTION in check.source and not check.failure:
            check.failure = "an AUTOTEST inside a block has no single value"


def _waiting(source: str) -> Iterator[tuple[ast.stmt, ast.expr]]:
    for node in statements(source):
        match node:
            case ast.Expr(ast.Call(ast.Name(name), [expression])) if name == AS_THE_SOLUTION:
                yield node, expression
