"""Jinja's sandbox, with bounds on the memory and time that filling in one text may take.

Every value that a text builds or passes on is charged to a budget by its size, and so is what it writes.
A filter or method can build far more than it is given, so it is charged beforehand for the most it could.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from grader.exercise.topics.registry import checked

MAX_SIZE = 1_000_000
MAX_SECONDS = 5
BUDGET = "__budget"
"""The variable under which a template gets its `Budget`."""

# These only compare or pass on their arguments, however large a number among them is.
_SELECTING = frozenset(
    {"default", "d", "map", "select", "reject", "selectattr", "rejectattr", "get", "index", "count"}
)
_COMPUTED_WIDTH = re.compile(r"%[-#+ .\d]*\*|\{[^{}]*:[^{}]*\{")


class Budget:
    def __init__(self) -> None:
        self._left = MAX_SIZE
        self._end = time.process_time() + MAX_SECONDS

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise OverflowError(f"it builds more than {MAX_SIZE:,} characters or items")

    def charge(self, value: Any) -> Any:
        """`value`, paid for. An iterator becomes a list."""
        if time.process_time() > self._end:
            raise OverflowError(f"it takes more than {MAX_SECONDS} seconds")
        if isinstance(value, Iterator):
            return [self.charge(item) for item in value]
        self._size(value)
        return value

    def reserve(self, name: str, subject: Any, arguments: Sequence[Any]) -> None:
        """Pay for each part of `subject` growing by the largest argument, as in `center` or `join`."""
        growths = [self._size(argument) for argument in arguments]
        if name in ("format", "format_map"):
            if _COMPUTED_WIDTH.search(str(subject)):
                raise ValueError("a format's width must be written as a number")
            growths += [int(width[:20]) for width in re.findall(r"[1-9]\d*", str(subject))]
        elif name == "sum" and arguments:
            growths += [len(subject)]
        else:
            growths += [abs(argument) for argument in arguments if isinstance(argument, int)]
        size = self._size(subject)
        self.spend(0 if name in _SELECTING else size * max(growths, default=0))

    def _size(self, value: Any) -> int:
        """Charged item by item: a list that holds another many times is far larger than its memory."""
        own = 1 + len(value) if isinstance(value, str | bytes) else 1
        self.spend(own)
        if isinstance(value, Mapping):
            return own + sum(map(self._size, value.items()))
        if isinstance(value, list | tuple | set | frozenset):
            return own + sum(map(self._size, value))
        return own


class _Charging(NodeTransformer):
    """Adds the charges for what Jinja does without asking its environment."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _filtered(node.iter, "_charge")
            node.test = node.test and _filtered(node.test, "_charge")
            node.body.insert(0, nodes.ExprStmt(_filtered(nodes.Const(""), "_charge")))
        elif isinstance(node, nodes.Output):
            size = sum(len(part.data) for part in node.nodes if isinstance(part, nodes.TemplateData))
            return [nodes.ExprStmt(_filtered(nodes.Const(size), "_spend")), node]
        elif isinstance(node, nodes.List | nodes.Dict | nodes.Concat) or _builds_a_value(node):
            return _filtered(node, "_charge")
        return node


def _builds_a_value(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Getitem):
        return isinstance(node.arg, nodes.Slice)
    return isinstance(node, nodes.Tuple) and node.ctx == "load"


def _filtered(node: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None)


class Namespace(jinja2.utils.Namespace):
    def __repr__(self) -> str:
        return "namespace"


class BoundedEnvironment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "**", "%"})

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._unbounded = ImmutableSandboxedEnvironment(**options)
        self._unbounded.tests = self.tests
        # A filter that takes the context is never worked out while compiling, where there is no budget.
        self.filters = {name: self._bounded(name) for name in self.filters}
        self.filters["_charge"] = jinja2.pass_context(lambda context, value: context[BUDGET].charge(value))
        self.filters["_spend"] = jinja2.pass_context(lambda context, size: context[BUDGET].spend(size))
        self.globals = {"namespace": Namespace}

    def compiled(self, source: str) -> jinja2.Template:
        return self.from_string(_Charging().visit(self.parse(source)).set_lineno(1).set_environment(self))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return context[BUDGET].charge(checked(super().call_binop(context, operator, left, right)))

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        budget: Budget = context[BUDGET]
        # The sandbox wraps `str.format`.
        subject = getattr(getattr(function, "__wrapped__", function), "__self__", None)
        if isinstance(subject, str | bytes | int):
            given = [value for name, value in kwargs.items() if name not in ("_loop_vars", "_block_vars")]
            budget.reserve(function.__name__, subject, [*args, *given])
        return budget.charge(super().call(context, function, *args, **kwargs))

    def _bounded(self, name: str) -> Callable[..., Any]:
        @jinja2.pass_context
        def bounded(context: Context, value: Any, /, *args: Any, **kwargs: Any) -> Any:
            budget: Budget = context[BUDGET]
            budget.reserve(name, value, [*args, *kwargs.values()])
            return budget.charge(self._unbounded.call_filter(name, value, args, kwargs, context))

        return bounded
