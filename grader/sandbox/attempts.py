"""Runs a submission again and again, each time without what stopped it, until it gets through."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeAlias

from grader.sandbox.protocol import Job, Outcome
from grader.sandbox.replies import BadReplyError, Reader, Report
from grader.sandbox.watchdog import Halt, Watchdog
from grader.sandbox.worker import wire
from grader.sandbox.worker.values import Encoder

MAX_HALTS = 60
"""Crashes take no time, so they are counted."""
_REPEATS_FACTOR = 3
"""All runs together may take this many times the budget, as each repeats the cells that work."""
_LAST_ATTEMPTS = 3

Launcher: TypeAlias = Callable[[Job], AbstractContextManager[tuple[Watchdog, dict[str, Any]]]]
"""Starts a process for a job; also gives what that process must know of its surroundings."""


@dataclass(frozen=True)
class Order:
    cells: tuple[int, ...]
    never_run: tuple[int, ...] = ()


def encoded_call(
    function: str, args: Sequence[Any], kwargs: Mapping[str, Any] | None = None
) -> tuple[Any, ...]:
    encode = Encoder().encode
    arguments = ["tuple", *map(encode, args)], encode(dict(kwargs)) if kwargs else None
    if opaque := _first_opaque(["tuple", *arguments]):
        reason = "is too large" if opaque[2] == "too_large" else "is no plain value"
        raise TypeError(f"an argument for {function} cannot be sent to student code: {opaque[1]} {reason}")
    return function, *arguments


def _first_opaque(encoded: list[Any]) -> list[Any] | None:
    if encoded[0] == "opaque":
        return encoded
    for item in encoded:
        if type(item) is list and (found := _first_opaque(item)):
            return found
    return None


class Attempts:
    """What has been learnt about one submission; it holds for every order of its cells."""

    def __init__(self, job: Job, launch: Launcher, reader: Reader) -> None:
        self.job, self.launch, self.reader = job, launch, reader
        self._calls = [encoded_call(call.function, call.args) for call in job.calls]
        self._skips: dict[wire.Position, str] = {}
        self._stop: wire.Position | None = None
        self._suspects: dict[wire.Position, wire.Position] = {}
        """By the place of a halt, the statement whose thread was running then."""
        self._killed: set[wire.Position] = set()
        self._halts = self._halts_over_budget = 0
        self._wasted = self._total = 0.0

    @property
    def over_budget(self) -> bool:
        return self._halts_over_budget > 0

    def request(self, order: Order) -> dict[str, Any]:
        job = self.job
        return {
            "kind": job.program.kind,
            "cells": [(_unix_lines(c.source), c.number, c.execution_count) for c in job.program.cells],
            "order": order.cells,
            "never_run": order.never_run,
            "ran_through": [at for at, cell in enumerate(job.program.cells) if cell.ran_through],
            "names": job.names,
            "calls": self._calls,
            "skips": self._skips,
            "stop": self._stop,
            "seed": job.seed,
            "cell_seconds": job.limits.cell_seconds,
            "process_seconds": 2 * (job.limits.budget + job.limits.cell_seconds) + 60,
            "memory_mb": job.limits.memory_mb,
            "disk_mb": job.limits.disk_mb,
            "moved": (),
            "stay": False,
        }

    def run(self, order: Order, moved: Sequence[int] = ()) -> Report:
        """The report says whether it matters where the `moved` cells are run."""
        while True:
            result = self._attempt({**self.request(order), "moved": moved})
            if isinstance(result, Report):
                return result
            if not self._learn(result):
                return self._all_lost(result)

    def _attempt(self, request: dict[str, Any]) -> Report | Halt:
        job = self.job
        with self.launch(job) as (watchdog, surroundings):
            reply = watchdog.ask(
                {**request, **surroundings}, job.limits.budget * (1.5 if self.over_budget else 1)
            )
            self._total += watchdog.seconds
            if isinstance(reply, Halt):
                return reply
            try:
                return self.reader.report(reply, job.names, len(job.calls), len(job.program.cells))
            except BadReplyError:
                return watchdog.halt("crash")

    def _learn(self, halt: Halt) -> bool:
        """False if no further attempt would get any further."""
        position, limits = halt.position, self.job.limits
        if halt.limit == "killed" and position not in self._killed:
            self._killed.add(position)  # Perhaps the machine ran short of memory through someone else.
            return True
        if position in self._skips or not self._is_possible(position):
            return False
        self._halts += 1
        self._wasted += limits.cell_seconds if halt.limit in ("time", "sleep") else 0
        limit = "memory" if halt.limit == "killed" else halt.limit
        used_up = self._wasted > limits.budget or self._total > _REPEATS_FACTOR * limits.budget
        if limit == "budget" or used_up or self._halts > MAX_HALTS:
            self._halts_over_budget += 1
            self._stop_at(position)
            return self._halts_over_budget <= _LAST_ATTEMPTS
        self._skip(self._culprit(halt), limit)
        return True

    def _is_possible(self, position: wire.Position) -> bool:
        job = self.job
        lengths = {wire.CELL: len(job.program.cells), wire.VALUE: len(job.names), wire.CALL: len(job.calls)}
        return 0 <= position[1] < lengths.get(position[0], 0)

    def _culprit(self, halt: Halt) -> wire.Position:
        """A thread left running is suspected first, and cleared if the same happens without it."""
        position, starter = halt.position, halt.thread_starter
        if position in self._suspects:
            self._skips.pop(self._suspects[position], None)
        elif starter != position and starter[0] == wire.CELL and starter not in self._skips:
            self._suspects[position] = starter
            return starter
        return position

    def _skip(self, position: wire.Position, limit: str) -> None:
        self._skips[position] = limit
        phase, index, _ = position
        if phase == wire.CALL:
            halted = self.job.calls[index]
            for later, call in enumerate(self.job.calls[index:], index):
                if (call.function, call.group) == (halted.function, halted.group):
                    self._skips[wire.CALL, later, 0] = limit

    def _stop_at(self, position: wire.Position) -> None:
        """Nothing after this is tried in its phase; what came before still counts."""
        phase, index, part = position
        if phase == wire.CELL and part != wire.PARSING:
            self._stop = position
            return
        self._skips[position] = "budget"
        if phase == wire.CALL:
            for later in range(index, len(self.job.calls)):
                self._skips.setdefault((wire.CALL, later, 0), "budget")

    def _all_lost(self, halt: Halt) -> Report:
        error = self.reader.limit("crash" if halt.limit == "killed" else halt.limit)
        failures = dict.fromkeys(self.job.names, error)
        return Report(Outcome({}, failures, (error,) * len(self.job.calls), errors=(error,)))


def _unix_lines(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n") if "\r" in source else source
