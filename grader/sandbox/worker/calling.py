"""Calls student code, and keeps what it does to the interpreter away from the code here."""

import builtins
from collections.abc import Callable
from os import _exit, getpid
from sys import getrecursionlimit, gettrace, setrecursionlimit, settrace
from time import perf_counter
from typing import Any

from grader.sandbox import folders
from grader.sandbox.worker import current, shell, wire
from grader.sandbox.worker.errors.describing import exhausted
from grader.sandbox.worker.stand_ins import paths

RECURSION_LIMIT = 3000  # As in Jupyter.
_DISK_CHECK_SECONDS = 0.005
_BUILTINS = vars(builtins)


class Caller:
    def __init__(self, job: dict[str, Any]) -> None:
        self._job, self._pid = job, getpid()
        self._disk_checked = perf_counter()
        self._builtins = dict(_BUILTINS)
        self._students_builtins: dict[str, Any] = {}
        self._tracer: Any = None

    def call(self, action: Callable[..., Any], *args: Any) -> tuple[Any, BaseException | None]:
        """The result or the error. Changes to `builtins` and a trace function hold for student code only."""
        ours, result, error = self._builtins, None, None
        _BUILTINS.update(self._students_builtins)
        if self._tracer:
            settrace(self._tracer)
        try:
            result = action(*args)
        except ours["BaseException"] as raised:
            error = raised
        self._tracer = gettrace()
        if self._tracer:
            settrace(None)
        if getpid() != self._pid:
            _exit(0)  # After `os.fork()`, only the parent goes on to the next statement.
        self._restore_builtins()
        if getrecursionlimit() < RECURSION_LIMIT // 10:
            setrecursionlimit(RECURSION_LIMIT)
        if shell.shown_errors:
            error = shell.shown_errors[0] if error is None else error
            shell.shown_errors.clear()
        if paths.written and folders.is_full(self._job["scratch"]):
            current.line.give_up(wire.DISK_FULL)  # The code may have caught the error, or never have had one.
        if error is not None and (limit := exhausted(error)):
            current.line.give_up(limit)
        self._check_disk()
        return result, error

    def forget_tracer(self) -> None:
        self._tracer = None

    def _restore_builtins(self) -> None:
        ours = self._builtins
        if "_" in _BUILTINS:
            ours["_"] = _BUILTINS["_"]
        if ours != _BUILTINS:
            self._students_builtins = {name: value for name, value in _BUILTINS.items() if name != "_"}
            _BUILTINS.update(ours)

    def _check_disk(self) -> None:
        """The watchdog looks only now and then, and might blame the next statement."""
        if perf_counter() - self._disk_checked > _DISK_CHECK_SECONDS:
            if folders.size(self._job["scratch"], self._job["disk_bytes"]) > self._job["disk_bytes"]:
                current.line.give_up(wire.OUT_OF_DISK)
            self._disk_checked = perf_counter()
