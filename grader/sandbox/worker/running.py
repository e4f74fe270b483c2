"""Runs the cells, statement by statement, as a notebook's kernel or `python file.py` would."""

import __future__

import ast
import builtins
import linecache
import sys
from _thread import _count as running_threads
from collections.abc import Callable
from sys import getrecursionlimit, setrecursionlimit
from time import perf_counter
from types import CodeType
from typing import Any

from grader.sandbox import folders
from grader.sandbox.worker import wire
from grader.sandbox.worker.causes import Causes
from grader.sandbox.worker.diagnosis import NOT_AS_AT_HOME, lacking_import
from grader.sandbox.worker.faults import Describer, Fault, exhausted
from grader.sandbox.worker.limits import start_timer
from grader.sandbox.worker.names import Names
from grader.sandbox.worker.placeholders import is_blank, is_unfilled
from grader.sandbox.worker.shell import ZMQInteractiveShell
from grader.sandbox.worker.statements import Broken, Statement, split

RECURSION_LIMIT = 3000  # As in Jupyter.
MAX_ERRORS = 100
_DISK_CHECK_SECONDS = 0.005
_FUTURES = __future__.annotations.compiler_flag
_IS_COROUTINE = 0x80
_BUILTINS = vars(builtins)


class Runner:
    def __init__(self, job: dict[str, Any], shell: ZMQInteractiveShell, line: wire.Line) -> None:
        self.namespace = shell.user_ns
        self.causes = Causes(self.namespace)
        self.describer = Describer(job["scratch"])
        self.errors: list[Fault] = []
        self.placeholders: dict[str, object] = {}
        """Functions whose body is still the sheet's `...`."""
        self._job, self._shell, self._line = job, shell, line
        self._notebook = job["kind"] == "notebook"
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._loop: Any = None
        self._disk_checked = perf_counter()
        self._builtins = dict(_BUILTINS)
        self._students_builtins: dict[str, Any] | None = None
        self._filenames = [self._register(source, number) for source, number, _ in job["cells"]]
        self.cells = [self._statements(index) for index in range(len(self._filenames))]

    def _statements(self, index: int) -> list[Statement]:
        source, skips = self._job["cells"][index][0], self._job["skips"]
        if limit := skips.get((wire.CELL, index, wire.PARSING)):
            skips[wire.CELL, index, 0] = limit
            return [Broken(source, 1, SyntaxError("too complex"))]
        self._line.at((wire.CELL, index, wire.PARSING))
        return split(source, self._filenames[index])

    def _register(self, source: str, number: int) -> str:
        filename: str = f"<cell {number}>" if self._notebook else self._job["file"]
        self.describer.cells[filename] = number if self._notebook else None
        linecache.cache[filename] = (
            len(source),
            None,
            [f"{line}\n" for line in source.split("\n")],
            filename,
        )
        return filename

    def attempt(self, action: Callable[..., Any], *args: Any) -> tuple[Any, BaseException | None]:
        """Call student code. Its changes to `builtins` hold for itself, and not for the code here."""
        if self._students_builtins:
            _BUILTINS.update(self._students_builtins)
        result, error = None, None
        try:
            result = action(*args)
        except self._builtins["BaseException"] as raised:
            error = raised
        if self._builtins != _BUILTINS:
            self._students_builtins = {**_BUILTINS}
            _BUILTINS.update(self._builtins)
        if getrecursionlimit() < RECURSION_LIMIT // 10:
            setrecursionlimit(RECURSION_LIMIT)
        if error is not None and (limit := exhausted(error)):
            self._line.give_up(wire.OUT_OF_MEMORY if limit == "memory" else wire.OUT_OF_DISK)
        self._check_disk()
        return result, error

    def _check_disk(self) -> None:
        """The watchdog looks only now and then, and might blame the next statement."""
        if perf_counter() - self._disk_checked > _DISK_CHECK_SECONDS:
            if folders.size(self._job["scratch"], self._job["disk_bytes"]) > self._job["disk_bytes"]:
                self._line.give_up(wire.OUT_OF_DISK)
            self._disk_checked = perf_counter()

    def run(self) -> None:
        stop = self._job["stop"]
        ended: Fault | None = None
        for index in self._job["order"]:
            ended = self._run_cell(index, ended, stop)
            if self._notebook and (pyplot := sys.modules.get("matplotlib.pyplot")):
                self.attempt(_close_figures, pyplot)

    def _run_cell(self, index: int, ended: Fault | None, stop: wire.Position | None) -> Fault | None:
        """Returns the fault that ends the whole run, once the submission's time is used up."""
        unparsable = self._unparsable(index)
        lost = ended or (self._record(unparsable) if unparsable and unparsable["why"] == "python2" else None)
        # What never ran for the student may still define names, but must not change what they saw.
        kept_because = unparsable if unparsable and self._failed_at_home(index, unparsable) else None
        kept = self._defined() if kept_because or index in self._job["never_run"] else None
        start_timer(self._job["cell_seconds"])
        for part, statement in enumerate(self.cells[index]):
            position = (wire.CELL, index, part)
            if not ended and position == stop:
                lost = ended = self._hit(index, statement, "budget")
            if lost:
                self.causes.failed(statement, lost)
            elif limit := self._job["skips"].get(position):
                fault = self._hit(index, statement, limit)
                self.causes.failed(statement, fault)
                lost = fault if self._notebook else None
            elif kept and self._would_change(statement, kept):
                if kept_because:
                    self.causes.failed(statement, kept_because)
            elif (failure := self._run_statement(position, statement)) is not None:
                ends_here = failure["why"] == "exit" or isinstance(statement, ast.Raise)
                if ends_here and self._notebook:
                    lost = failure
                elif kept is None and (ends_here or self._failed_at_home(index, failure)):
                    kept, kept_because = self._defined(), failure
        if kept:
            self._restore(kept, kept_because)
        return ended

    def _unparsable(self, index: int) -> Fault | None:
        """Why Jupyter would run none of the cell. Python 2 is not run in part: `/` meant something else."""
        first = None
        for statement in self.cells[index] if self._notebook else ():
            if type(statement) is Broken:
                fault = self.describer.describe(statement.error, self._filenames[index], statement.lineno)
                if fault["why"] == "python2":
                    return fault
                first = first or fault
        return first

    def _failed_at_home(self, index: int, fault: Fault) -> bool:
        return self._notebook and fault["why"] not in NOT_AS_AT_HOME and index not in self._job["ran_through"]

    def _defined(self) -> dict[str, Any]:
        names = [name for name in self.namespace if name not in ("_", "__", "___")]
        return {name: self.namespace[name] for name in names if self.has_value(name)}

    def _would_change(self, statement: Statement, kept: dict[str, Any]) -> bool:
        """A name can be given back its value afterwards, but a change inside the value cannot be undone."""
        if type(statement) is Broken:
            return False
        return any(self.namespace.get(name) is kept[name] for name in Names(statement).mutates & kept.keys())

    def _restore(self, kept: dict[str, Any], cause: Fault | None) -> None:
        for name, value in kept.items():
            if self.namespace.get(name, ...) is not value:
                self.namespace[name] = value
                if cause:
                    self.causes.spoilt[name] = cause

    def has_value(self, name: str) -> bool:
        value = self.namespace.get(name, ...)
        return not is_unfilled(value) and value is not self.placeholders.get(name, ...)

    def _hit(self, index: int, statement: Statement, limit: str) -> Fault:
        return self._record(
            {**self.describer.place(self._filenames[index], statement.lineno), "limit": limit, "why": None}
        )

    def _record(self, fault: Fault) -> Fault:
        if len(self.errors) < MAX_ERRORS:
            self.errors.append(fault)
        return fault

    def _run_statement(self, position: wire.Position, statement: Statement) -> Fault | None:
        """Returns the root cause if it fails."""
        blank = is_blank(statement)
        if blank and self._would_erase(statement):
            return None
        self._line.at(position)
        if not self._notebook:
            start_timer(self._job["cell_seconds"])
        error = statement.error if isinstance(statement, Broken) else self._execute(position, statement)
        if running_threads() <= self._line.own_threads:
            self._line.thread_starter = wire.NOWHERE
        elif self._line.thread_starter == wire.NOWHERE:
            self._line.thread_starter = position
        if type(statement) is ast.Try and (lack := self._caught_lack(position, statement, error)):
            return lack if error else None
        if error is not None:
            return self._failed(position[1], statement, error)
        if not blank:
            self.causes.succeeded(statement)
        elif isinstance(statement, ast.FunctionDef):
            self.placeholders[statement.name] = self.namespace.get(statement.name)
        return None

    def _caught_lack(
        self, position: wire.Position, block: ast.Try, error: BaseException | None
    ) -> Fault | None:
        """`except ImportError` must not turn a package that this machine lacks into the student's error."""
        if not (lacking := lacking_import(block)):
            return None
        fault = self.describer.describe(lacking[0], self._filenames[position[1]], lacking[1])
        if not fault["missing_package"]:
            return None
        if error:
            self._record(fault)
        else:
            self.causes.succeeded(block)
        for name in {name for statement in block.body for name in Names(statement).changes}:
            if self.namespace.get(name) is None or not self.has_value(name):
                self.causes.spoilt[name] = fault
        return fault

    def _would_erase(self, blank: Statement) -> bool:
        """A placeholder that was left standing below the answer is no second answer."""
        if isinstance(blank, ast.FunctionDef):
            names = [blank.name]
        else:
            names = [target.id for target in getattr(blank, "targets", ()) if isinstance(target, ast.Name)]
        return any(name in self._job["names"] and self.has_value(name) for name in names)

    def _execute(self, position: wire.Position, statement: ast.stmt) -> BaseException | None:
        _, index, part = position
        filename = self._filenames[index]
        shown = self._notebook and type(statement) is ast.Expr and part == len(self.cells[index]) - 1
        try:
            if shown and isinstance(statement, ast.Expr):
                code = compile(ast.Expression(statement.value), filename, "eval", self._flags, True)
            else:
                code = compile(ast.Module([statement], []), filename, "exec", self._flags, True)
        except (SyntaxError, ValueError, RecursionError) as unfit:
            return unfit
        self._flags |= code.co_flags & _FUTURES
        result, error = self.attempt(
            self._await if code.co_flags & _IS_COROUTINE else eval, code, self.namespace
        )
        if shown and result is not None and not self._job["cells"][index][0].rstrip().endswith(";"):
            self._shell.show(result, self._job["cells"][index][2] or self._job["order"].index(index) + 1)
        if type(statement) is ast.ImportFrom and statement.module and statement.module.startswith("IPython"):
            self.namespace["get_ipython"] = self._builtins["get_ipython"]  # IPython's own gives None here.
        return error

    def _await(self, code: CodeType, namespace: dict[str, Any]) -> Any:
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(eval(code, namespace))

    def _failed(self, index: int, statement: Statement, error: BaseException) -> Fault:
        fault = self.describer.describe(error, self._filenames[index], statement.lineno)
        explained = fault["why"] not in (None, "other_version")
        root = None if explained else self.causes.behind(error, Names(statement).reads)
        if root:
            fault["missing_package"] = root.get("missing_package")
        elif fault["why"] in (None, "other_version") and index in self._job["ran_through"]:
            fault["why"] = "worked_at_home"
        if isinstance(error, SystemExit) and not self._notebook and statement is self.cells[-1][-1]:
            return fault  # The ordinary end of a script.
        self._record(fault)
        self.causes.failed(statement, root or fault)
        return root or fault


def _close_figures(pyplot: Any) -> None:
    """A notebook shows and forgets its figures after each cell."""
    if pyplot.get_fignums():
        pyplot.close("all")
