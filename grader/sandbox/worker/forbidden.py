"""Which answers depend on a module or function that the exercise forbids.

A use is seen where student code takes the thing from its module, so the way of importing it does not matter.
"""

import builtins
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial, reduce
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.sandbox.worker import current
from grader.sandbox.worker.cells.names import Names
from grader.sandbox.worker.running import Runner
from grader.sandbox.worker.stand_ins.imports import when_imported


class Forbidden:
    def __init__(self, by_step: Mapping[str, Iterable[str]], runner: Runner) -> None:
        self.step: str | None = None
        """The step whose function is being called. None while the cells run."""
        self._by_step, self._runner = by_step, runner
        self._used: defaultdict[int | str, set[str]] = defaultdict(set)
        """By the number of the statement, or by the step."""
        self._taken: dict[int, str] = {}
        """By the identity of a function or class, which student code may hold under any name."""
        for entry in {entry for entries in by_step.values() for entry in entries}:
            if hasattr(builtins, entry):
                self._taken[id(getattr(builtins, entry))] = entry
            when_imported(f"{entry.partition('.')[0]}.*", partial(self._watch, entry))

    def _watch(self, entry: str, module: ModuleType) -> None:
        owner, _, leaf = entry.rpartition(".")
        base, take = type(module), partial(self._take, entry)

        def anything(_: ModuleType, name: str) -> Any:
            value = base.__getattribute__(module, name)
            return value if name.startswith("_") or isinstance(value, ModuleType) else take(value)

        def one(_: ModuleType) -> Any:
            value = vars(module)[leaf]
            return take(value) if value is _find(entry) and not isinstance(value, ModuleType) else value

        if f"{module.__name__}.".startswith(f"{entry}."):
            module.__class__ = type("module", (base,), {"__getattribute__": anything})
        elif leaf in vars(module):
            watched = property(one, lambda _, value: vars(module).update({leaf: value}))
            module.__class__ = type("module", (base,), {leaf: watched})
        elif module.__name__ == owner.rpartition(".")[0] and isinstance(kind := _find(owner), type):
            method = getattr(kind, leaf, None)
            if isinstance(method, FunctionType):
                setattr(kind, leaf, lambda *args, **options: take(method)(*args, **options))

    def _take(self, entry: str, value: Any) -> Any:
        if current.is_students(taker := next(current.frames())):
            if callable(value):
                self._taken[id(value)] = entry
            # A helper module's own imports count only for those of its functions that use them.
            if taker.f_globals is self._runner.namespace or taker.f_code.co_name != "<module>":
                self._used[len(self._runner.errors.statements) if self.step is None else self.step].add(entry)
        return value

    def by_step(self) -> dict[str, str]:
        """A forbidden thing that each step depends on."""
        behind: dict[str, set[str]] = {}
        for number, statement in enumerate(self._runner.errors.statements if self._by_step else (), 1):
            names = Names(statement)
            found = self._used[number] | self._behind(names.reads, behind)
            for name in self._runner.causes.changes(names) - {"*"}:
                behind[name] = (
                    found if name in names.binds - names.mutates else found | behind.get(name, set())
                )
        for step in self._by_step:
            self._used[step] |= self._behind([step], behind)
        return self.in_calls()

    def in_calls(self) -> dict[str, str]:
        """The same, with what has been used in calls since."""
        return {
            step: used
            for step, entries in self._by_step.items()
            for used in entries
            if used in self._used[step]
        }

    def _behind(self, reads: Iterable[str], behind: Mapping[str, set[str]]) -> set[str]:
        namespace, names = self._runner.namespace, self._runner.causes.closure(reads)
        found = set[str]().union(*(behind.get(name, ()) for name in names))
        pending, seen = [namespace.get(name, vars(builtins).get(name)) for name in names], set()
        while pending:
            if id(value := pending.pop()) not in seen:
                seen.add(id(value))
                pending += _used_by_helper(value)
        return found | {self._taken[identity] for identity in seen & self._taken.keys()}


def _find(entry: str) -> object:
    top, *rest = entry.split(".")
    return reduce(lambda found, name: getattr(found, "__dict__", {}).get(name), rest, sys.modules.get(top))


def _used_by_helper(value: object) -> list[object]:
    """What a helper module, or a class or function in one, may call."""
    is_module = isinstance(value, ModuleType)
    if not (is_module or isinstance(value, type | FunctionType)):
        return []
    module = value if is_module else sys.modules.get(value.__module__)
    if module is current.main or not str(getattr(module, "__file__", "")).startswith(current.job["work"]):
        return []
    if isinstance(value, FunctionType):
        return [vars(module).get(name, vars(builtins).get(name)) for name in _names_in(value.__code__)]
    parts = [part for name, part in vars(value).items() if not is_module or f".{name}" in current.source()]
    return [*parts, *getattr(value, "__bases__", ())]


def _names_in(code: CodeType) -> list[str]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names_in(part))
    return [*code.co_names, *inner]
