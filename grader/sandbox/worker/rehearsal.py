"""Fixed cells that the template runs. Otherwise each fork would copy pages as Python warms up."""

import linecache
import os
from typing import Any

from grader.sandbox.worker import wire
from grader.sandbox.worker.running import Runner
from grader.sandbox.worker.serving import Reporter
from grader.sandbox.worker.shell import ZMQInteractiveShell

_CELLS = (
    "import math\nshare = 3 / 5",
    "counts = {'a': [1, 2.5]}",
    "def score(items, table):\n    return max(items, key=lambda x: math.prod(table[y] for y in x))",
)
_ROUNDS = 4


def rehearse() -> None:
    job: dict[str, Any] = {
        "kind": "notebook",
        "cells": [(source, number, None) for number, source in enumerate(_CELLS, 1)],
        "order": tuple(range(len(_CELLS))),
        "names": ("share", "counts", "score"),
        "calls": [("score", ["tuple", ["list", "a"], ["dict", "a", 0.5]], None)] * 3,
        "scratch": os.devnull,
        "disk_bytes": 2**60,
        "cell_seconds": 0,
        "skips": {},
        "stop": None,
    } | dict.fromkeys(("never_run", "ran_through", "moved"), ())
    nowhere = os.open(os.devnull, os.O_WRONLY)
    line = wire.Line(nowhere, nowhere)
    for _ in range(_ROUNDS):
        shell = ZMQInteractiveShell({"__name__": "__main__", "In": [""], "Out": {}})
        runner = Runner(job, shell, line)
        runner.run()
        reporter = Reporter(job, runner, line)
        line.send({**reporter.answer(job), **reporter.summary(shell)})
    os.close(nowhere)
    linecache.clearcache()
