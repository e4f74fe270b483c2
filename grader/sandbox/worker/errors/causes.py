"""Follows a failure to the names that it spoils, so that each can be traced to its root cause."""

import builtins
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from grader.sandbox.worker.cells.names import Names
from grader.sandbox.worker.cells.statements import Statement
from grader.sandbox.worker.errors.describing import Failure


class Causes:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.spoilt: dict[str, Failure] = {}
        """Names that are undefined, blank or half-built. `*` is those of a failed `import *` or magic."""
        self._namespace = namespace
        self._callables: dict[str, Names] = {}
        self._unseen: list[Statement] = []

    def succeeded(self, statement: Statement) -> None:
        if not self.spoilt:
            self._unseen.append(statement)
            return
        names = Names(statement)
        cause = self._among(self.reads(names))
        for name in names.binds - names.mutates - {"*"}:
            self.spoilt.pop(name, None)
        self._remember(names)
        if cause:
            self.spoilt.update(dict.fromkeys(names.changes, cause))

    def failed(self, statement: Statement, cause: Failure) -> None:
        names = Names(statement)
        for name in self.changes(names):
            if name not in names.mutates or name not in self.spoilt:
                self.spoilt[name] = cause

    def changes(self, names: Names) -> set[str]:
        """Also through the functions that are called."""
        called = self.reads(names) & self._callables.keys()
        return names.changes.union(*(self._callables[name].changes_when_called for name in called))

    def behind(self, error: BaseException, reads: Iterable[str]) -> Failure | None:
        """The earlier failure that led to this exception in code which reads these names."""
        if not self.spoilt:
            return None
        if isinstance(error, NameError):
            return self.spoilt.get(error.name or "") or self.spoilt.get("*")
        return self._among(self.closure(reads))

    def of(self, name: str) -> Failure | None:
        """A function is spoilt by a half-built value that it reads."""
        if not self.spoilt:
            return None
        if name not in self._namespace and self.spoilt.get("*", {}).get("obstacle"):
            return self.spoilt.get(name) or self.spoilt["*"]
        return self.spoilt.get(name) or self._among(self.closure([name]))

    def reads(self, names: Names) -> set[str]:
        return self.closure(names.reads)

    def closure(self, reads: Iterable[str]) -> set[str]:
        """These names, and those that the functions among them read."""
        for statement in self._unseen:
            self._remember(Names(statement))
        self._unseen.clear()
        found, pending = set(), list(reads)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                if name in self._callables:
                    pending += self._callables[name].reads_when_called
        return found

    def _remember(self, names: Names) -> None:
        for name in names.binds:
            if names.reads_when_called or names.changes_when_called:
                self._callables[name] = names
            else:
                self._callables.pop(name, None)

    def _among(self, names: set[str]) -> Failure | None:
        return next(
            (cause for name, cause in self.spoilt.items() if name in names and self._misleads(name)), None
        )

    def _misleads(self, name: str) -> bool:
        """An undefined name would have raised NameError. A failed `plt.rcParams[k] = v` spoils nothing."""
        if name not in self._namespace:
            return hasattr(builtins, name)
        return type(self._namespace[name]) is not ModuleType
