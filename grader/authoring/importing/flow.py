"""Where each name of a source notebook gets its value.

There, a test runs in the middle of the notebook and shares its names. Here it runs afterwards and apart.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.authoring.importing.model import Assignment, Check, Owner
from grader.authoring.importing.python_text import statements
from grader.sandbox.worker.cells.names import Names
from grader.steps.sheet_code import without_magics
from grader.steps.tests import slicing

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_BIND_ANEW = (ast.Assign, *_DEFINITIONS, *_IMPORTS)


@dataclass(frozen=True, eq=False)
class Statement:
    at: int
    owner: Owner
    node: ast.stmt
    text: str
    reads: set[str]
    binds: set[str]
    changes: set[str]

    @property
    def uses(self) -> set[str]:
        """What it reads, without a block's own variables."""
        return self.reads - self.binds if hasattr(self.node, "body") else self.reads

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORTS)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)

    @property
    def is_test(self) -> bool:
        return isinstance(self.owner, Check)


class Flow:
    def __init__(self, assignment: Assignment, *, tests: bool = True) -> None:
        self.statements: list[Statement] = []
        for owner, written in assignment.code():
            source = without_magics(written) if tests or not isinstance(owner, Check) else ""
            for node in statements(source):
                text = slicing.source_of([node], source).rstrip("\n")
                names = slicing.reads(node), slicing.binds(node), slicing.changes(node)
                self.statements.append(Statement(len(self.statements), owner, node, text, *names))

    def of(self, owner: Owner) -> list[Statement]:
        return [statement for statement in self.statements if statement.owner is owner]

    def behind(self, name: str, at: int) -> Iterator[Statement]:
        """The statements that give `name` the value that it has before position `at`, the last one first."""
        for statement in reversed(self.statements[:at]):
            # A test that looks at something is no part of making it.
            if name in (statement.binds if statement.is_test else statement.changes):
                yield statement
                if name in statement.binds and isinstance(statement.node, _BIND_ANEW):
                    return
        yield from (statement for statement in self.statements[:at] if "*" in statement.binds)

    def needed(self, uses: Iterable[tuple[str, int]]) -> set[Statement]:
        """All that is behind these names at these positions, directly or not."""
        found, waiting = set[Statement](), list(uses)
        seen = set(waiting)
        while waiting:
            name, at = waiting.pop()
            for statement in self.behind(name, at):
                found.add(statement)
                # A function reads its globals when it is called.
                more = {(read, at if statement.is_definition else statement.at) for read in statement.uses}
                waiting += more - seen
                seen |= more
        return found

    def later_changes(self, name: str, at: int) -> list[Names]:
        later = (Names(statement.node) for statement in self.statements[at:] if not statement.is_test)
        return [names for names in later if name in names.changes]
