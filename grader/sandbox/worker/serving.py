"""The life of a student's process: take the job, run it, report values, answer further requests."""

import builtins
import os
import sys
from collections.abc import Callable
from os import _exit
from types import ModuleType
from typing import Any, NoReturn

from grader.sandbox.worker import chance, dependencies, limits, stand_ins, wire
from grader.sandbox.worker.faults import Fault
from grader.sandbox.worker.running import RECURSION_LIMIT, Runner
from grader.sandbox.worker.shell import ZMQInteractiveShell
from grader.sandbox.worker.values import Encoder, rebuilt

MAX_NAMES = 2000
_ESSENTIAL = frozenset(sys.modules)


def serve(line: wire.Line, next_request: Callable[[], dict[str, Any]], address_space: int) -> NoReturn:
    try:
        job = next_request()
        limits.restrict(address_space, job["memory_mb"], job["disk_mb"], job["process_seconds"])
        shell = _settle(job, line)
        line.send(wire.READY)
        line.mark = b"\n" + job["mark"]
        runner = Runner(job, shell, line)
        runner.run()
        reporter = Reporter(job, runner, line)
        line.send({**reporter.answer(job), **reporter.summary(shell)})
        while job["stay"]:
            line.send(reporter.answer(next_request()))
    except MemoryError:
        line.give_up(wire.OUT_OF_MEMORY)
    except Exception as fault:
        line.send({"fault": f"{type(fault).__name__}: {fault}"})
    finally:
        _exit(0)


def _settle(job: dict[str, Any], line: wire.Line) -> ZMQInteractiveShell:
    """Make this process look like the student's own."""
    scratch, folder = job["scratch"], job["folder"]
    os.chdir(folder)
    os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    if tempfile := sys.modules.get("tempfile"):
        tempfile.tempdir = scratch  # type: ignore[attr-defined]
    sys.path[:] = [folder, *sys.path, *job["helper_folders"]]
    for name in job["helpers"]:
        if name not in _ESSENTIAL:
            sys.modules.pop(name, None)
    sys.argv = [job["file"]]
    sys.setrecursionlimit(RECURSION_LIMIT)
    chance.seed(job["seed"])
    stand_ins.remove_keyboard(lambda: line.give_up(wire.NO_INPUT))
    if job["filtered"]:
        stand_ins.refuse_shell()
        stand_ins.ignore_attributes(scratch)
    if job["by_name"]:
        stand_ins.redirect_paths(job["by_name"], scratch)
    return _main_module(job)


def _main_module(job: dict[str, Any]) -> ZMQInteractiveShell:
    main = sys.modules["__main__"] = ModuleType("__main__")
    namespace = vars(main)
    shell = ZMQInteractiveShell(namespace)
    vars(builtins)["get_ipython"] = get_ipython = lambda: shell
    # The self-check in a sheet skips itself when it finds `__grading__`.
    namespace.update(__builtins__=builtins, __grading__=True, get_ipython=get_ipython)
    if job["kind"] == "notebook":
        namespace.update({"In": [""], "Out": {}, "_": "", "__": "", "___": ""})
    else:
        namespace["__file__"] = job["file"]
    shell.initial_names = set(namespace)
    return shell


class Reporter:
    def __init__(self, job: dict[str, Any], runner: Runner, line: wire.Line) -> None:
        self._job, self._runner, self._line = job, runner, line

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Values are read before any call can change them."""
        encoder = Encoder()
        namespace, causes = self._runner.namespace, self._runner.causes
        values, failures = {}, {name: cause for name in request["names"] if (cause := causes.of(name))}
        for index, name in enumerate(request["names"]):
            if limit := request["skips"].get((wire.VALUE, index, 0)):
                failures[name] = {"limit": limit}
            elif name in namespace:
                self._begin(wire.VALUE, index)
                values[name] = encoder.encode(namespace[name])
        returns = [self._call(index, call, request, encoder) for index, call in enumerate(request["calls"])]
        return {"values": values, "failures": failures, "returns": returns}

    def summary(self, shell: ZMQInteractiveShell) -> dict[str, Any]:
        runner, job = self._runner, self._job
        limits.start_timer(0)
        names = [name for name in list(runner.namespace) if type(name) is str and not name.startswith("_")]
        undefined = job["kind"] == "notebook" and any(
            fault.get("type") in ("NameError", "TypeError", "AttributeError") for fault in runner.errors
        )
        return {
            "errors": runner.errors,
            "defined": [name[:200] for name in names if name not in shell.initial_names][:MAX_NAMES],
            "commands": [str(command)[:200] for command in shell.skipped_commands[:5]],
            "order_matters": dependencies.order_matters(runner.cells, job["moved"]),
            "working_order": dependencies.working_order(runner.cells, job["order"]) if undefined else None,
        }

    def _begin(self, phase: int, index: int) -> None:
        self._line.at((phase, index, 0))
        limits.start_timer(self._job["cell_seconds"])

    def _call(self, index: int, call: tuple[str, Any, Any], request: dict[str, Any], encoder: Encoder) -> Any:
        """The result as `[value]`, or a fault."""
        name, args, kwargs = call
        runner = self._runner
        if limit := request["skips"].get((wire.CALL, index, 0)):
            return {"limit": limit, **self._definition(name)}
        if not runner.has_value(name) and name in runner.causes.spoilt:
            return runner.causes.spoilt[name]
        if name not in runner.namespace:
            return runner.describer.describe(NameError(f"name {name!r} is not defined"))
        self._begin(wire.CALL, index)
        result, error = runner.attempt(_apply, runner.namespace[name], rebuilt(args), rebuilt(kwargs))
        if error is None:
            return [encoder.encode(result)]
        fault = runner.describer.describe(error)
        if fault["line"] is None:
            fault.update(self._definition(name))
        explained = fault["why"] not in (None, "other_version")
        return fault if explained else runner.causes.behind(error, [name]) or fault

    def _definition(self, name: str) -> Fault:
        function = self._runner.namespace.get(name)
        if (
            type(function) is not type(_apply)
            or function.__code__.co_filename not in self._runner.describer.cells
        ):
            return {}
        return self._runner.describer.place(function.__code__.co_filename, function.__code__.co_firstlineno)


def _apply(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Any:
    return function(*args, **(kwargs or {}))
