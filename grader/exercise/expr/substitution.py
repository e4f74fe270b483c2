"""Putting other expressions in place of an expression's names."""

import ast
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass

from grader.exercise.expr.expression import Expression


def substituted(expression: Expression, sources: Mapping[str, str]) -> Expression:
    """With each of `sources` in place of its name."""
    used = {
        name: ast.parse(f"({sources[name]}\n)", mode="eval").body
        for name in expression.names & sources.keys()
    }
    return expression.part(_Substitution(used).visit(deepcopy(expression.tree))) if used else expression


@dataclass
class _Substitution(ast.NodeTransformer):
    parts: Mapping[str, ast.expr]

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.parts.get(node.id, node)

    def visit_Call(self, node: ast.Call) -> ast.Call:
        """A function is no value, even where one has its name."""
        function = node.func
        self.generic_visit(node)
        node.func = function if isinstance(function, ast.Name) else node.func
        return node
