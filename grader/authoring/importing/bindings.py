"""Gives each test the names that it found in the notebook: an import, a helper, or the student's object."""

import ast
import builtins
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from grader.authoring.importing.flow import Flow, Statement
from grader.authoring.importing.model import Assignment, Check, Code
from grader.authoring.importing.python_text import replaced, statements

_LOOKED_UP = re.compile(r"""["'](\w+)["']\s+(?:not\s+)?in\s+(?:dir|vars|locals|globals)\(\)""")
_BUILT_IN = {*dir(builtins), "capsys", "pytest"}
_SEED = re.compile(r"(?m)^((\w+)(?:\.random)?\.(?:manual_)?seed\(\d+\)).*$")


@dataclass
class Bound:
    """A test that stands on its own."""

    check: Check
    body: str = ""
    imports: list[str] = field(default_factory=list)
    fetched: dict[str, str] = field(default_factory=dict)
    """For each name that the body uses, the student's name that holds its value when the notebook has run."""
    is_public: bool = False


def keep_what_tests_define(assignment: Assignment) -> None:
    """A visible test may define something that later cells use. That stays on the sheet."""
    flow = Flow(assignment)
    visible = {s.text for s in flow.statements if isinstance(s.owner, Check) and s.owner.public}
    shared = _shared(flow)
    for statement in flow.statements:
        if statement.is_test and statement.binds & shared:
            statement.binds.clear()  # It only lends a name another value for a while.
    used = flow.needed((name, s.at) for s in flow.statements if not s.is_test for name in s.uses)
    kept = [s for s in flow.statements if s in used and s.is_test]
    for cell in sorted({statement.owner.cell for statement in kept}):
        texts = [statement.text for statement in kept if statement.owner.cell == cell]
        if set(texts) <= visible:
            assignment.insert(Code(cell, "\n".join(texts)))
        else:
            assignment.omit(cell, "later cells use a name that its hidden part defines")


def _shared(flow: Flow) -> set[str]:
    """The globals of the student's functions that a test sets or deletes, to see what they do then."""
    own = [statement for statement in flow.statements if not statement.is_test and not statement.is_import]
    called = {name for statement in own if statement.is_definition for name in statement.reads}
    tests = (s for s in flow.statements if s.is_test and not s.is_definition and not s.is_import)
    return called & {name for s in own for name in s.binds} & {name for s in tests for name in s.binds}


class Binder:
    def __init__(self, assignment: Assignment, helpers: Collection[str], remark: str) -> None:
        """`helpers` are the modules handed out. `remark` tells students what a copy of an answer is for."""
        self._assignment, self._helpers, self._remark = assignment, helpers, remark
        self._flow = Flow(assignment)
        self._shared = _shared(self._flow)
        self._taken = {name for statement in self._flow.statements for name in statement.binds}
        self._copies: dict[tuple[str, Statement], str] = {}

    def bind(self, check: Check) -> Bound:
        bound, own = Bound(check, is_public=check.public), self._flow.of(check)
        if not own:
            check.failure = check.failure or "it holds no Python"
            return bound
        borrowed, defined = dict[Statement, None](), set[str]()
        for statement in own:
            # `"x" in dir()` asks about the student's names, also about one that they were to import.
            bound.fetched |= {
                name: name for name in _LOOKED_UP.findall(statement.text) if name not in bound.fetched
            }
            for name in sorted(statement.uses - defined):
                self._resolve(name, own[0].at, bound, borrowed)
            defined |= statement.binds
        body = "\n".join([*(s.text for s in sorted(borrowed, key=lambda s: s.at)), check.source.strip("\n")])
        bound.body = self._adapted(body, bound)
        return bound

    def _resolve(self, name: str, at: int, bound: Bound, borrowed: dict[Statement, None]) -> None:
        if name in self._shared:
            bound.fetched.setdefault(f"submission.{name}", name)
            return
        for origin in list(self._flow.behind(name, at)):
            if origin.is_import and not origin.is_test and not self._is_helper(origin):
                bound.imports.append(origin.text)
            elif origin.is_test or self._is_only_a_tool(name, origin, at, bound.check):
                bound.is_public &= self._is_visible(origin)
                if origin not in borrowed:
                    borrowed[origin] = None
                    for used in sorted(origin.uses):
                        self._resolve(used, at if origin.is_definition else origin.at, bound, borrowed)
            elif not self._is_library(name, at) and not (origin.is_import and name in _BUILT_IN):
                bound.fetched[name] = self._kept(name, origin, at, bound.check.cell)
                return

    def _is_library(self, name: str, at: int) -> bool:
        """`np.random.seed(1)` changes `np`, which is still no object of the student's."""
        first = [origin for origin in self._flow.behind(name, at) if name in origin.binds][-1:]
        return any(origin.is_import and not self._is_helper(origin) for origin in first)

    def _is_helper(self, statement: Statement) -> bool:
        return statement.text.split()[1].partition(".")[0] in self._helpers

    def _is_visible(self, statement: Statement) -> bool:
        same = (other.owner for other in self._flow.statements if other.text == statement.text)
        return any(not isinstance(owner, Check) or owner.public for owner in same)

    def _is_only_a_tool(self, name: str, origin: Statement, at: int, check: Check) -> bool:
        """A given function that the test only calls. It gets its own, which no student can replace."""
        behind = self._flow.needed([(name, at)])
        is_given = all(isinstance(s.owner, Code) and (s.is_import or s.is_definition) for s in behind)
        only_called = not re.search(rf"\b{name}\b(?!\()", check.source)
        return isinstance(origin.node, ast.FunctionDef) and is_given and only_called

    def _kept(self, name: str, origin: Statement, at: int, cell: int) -> str:
        """Tests run after the whole notebook. If it goes on to change the name, the sheet keeps a copy."""
        if not (changes := self._flow.later_changes(name, at)):
            return name
        if (name, origin) not in self._copies:
            copy = next(new for n in range(1, 10**6) if (new := f"{name}_{n}") not in self._taken)
            self._taken.add(copy)
            self._copies[name, origin] = copy
            is_changed_inside = any(name in names.mutates for names in changes)
            line = (
                f"from copy import deepcopy\n\n{copy} = deepcopy({name})"
                if is_changed_inside
                else f"{copy} = {name}"
            )
            self._assignment.insert(Code(cell - 1, f"# {self._remark}\n{line}"))
        return self._copies[name, origin]

    def _adapted(self, body: str, bound: Bound) -> str:
        nodes = [node for statement in statements(body) for node in ast.walk(statement)]
        changes: list[tuple[ast.stmt | ast.expr, str]] = []
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in self._shared | {"globals"}:
                changes.append((node, "locals" if node.id == "globals" else f"submission.{node.id}"))
            elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                bound.imports.append(ast.unparse(node))
                changes.append((node, "pass"))
        body = replaced(body, changes)
        if any(s.is_definition and not s.is_test and "rand" in s.text for s in self._flow.statements):
            body = _SEED.sub(lambda found: self._seeds(found, bound), body)
        return body

    def _seeds(self, found: re.Match[str], bound: Bound) -> str:
        """The student's functions draw their random numbers in another process."""
        if not any(found[2] in s.binds and s.is_import and not s.is_test for s in self._flow.statements):
            return found[0]
        bound.fetched[f"submission.{found[2]}"] = found[2]
        return f"{found[0]}\nsubmission.{found[1]}"
