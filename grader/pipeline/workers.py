"""Spreads trusted work over forked processes, which inherit all that is already loaded and compiled."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from grader.core.errors import GraderError, UnfinishedError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")
Worker: TypeAlias = Callable[[], AbstractContextManager[Callable[[T], R]]]
"""Sets up a function that does one item."""


class Progress(Protocol):
    def __call__(self, items: Iterable[T], total: int, label: str) -> Iterable[T]: ...


def quietly(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    return items


def each(work: Callable[[T], R], items: Sequence[T], processes: int) -> Iterator[R]:
    """`spread` for work that needs no setting up."""
    return spread(lambda: nullcontext(work), items, processes)


def spread(worker: Worker[T, R], items: Sequence[T], processes: int) -> Iterator[R]:
    """The result for each item, in any order. Each process enters `worker()` once."""
    processes = max(1, min(processes, len(items)))
    size = max(1, min(8, len(items) // (processes * 16)))
    chunks = (slice(start, start + size) for start in range(0, len(items), size))
    if processes < 2 or not hasattr(os, "fork"):
        with worker() as work:
            yield from map(work, items)
        return
    import multiprocessing
    from multiprocessing.connection import wait

    context, children, busy = multiprocessing.get_context("fork"), [], []
    gc.freeze()  # or the collector would touch, and so copy, every inherited page
    try:
        for core in _cores(processes):
            ours, theirs = context.Pipe()
            children.append(context.Process(target=_serve, args=(worker, items, theirs, os.getpid(), core)))
            children[-1].start()
            theirs.close()
            ours.send(next(chunks))
            busy.append(ours)
        while busy:
            for pipe in [pipe for ready in [wait(busy)] for pipe in busy if pipe in ready]:
                reply = _receive(pipe)
                pipe.send(chunk := next(chunks, None))
                if chunk is None:
                    busy.remove(pipe)
                yield from reply
    finally:
        gc.unfreeze()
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


def _receive(pipe: "Connection") -> list[Any]:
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
    worker: Worker[T, R], items: Sequence[T], pipe: "Connection", parent: int, core: int | None
) -> None:
    if core is not None:
        with suppress(OSError):
            os.sched_setaffinity(0, [core])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    try:
        with worker() as work:
            while chunk := pipe.recv():
                pipe.send([work(item) for item in items[chunk]])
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
