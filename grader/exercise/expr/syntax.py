"""Which part of Python an expression may use, and which names it needs."""

import ast
import inspect
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache

from grader.exercise.expr.operators import BINARY, COMPARISONS, UNARY
from grader.exercise.topics.registry import Function, checked

ATTRIBUTES = frozenset({"rank", "suit", "rows", "columns", "cells"})
METHODS = frozenset({"items", "keys", "values", "get", "count", "index", "split", "join", "lower", "upper"})
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PLAIN = (
    ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.List, ast.Tuple, ast.Set, ast.Dict,
    ast.Subscript, ast.Slice, ast.Starred, ast.keyword, ast.And, ast.Or, ast.Load,
    *BINARY, *UNARY, *COMPARISONS,
)  # fmt: skip
_REFUSED = {ast.Lambda: "lambda", ast.JoinedStr: "an f-string", ast.NamedExpr: ":=", ast.Is: "is"}


def suggestion(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word, sorted(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""


class Checker:
    """Raises ValueError for what is not part of the language."""

    def __init__(self, functions: Mapping[str, Function], random: bool) -> None:
        self.functions = functions
        self.random = random
        self.names: set[str] = set()

    def visit(self, node: ast.AST, bound: frozenset[str] = frozenset()) -> None:
        if isinstance(node, ast.Name):
            if node.id.startswith("__"):
                raise ValueError(f"the name '{node.id}' is not allowed")
            if node.id not in bound:
                self.names.add(node.id)
        elif isinstance(node, ast.Constant):
            if not isinstance(node.value, int | float | str | None):
                raise ValueError(f"{node.value!r} is not allowed")
            checked(node.value)
        elif isinstance(node, ast.Dict) and None in node.keys:
            raise ValueError("** in a mapping is not allowed; join mappings with |")
        elif isinstance(node, ast.Call):
            self._call(node, bound)
        elif isinstance(node, ast.Attribute):
            self._attribute(node, ATTRIBUTES, bound)
        elif isinstance(node, COMPREHENSIONS):
            for clause in node.generators:
                self.visit(clause.iter, bound)
                bound |= _targets(clause.target)
                for condition in clause.ifs:
                    self.visit(condition, bound)
            for part in (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,):
                self.visit(part, bound)
        elif isinstance(node, _PLAIN):
            for child in ast.iter_child_nodes(node):
                self.visit(child, bound)
        else:
            raise ValueError(f"{_REFUSED.get(type(node), type(node).__name__)} is not allowed")

    def _attribute(self, node: ast.Attribute, allowed: frozenset[str], bound: frozenset[str]) -> None:
        if node.attr not in allowed:
            raise ValueError(f"'.{node.attr}' is not allowed (allowed here: {', '.join(sorted(allowed))})")
        self.visit(node.value, bound)

    def _call(self, node: ast.Call, bound: frozenset[str]) -> None:
        if any(keyword.arg is None for keyword in node.keywords):
            raise ValueError("** in a call is not allowed")
        if isinstance(node.func, ast.Attribute):
            self._attribute(node.func, METHODS, bound)
            if node.keywords:
                raise ValueError(f".{node.func.attr}() takes no keyword arguments")
        elif isinstance(node.func, ast.Name):
            self._function(node.func.id, node)
        else:
            raise ValueError("only listed functions can be called; is a * missing before a bracket?")
        for argument in (*node.args, *node.keywords):
            self.visit(argument, bound)

    def _function(self, name: str, node: ast.Call) -> None:
        function = self.functions.get(name)
        if function is None:
            raise ValueError(f"unknown function '{name}'{suggestion(name, self.functions)}")
        if function.random and not self.random:
            raise ValueError(f"{name}() is random, which is allowed only in 'draw' and 'cases'")
        if not any(isinstance(argument, ast.Starred) for argument in node.args):
            positional = [None] * (len(node.args) + function.random)
            try:
                _signature(function).bind(
                    *positional, **{str(keyword.arg): None for keyword in node.keywords}
                )
            except TypeError as error:
                raise ValueError(f"{name}(): {error}") from None


@cache
def _signature(function: Function) -> inspect.Signature:
    return inspect.signature(function.call)


def _targets(node: ast.expr) -> frozenset[str]:
    if isinstance(node, ast.Name):
        return frozenset({node.id})
    if isinstance(node, ast.Tuple | ast.List):
        return frozenset().union(*map(_targets, node.elts))
    raise ValueError("only names can follow 'for'")
