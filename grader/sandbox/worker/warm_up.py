"""Fixed cells that the template runs. Otherwise each fork would copy pages as Python warms up."""

import linecache
import os
from typing import Any

from grader.sandbox.worker import current, shell, wire
from grader.sandbox.worker.reporting import Reporter
from grader.sandbox.worker.running import Runner

_CELLS = (
    "import math\nshare = 3 / 5",
    "counts = {'a': [1, 2.5]}",
    "def score(items, table):\n    return max(items, key=lambda x: math.prod(table[y] for y in x))",
)
_ROUNDS = 4


def warm_up() -> None:
    job: dict[str, Any] = {
        "kind": "notebook",
        "cells": [(source, number, None) for number, source in enumerate(_CELLS, 1)],
        "order": tuple(range(len(_CELLS))),
        "names": ("share", "counts", "score"),
        "calls": [("score", ["tuple", ["list", "a"], ["dict", "a", 0.5]], None)] * 3,
        "disk_bytes": 2**60,
        "cell_seconds": 0,
        "scratch": os.devnull,
        "skips": {},
        "forbidden": {},
        "stop": None,
    }
    job |= dict.fromkeys(("never_run", "ran_through", "moved", "figures"), ())
    nowhere = os.open(os.devnull, os.O_RDWR)
    current.line = wire.Line(nowhere, nowhere)
    for _ in range(_ROUNDS):
        runner = Runner(job, {"__name__": "__main__"}, [])
        runner.run()
        current.line.send(Reporter(job, runner).report())
    os.close(nowhere)
    linecache.clearcache()
    if shell.is_running():
        shell.instance().history_manager.reset(new_session=False)
        shell.instance().reset(new_session=True)
