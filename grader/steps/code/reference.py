"""A coding step's reference solution, in a module of `solutions/`."""

import ast
import io
import itertools
import tokenize
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.exercise.spec.modules import run_module


@dataclass(frozen=True)
class Reference:
    path: Path
    name: str
    text: str
    """Of the whole module."""

    @cached_property
    def module(self) -> ModuleType:
        return run_module(self.path, self.text)

    @property
    def call(self) -> Any:
        return getattr(self.module, self.name, None)

    @cached_property
    def definition(self) -> ast.FunctionDef | None:
        functions = (node for node in ast.parse(self.text).body if isinstance(node, ast.FunctionDef))
        return {node.name: node for node in functions}.get(self.name)

    @cached_property
    def parameters(self) -> str:
        """What stands between the brackets of the `def`, without annotations."""
        assert self.definition
        for node in ast.walk(self.definition.args):
            if isinstance(node, ast.arg):
                node.annotation = None
        return ast.unparse(self.definition.args)

    def source(self, name: str) -> str:
        """The definition under `name`, with the imports and helpers that it needs."""
        return _excerpt(self.text, self.name, name)


@cache
def _excerpt(source: str, name: str, new_name: str) -> str:
    """The statements that `name` needs, so that one step's solution does not show another's."""
    statements = ast.parse(source).body
    wanted, kept = {name, "*"}, set[int]()
    while more := [i for i, node in enumerate(statements) if i not in kept and _binds(node) & wanted]:
        kept.update(more)
        wanted.update(n.id for i in more for n in ast.walk(statements[i]) if isinstance(n, ast.Name))
    lines, text, previous = source.split("\n"), "", False
    for node in (statements[i] for i in sorted(kept)):
        start = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
        block = isinstance(node, ast.FunctionDef | ast.ClassDef)
        text += (
            "\n\n" * bool(text and (block or previous)) + "\n".join(lines[start - 1 : node.end_lineno]) + "\n"
        )
        previous = block
    return (text if new_name == name else _renamed(text, name, new_name)).rstrip("\n")


def _binds(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        return set()
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.alias):
            names.add((part.asname or part.name).split(".")[0])
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.value, ast.Name):
            fills = isinstance(part.ctx, ast.Store) or isinstance(node, ast.Expr | ast.For)
            names.update([part.value.id] * fills)
    return names


def _renamed(source: str, old: str, new: str) -> str:
    lines = source.split("\n")
    tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    for before, token in reversed(list(itertools.pairwise(tokens))):
        if token.type == tokenize.NAME and token.string == old and before.string != ".":
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column] + new + lines[row - 1][column + len(old) :]
    return "\n".join(lines)
