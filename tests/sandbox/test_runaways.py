"""Each of these costs only its own cell. All of them run under the sandbox's memory limit."""

import os
import signal
import threading
import time
from dataclasses import replace

import pytest

from grader.core.code_errors import CodeError
from grader.sandbox import attempts, watchdog
from grader.sandbox.protocol import Call
from tests.sandbox.submissions import module, notebook, why

pytestmark = pytest.mark.usefixtures("confined")

SHORT = {"cell_seconds": 0.1}
IN_A_THREAD = "import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()"
RUNAWAYS = {
    "loop": ("while True: pass", "limit_time", SHORT),
    "loop in C": ("any(iter(int, 1))", "limit_time", SHORT),
    "loop that swallows all": (
        "while True:\n  try:\n    while True: pass\n  except: pass",
        "limit_time",
        SHORT,
    ),
    "loop without the timer": (
        "import signal\nsignal.setitimer(2, 0)\nwhile True: pass",
        "limit_time",
        SHORT,
    ),
    "sleep": ("import time\ntime.sleep(1000)", "limit_sleep", SHORT),
    "deadlock": ("import threading\nthreading.Event().wait()", "limit_sleep", SHORT),
    "stopping itself": ("import signal\nsignal.raise_signal(signal.SIGSTOP)", "limit_sleep", SHORT),
    "exit": ("exit()", "exit", {}),
    "sys.exit": ("import sys\nsys.exit(3)", "exit", {}),
    "os._exit": ("import os\nos._exit(0)", "limit_crash", {}),
    "segfault": ("import ctypes\nctypes.string_at(0)", "limit_crash", {}),
    "abort": ("import os\nos.abort()", "limit_crash", {}),
    "closing every file": ("import os\nos.closerange(0, 256)", "limit_crash", {}),
    "output flood": ("while True: print('a' * 10**5)", "limit_time", SHORT),
    "memory": ("kept = []\nwhile True: kept.append(bytes(10**6))", "limit_memory", {}),
    "memory in crumbs": ("kept = None\nwhile True: kept = [kept]", "limit_memory", {"memory_mb": 20}),
    "one big file": (
        "file = open('a', 'wb')\nwhile True: file.write(bytes(10**5))",
        "limit_disk",
        {"disk_mb": 1},
    ),
    "many files": (
        "for i in range(10**9): open(str(i), 'w').write('a' * 10**5)",
        "limit_disk",
        {"disk_mb": 1},
    ),
    "empty files": ("for i in range(10**9): open(str(i), 'w')", "limit_disk", {"disk_mb": 1}),
    "unnamed files": (
        "import tempfile, time\nkept = [tempfile.TemporaryFile() for _ in range(9)]\n"
        "if [file.write(bytes(900_000)) for file in kept]: time.sleep(9)",
        "limit_disk",
        {"disk_mb": 1},
    ),
    "nested folders": (
        "import os\nwhile True: os.mkdir('a' * 99); os.chdir('a' * 99)",
        "limit_disk",
        {"disk_mb": 1},
    ),
    "threads": (
        "import threading, time\nfor _ in range(400): threading.Thread(target=time.sleep, args=[99]).start()",
        "limit_memory",
        {},
    ),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_costs_only_its_cell(sandbox, name):
    source, reason, limits = RUNAWAYS[name]
    later = "z = x + open('b', 'w').write('ab')\ndef f(): return 4"
    outcome = sandbox.run(notebook("x = 1", f"{source}\ny = 2", later, calls=[()], **limits))
    assert (outcome.values["x"], outcome.values["z"], outcome.returns) == (1, 3, (4,))
    assert list(outcome.failures) == ["y"]
    assert (why(outcome.failures["y"]), outcome.failures["y"].cell) == (reason, 2)


def test_a_loop_that_asks_for_input_costs_only_its_statement(sandbox):
    outcome = sandbox.run(notebook("while True:\n  try: x = int(input()); break\n  except: pass\ny = 2"))
    error = outcome.failures["x"]
    assert (outcome.values, why(error), error.obstacle.kind) == ({"y": 2}, "limit_input", "input")


def test_what_the_cell_did_before_the_loop_counts(sandbox):
    assert sandbox.run(notebook("x = 1\nwhile True: pass", **SHORT)).values == {"x": 1}


def test_in_a_module_a_limit_costs_only_its_statement(sandbox):
    source = "import os\nx = any(iter(int, 1))\ny = not x\nos._exit(1)\nexit()\nz = 3"
    outcome = sandbox.run(module(source, **SHORT))
    assert outcome.values == {"z": 3}
    assert (why(outcome.failures["y"]), outcome.failures["y"].line) == ("limit_time", 2)


def test_a_thread_left_running_does_not_hold_up_the_result(sandbox):
    assert sandbox.run(notebook(IN_A_THREAD, "x = 1")).values == {"x": 1}


def test_a_thread_is_blamed_for_the_harm_that_it_does_later(sandbox):
    start = "import os, threading\ngo = threading.Event()\n"
    start += "threading.Thread(target=lambda: go.wait() and os._exit(1)).start()"
    outcome = sandbox.run(notebook(start, "go.set()\n[t.join() for t in threading.enumerate()[1:]]\nx = 1"))
    assert (outcome.values, [error.cell for error in outcome.errors]) == ({"x": 1}, [1])


def test_an_innocent_thread_is_cleared(sandbox):
    start = "import os, threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()\nx = 1"
    outcome = sandbox.run(notebook(start, "os._exit(1)"))
    assert (outcome.values, [error.cell for error in outcome.errors]) == ({"x": 1}, [2])


def test_a_hanging_call_costs_only_its_group(sandbox):
    calls = [
        Call("f", (n,), group) for group, numbers in {"a": (1, 0, 2), "b": (3,)}.items() for n in numbers
    ]
    outcome = sandbox.run(
        notebook("x = 1\ndef f(n):\n    while not n: pass\n    return n", calls=calls, **SHORT)
    )
    assert [r.type if isinstance(r, CodeError) else r for r in outcome.returns] == [
        1,
        "Timeout",
        "Timeout",
        3,
    ]
    assert (outcome.returns[1].line, outcome.values["x"]) == (2, 1)


def test_a_value_that_hangs_when_read(sandbox):
    source = "class D(dict):\n    def items(self):\n        while True: pass\nx, y = D(), 2"
    outcome = sandbox.run(notebook(source, **SHORT))
    assert (outcome.values, why(outcome.failures["x"])) == ({"y": 2}, "limit_time")


def test_the_budget_ends_many_loops_and_keeps_what_came_before(sandbox):
    cells = ["x = 1\ndef f(): return 2", *["while True: pass"] * 50, "y = 2"]
    outcome = sandbox.run(notebook(*cells, calls=[()], cell_seconds=0.05, submission_seconds=0.12))
    assert [why(error) for error in outcome.errors] == ["limit_time", "limit_time", "limit_budget"]
    assert (outcome.values["x"], outcome.returns, why(outcome.failures["y"])) == (1, (2,), "limit_budget")


def test_the_budget_ends_many_slow_cells(sandbox):
    cells = ["import time\nx = 1", *["time.sleep(0.1)"] * 100, "y = 2"]
    outcome = sandbox.run(notebook(*cells, submission_seconds=0.15))
    assert (outcome.values, why(outcome.failures["y"])) == ({"x": 1}, "limit_budget")


def test_crashes_are_counted(sandbox, monkeypatch):
    monkeypatch.setattr(attempts, "MAX_HALTS", 3)
    outcome = sandbox.run(notebook("import os\nx = 1", *["os._exit(1)"] * 20, "y = 2"))
    assert (outcome.values, len(outcome.errors)) == ({"x": 1}, 4)


def test_waiting_for_the_processor_is_not_charged(sandbox, monkeypatch):
    """The process is made to look as it does on a busy machine: ready to run, but getting no time."""
    real = watchdog.usage
    monkeypatch.setattr(watchdog, "usage", lambda pid: replace(real(pid), waiting=False))
    assert sandbox.run(notebook("import time\ntime.sleep(0.5)\nx = 1", cell_seconds=0.05)).values == {"x": 1}


def test_a_kill_from_outside_is_not_held_against_the_student(sandbox):
    def kill_once():
        for _ in range(2000):
            if found := list(sandbox._scratch.root.glob("run-*/work/pid-*")):
                os.kill(int(found[0].name[4:]), signal.SIGKILL)
                return killed.set()
            time.sleep(0.005)
        return None

    killed = threading.Event()
    sandbox.run(notebook("x = 0"))  # Makes the scratch folder that the thread watches.
    threading.Thread(target=kill_once).start()
    outcome = sandbox.run(
        notebook("import os, time\nopen(f'pid-{os.getpid()}', 'w')\ntime.sleep(0.5)\nx = 1")
    )
    assert (killed.wait(5), outcome.values, outcome.errors) == (True, {"x": 1}, ())


def test_preloaded_packages_use_neither_time_nor_memory_of_the_students(sandbox):
    outcome = sandbox.run(notebook("import pandas\nx = len(bytes(30 * 2**20))", memory_mb=40, **SHORT))
    assert outcome.errors == ()
