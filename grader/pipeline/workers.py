"""Spreads trusted work over forked processes, which inherit all that is already loaded and compiled."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from grader.errors import GraderError, UnfinishedError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], total: int, label: str) -> Iterable[T]: ...


def quietly(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    return items


def each(work: Callable[[T], R], items: Sequence[T], processes: int) -> Iterator[R]:
    """`spread` for work that needs no setting up."""
    return spread(lambda: nullcontext(work), items, processes)


def spread(
    worker: Callable[[], AbstractContextManager[Callable[[T], R]]], items: Sequence[T], processes: int
) -> Iterator[R]:
    """The result for each item, in any order. Each process enters `worker()` once."""
    processes = min(processes, len(items))
    if processes < 2 or not hasattr(os, "fork"):
        with worker() as work:
            yield from map(work, items)
        return
    import multiprocessing
    from multiprocessing.connection import wait

    size = max(1, min(8, len(items) // (processes * 16)))
    chunks = (range(start, min(start + size, len(items))) for start in range(0, len(items), size))
    context, children, busy = multiprocessing.get_context("fork"), [], []
    gc.freeze()  # or the collector would touch, and so copy, every inherited page
    try:
        for _ in range(processes):
            ours, theirs = context.Pipe()
            children.append(context.Process(target=_serve, args=(worker, items, theirs, os.getpid())))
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
    worker: Callable[[], AbstractContextManager[Callable[[T], R]]],
    items: Sequence[T],
    pipe: "Connection",
    parent: int,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    try:
        with worker() as work:
            while chunk := pipe.recv():
                pipe.send([work(items[index]) for index in chunk])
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
