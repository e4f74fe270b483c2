"""Turns a checked syntax tree into nested functions, once, so that evaluating it is quick."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from grader.core.values import listed, whole
from grader.exercise.expr.bounds import Evaluation, Operand, checked
from grader.exercise.expr.operators import BINARY, COMPARISONS, UNARY, truth
from grader.exercise.topics.registry import Function, bounded

Scope: TypeAlias = Mapping[str, Operand]
Closure: TypeAlias = Callable[[Scope, Evaluation], Operand]
Watcher: TypeAlias = Callable[[ast.expr, Operand], Operand]

BARE_WORDS = frozenset({"yes", "no", "true", "false", "on", "off"})
"""Labels that need no quotes, unless the exercise defines the name."""


class Compiler:
    def __init__(self, functions: Mapping[str, Function], watcher: Watcher | None = None) -> None:
        self.functions = functions
        self.watcher = watcher

    def compile(self, node: ast.expr) -> Closure:
        build: Callable[[ast.expr], Closure] = getattr(self, f"_{type(node).__name__.lower()}")
        closure, watcher = build(node), self.watcher
        return (lambda scope, run: watcher(node, closure(scope, run))) if watcher else closure

    def _constant(self, node: ast.Constant) -> Closure:
        value: Operand = checked(node.value)
        if isinstance(value, float):
            value = Fraction(Decimal(repr(value)))
        return lambda scope, run: value

    def _name(self, node: ast.Name) -> Closure:
        name = node.id
        if name in BARE_WORDS:
            return lambda scope, run: scope.get(name, name)
        return lambda scope, run: scope[name]

    def _binop(self, node: ast.BinOp) -> Closure:
        left, right, apply = self.compile(node.left), self.compile(node.right), BINARY[type(node.op)]
        return lambda scope, run: run.weigh(checked(apply(left(scope, run), right(scope, run))))

    def _unaryop(self, node: ast.UnaryOp) -> Closure:
        operand, apply = self.compile(node.operand), UNARY[type(node.op)]
        return lambda scope, run: apply(operand(scope, run))

    def _boolop(self, node: ast.BoolOp) -> Closure:
        *first, last = map(self.compile, node.values)
        decisive = isinstance(node.op, ast.Or)

        def evaluate(scope: Scope, run: Evaluation) -> Operand:
            for operand in first:
                if truth(value := operand(scope, run)) is decisive:
                    return value
            return last(scope, run)

        return evaluate

    def _compare(self, node: ast.Compare) -> Closure:
        first = self.compile(node.left)
        rest = [
            (COMPARISONS[type(op)], self.compile(n)) for op, n in zip(node.ops, node.comparators, strict=True)
        ]

        def evaluate(scope: Scope, run: Evaluation) -> bool:
            left = run.weigh(first(scope, run))
            for holds, operand in rest:
                right = run.weigh(operand(scope, run))
                if not holds(left, right):
                    return False
                left = right
            return True

        return evaluate

    def _ifexp(self, node: ast.IfExp) -> Closure:
        test, body, orelse = map(self.compile, (node.test, node.body, node.orelse))
        return lambda scope, run: (body if truth(test(scope, run)) else orelse)(scope, run)

    def _items(self, nodes: Sequence[ast.expr]) -> Callable[[Scope, Evaluation], list[Operand]]:
        parts = [
            (True, self.compile(node.value)) if isinstance(node, ast.Starred) else (False, self.compile(node))
            for node in nodes
        ]

        def evaluate(scope: Scope, run: Evaluation) -> list[Operand]:
            items: list[Operand] = []
            for spread, part in parts:
                value = run.weigh(part(scope, run))
                items += listed(value) if spread else (value,)
            return items

        return evaluate

    def _starred(self, node: ast.Starred) -> Closure:
        raise ValueError("* can only unpack into a list, tuple, set or call")

    def _list(self, node: ast.List) -> Closure:
        return self._items(node.elts)

    def _tuple(self, node: ast.Tuple) -> Closure:
        items = self._items(node.elts)
        return lambda scope, run: tuple(items(scope, run))

    def _set(self, node: ast.Set) -> Closure:
        items = self._items(node.elts)
        return lambda scope, run: frozenset(items(scope, run))

    def _dict(self, node: ast.Dict) -> Closure:
        if None in node.keys:
            raise ValueError("** in a mapping is not allowed; join mappings with |")
        keys, values = self._items([key for key in node.keys if key]), self._items(node.values)
        return lambda scope, run: dict(zip(keys(scope, run), values(scope, run), strict=True))

    def _slice(self, node: ast.Slice) -> Closure:
        parts = self._items([part or ast.Constant(None) for part in (node.lower, node.upper, node.step)])
        return lambda scope, run: slice(
            *(part if part is None else whole(part) for part in parts(scope, run))
        )

    def _subscript(self, node: ast.Subscript) -> Closure:
        container, index = self.compile(node.value), self.compile(node.slice)

        def evaluate(scope: Scope, run: Evaluation) -> Operand:
            items, key = container(scope, run), run.weigh(index(scope, run))
            if isinstance(key, slice):
                return run.weigh(items[key])
            return items[whole(key) if isinstance(key, Fraction) and not isinstance(items, dict) else key]

        return evaluate

    def _attribute(self, node: ast.Attribute) -> Closure:
        owner, name = self.compile(node.value), node.attr
        return lambda scope, run: getattr(owner(scope, run), name)

    def _call(self, node: ast.Call) -> Closure:
        positional = self._items(node.args)
        keywords = [(str(keyword.arg), self.compile(keyword.value)) for keyword in node.keywords]
        if isinstance(node.func, ast.Attribute):
            owner, method = self.compile(node.func.value), node.func.attr
            if keywords:
                raise ValueError(f".{method}() takes no keyword arguments")
            return lambda scope, run: _method(run.weigh(owner(scope, run)), method, positional(scope, run))
        assert isinstance(node.func, ast.Name)
        function = self.functions[node.func.id]

        def evaluate(scope: Scope, run: Evaluation) -> Operand:
            args = positional(scope, run)
            named = {name: run.weigh(value(scope, run)) for name, value in keywords}
            if function.random:
                args.insert(0, run.rng)
            return run.weigh(checked(function.call(*args, **named)))

        return evaluate

    def _loop(
        self, clauses: Sequence[ast.comprehension], item: ast.expr
    ) -> Callable[[Scope, Evaluation], list[Operand]]:
        loops = [(c.target, self.compile(c.iter), [self.compile(test) for test in c.ifs]) for c in clauses]
        element = self.compile(item)
        cost = sum(1 for part in (item, *clauses) for _ in ast.walk(part)) // 4 + 1

        def walk(level: int, scope: dict[str, Operand], run: Evaluation) -> Iterator[Operand]:
            target, source, conditions = loops[level]
            for value in listed(source(scope, run)):
                run.spend(cost)
                _bind(target, value, scope)
                if conditions and not all(truth(condition(scope, run)) for condition in conditions):
                    continue
                if level + 1 < len(loops):
                    yield from walk(level + 1, scope, run)
                else:
                    yield run.weigh(element(scope, run))

        return lambda scope, run: list(walk(0, dict(scope), run))

    def _listcomp(self, node: ast.ListComp | ast.GeneratorExp) -> Closure:
        return self._loop(node.generators, node.elt)

    _generatorexp = _listcomp

    def _setcomp(self, node: ast.SetComp) -> Closure:
        items = self._loop(node.generators, node.elt)
        return lambda scope, run: frozenset(items(scope, run))

    def _dictcomp(self, node: ast.DictComp) -> Closure:
        pairs = self._loop(node.generators, ast.Tuple([node.key, node.value], ast.Load()))
        return lambda scope, run: dict(pairs(scope, run))


def _bind(target: ast.expr, value: Operand, scope: dict[str, Operand]) -> None:
    if isinstance(target, ast.Name):
        scope[target.id] = value
        return
    assert isinstance(target, ast.Tuple | ast.List)
    items = listed(value)
    if len(items) != len(target.elts):
        raise ValueError(f"{len(items)} values cannot be unpacked into {ast.unparse(target)}")
    for part, item in zip(target.elts, items, strict=True):
        _bind(part, item, scope)


def _method(owner: Operand, name: str, args: list[Operand]) -> Operand:
    if name == "join" and len(args) == 1:
        args = [listed(args[0])]
        bounded(len(owner) * len(args[0]))
    result = getattr(owner, name)(*args)
    return list(result) if name in ("items", "keys", "values") else checked(result)
