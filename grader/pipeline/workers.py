"""Spreads trusted work over forked processes, which inherit all that is already loaded and compiled."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol, TypeVar

from grader.core.errors import GraderError, UnfinishedError

T = TypeVar("T")
R = TypeVar("R")
S = TypeVar("S")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], total: int, label: str) -> Iterable[T]: ...


def quietly(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    return items


def each(work: Callable[[T], R], items: Sequence[T], processes: int) -> Iterator[R]:
    """`spread` for work that needs no setting up."""
    return spread(nullcontext, lambda some, _: list(map(work, some)), items, processes)


def spread(
    set_up: Callable[[], AbstractContextManager[S]],
    work: Callable[[Sequence[T], S], list[R]],
    items: Sequence[T],
    processes: int,
) -> Iterator[R]:
    """The results, in any order. Each process sets up once, and works on a few items at a time."""
    processes = max(1, min(processes, len(items)))
    size = max(1, min(8, len(items) // (processes * 16)))
    chunks = (items[start : start + size] for start in range(0, len(items), size))
    if processes < 2 or not hasattr(os, "fork"):
        with set_up() as tool:
            for chunk in chunks:
                yield from work(chunk, tool)
        return
    context, children, busy = multiprocessing.get_context("fork"), [], []
    gc.freeze()  # or the collector would touch, and so copy, every inherited page
    try:
        for core in _cores(processes):
            ours, theirs = context.Pipe()
            children.append(context.Process(target=_serve, args=(set_up, work, theirs, os.getpid(), core)))
            children[-1].start()
            theirs.close()
            ours.send(next(chunks))
            busy.append(ours)
        while busy:
            for pipe in [pipe for ready in [wait(busy)] for pipe in busy if pipe in ready]:
                reply = _receive(pipe)
                pipe.send(more := next(chunks, None))
                if more is None:
                    busy.remove(pipe)
                yield from reply
    finally:
        for child in children:
            if busy:
                child.terminate()
        for child in children:
            child.join(10)
            child.kill()


def _cores(processes: int) -> Sequence[int | None]:
    """A worker and its sandbox take turns, so they share a core, unless there are cores to spare."""
    allowed = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    return allowed if len(allowed) == processes else [None] * processes


def _receive(pipe: Connection) -> list[Any]:
    try:
        reply = pipe.recv()
    except (EOFError, OSError):
        cause = (
            "a worker process died, perhaps for lack of memory. Run the command again; --jobs 1 needs least"
        )
        raise UnfinishedError(cause) from None
    if isinstance(reply, Exception):
        raise reply
    return list(reply)


def _serve(
    set_up: Callable[[], Any], work: Callable[..., Any], pipe: Connection, parent: int, core: int | None
) -> None:
    if core is not None:
        with suppress(OSError):
            os.sched_setaffinity(0, [core])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    try:
        with set_up() as tool:
            while chunk := pipe.recv():
                pipe.send(work(chunk, tool))
    except (GraderError, OSError, EOFError) as error:
        with suppress(OSError):
            pipe.send(error)
            pipe.recv()


def _end_with(parent: int) -> None:
    """A killed command must leave no worker behind that still writes reports."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(2)
    os._exit(1)
