"""Waits for a reply, and ends the wait if the student's process passes a limit."""

import json
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.sandbox import folders
from grader.sandbox.launch import Process
from grader.sandbox.protocol import Limits, SandboxError
from grader.sandbox.scratch import has_room
from grader.sandbox.usage import unlinked_bytes, usage
from grader.sandbox.worker import wire

MAX_THREADS = 200
SLEEP_FACTOR = 2
"""A cell may wait this many times its CPU time."""

_TICK = 0.05
_START_SECONDS = 600
_TIMER_SLACK = 0.5
"""The process's own timer is exact and normally comes first."""
_WALL_FACTOR = 3
"""Where CPU time cannot be seen from outside."""
_STARVED_FACTOR = 200
_MAX_CONTAINERS = 2_500_000
"""Each takes the grader some 70 bytes once it is parsed."""
_TIMER_SIGNALS = {-getattr(signal, name, 0) for name in ("SIGPROF", "SIGXCPU")} - {0}


@dataclass(frozen=True)
class Halt:
    limit: str
    """A key of `replies.LIMITS`, or `killed` if something other than the grader ended the process."""
    position: wire.Position
    thread_starter: wire.Position


class Watchdog:
    """Owns one student process until `end`."""

    def __init__(self, process: Process, scratch: Path, limits: Limits, disk_bytes: int) -> None:
        self.seconds = 0.0
        """Used so far, on the processor or asleep."""
        self._process, self._scratch, self._limits = process, scratch, limits
        self._disk = disk_bytes
        self._buffer = bytearray()
        self._mark = os.urandom(8).hex().encode()
        self._ready = False
        self._exit_code: int | None = None
        self._cpu = 0.0

    def ask(self, request: dict[str, Any], allowance: float) -> dict[str, Any] | Halt:
        self._process.send(wire.framed({**request, "mark": self._mark}))
        if not self._ready:
            self._await_ready()
        line = self._await_line(self.seconds + allowance)
        if isinstance(line, Halt):
            return line
        reply = _parsed(line)
        if not isinstance(reply, dict):
            return self.halt("crash")
        if "fault" in reply:
            raise SandboxError(f"the sandbox failed: {str(reply['fault'])[:300]}")
        if (
            reply.get("limit") == "disk"
            and not has_room(self._scratch)
            and not self._over_disk(self._disk // 10)
        ):
            raise SandboxError(f"the disk that holds {self._scratch.parent.parent} is full")
        return self.halt(reply["limit"]) if reply.get("limit") in ("memory", "disk", "input") else reply

    def end(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0
            self._exit_code = self._process.end()
        return self._exit_code

    def halt(self, limit: str) -> Halt:
        return Halt(limit, *self._positions())

    def _positions(self) -> tuple[wire.Position, wire.Position]:
        numbers = wire.PROGRESS.unpack(self._process.progress().ljust(wire.PROGRESS.size, b"\0"))
        return numbers[:3], numbers[3:]

    def _take_line(self) -> bytes:
        line, _, self._buffer = self._buffer.partition(b"\n")
        return bytes(line)

    def _await_ready(self) -> None:
        """No student code has run yet, so whatever goes wrong here is the grader's fault."""
        while b"\n" not in self._buffer:
            if not (data := self._process.receive(_START_SECONDS)):
                raise SandboxError(f"the student's process did not start (exit code {self.end()})")
            self._buffer += data
        if (line := self._take_line()) != wire.READY:
            raise SandboxError(f"the student's process did not start: {line[:300].decode(errors='replace')}")
        self._ready = True

    def _await_line(self, deadline: float) -> bytes | Halt:
        stopwatch = _Stopwatch()
        line = self._take_reply()
        while line is None:
            data = self._process.receive(_TICK)
            if data == b"":
                return self._ended()
            if data:
                self._buffer += data
                if len(self._buffer) > wire.MAX_REPLY_BYTES:
                    return self.halt("crash")
                line = self._take_reply() if b"\n" in data else None
            if line is None and stopwatch.is_due() and (limit := self._passed(stopwatch, deadline)):
                return self.halt(limit)
        return line

    def _take_reply(self) -> bytes | None:
        """Lines without the mark are dropped."""
        start = self._buffer.find(self._mark)
        del self._buffer[: start if start >= 0 else self._buffer.rfind(b"\n") + 1]
        return self._take_line().removeprefix(self._mark) if b"\n" in self._buffer else None

    def _ended(self) -> Halt:
        positions, now = self._positions(), usage(self._process.pid)
        code = self.end()
        if code in _TIMER_SIGNALS:
            return Halt("time", *positions)
        return Halt("killed" if code == -9 and now and now.exiting else "crash", *positions)

    def _passed(self, stopwatch: "_Stopwatch", deadline: float) -> str | None:
        elapsed, now = stopwatch.lap(self._positions()[0]), usage(self._process.pid)
        if now is None:
            cpu, asleep = elapsed / _WALL_FACTOR, 0.0
        else:
            # The first reading includes start-up, which is not the student's.
            cpu = min(now.cpu_seconds - self._cpu, elapsed * now.threads + _TICK)
            asleep = max(0.0, elapsed - cpu) if now.waiting else 0.0
            self._cpu = now.cpu_seconds
        stopwatch.cpu += cpu
        stopwatch.asleep += asleep
        self.seconds += cpu + asleep / SLEEP_FACTOR
        allowed = self._limits.cell_seconds
        if stopwatch.cpu > allowed + _TIMER_SLACK:
            return "time"
        if stopwatch.asleep > allowed * SLEEP_FACTOR:
            return "sleep"
        if now and now.threads > MAX_THREADS:
            return "threads"
        if self._over_disk(self._disk):
            return "disk"
        if stopwatch.wall > _STARVED_FACTOR * max(allowed, 1):
            raise SandboxError("the machine is too busy to run the submission")
        return "budget" if self.seconds > deadline else None

    def _over_disk(self, limit: int) -> bool:
        return folders.size(str(self._scratch), limit) + unlinked_bytes(self._process.pid) > limit


def _parsed(line: bytes) -> object:
    if len(line) > _MAX_CONTAINERS and line.count(b"[") + line.count(b"{") > _MAX_CONTAINERS:
        return None
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


class _Stopwatch:
    """The time spent at one position."""

    def __init__(self) -> None:
        self.cpu = self.asleep = self.wall = 0.0
        self._position = wire.NOWHERE
        self._last = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._last >= _TICK * 0.9

    def lap(self, position: wire.Position) -> float:
        if position != self._position:
            self.cpu = self.asleep = self.wall = 0.0
            self._position = position
        now = time.monotonic()
        # A long gap means that the grader itself was held up or the laptop slept.
        elapsed, self._last = min(now - self._last, 10 * _TICK), now
        self.wall += elapsed
        return elapsed
