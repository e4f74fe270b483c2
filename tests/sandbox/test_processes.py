"""With `limits.processes`, children are confined like their parent and share its limits."""

import socket
from pathlib import Path

import pytest

from grader.core.code_errors import Obstacle
from tests.sandbox.submissions import notebook, obstacles, why

pytestmark = pytest.mark.usefixtures("confined")

CHILDREN = (
    "import os, time\nfor _ in range({count}):\n    if not os.fork():\n        {work}\n        os._exit(0)\n"
)
SHARED_LIMITS = {
    "limit_time": (3, "any(iter(int, 1))", {"cell_seconds": 0.3}),
    "limit_memory": (3, "kept = bytearray(b'a') * (30 << 20); time.sleep(60)", {"memory_mb": 60}),
    "limit_disk": (3, "open(str(os.getpid()), 'wb').write(bytes(900_000)); time.sleep(60)", {"disk_mb": 1}),
    "limit_sleep": (1, "time.sleep(60)", {"cell_seconds": 0.2}),
    "limit_processes": (12, "time.sleep(60)", {}),
}


@pytest.mark.parametrize("limit", SHARED_LIMITS)
def test_children_count_against_the_same_limits(sandbox, limit):
    count, work, limits = SHARED_LIMITS[limit]
    # One statement, since a limit is charged to the one that is running when it is passed.
    source = CHILDREN.format(count=count, work=work) + "else:\n    y = os.wait()"
    outcome = sandbox.run(notebook("x = 1", source, "z = 2", processes=4, **limits))
    assert (outcome.values["x"], outcome.values["z"], why(outcome.errors[0])) == (1, 2, limit)


def test_too_many_processes_are_an_obstacle(sandbox):
    source = "import multiprocessing, time\nx = multiprocessing.Pool(6).map(time.sleep, [60])"
    assert sandbox.run(notebook(source, processes=2)).failures["x"].obstacle == Obstacle("process")


def test_too_many_processes_in_the_background_cost_no_later_point(sandbox):
    source = CHILDREN.format(count=6, work="time.sleep(60)")
    outcome = sandbox.run(notebook(source, "y = os.wait()", "z = 2", processes=2))
    assert ("process", "") in obstacles(outcome)
    assert outcome.values.get("z") == 2 or outcome.failures["z"].obstacle == Obstacle("process")


def test_no_child_outlives_the_run(sandbox):
    cells = (
        "import os, subprocess\nx = [subprocess.Popen(['sleep', '60'], start_new_session=True).pid]",
        "more = !setsid nohup sleep 60 > /dev/null 2>&1 & echo $!\nx += more",
        "y = [os.getpgid(int(pid)) == os.getpid() for pid in x]",
    )
    values = sandbox.run(notebook(*cells, processes=4)).values
    assert values["y"] == [True, True]
    assert not any(Path(f"/proc/{pid}").exists() for pid in values["x"])


def test_a_crash_is_seen_while_a_child_lives(sandbox):
    outcome = sandbox.run(
        notebook(CHILDREN.format(count=1, work="time.sleep(60)") + "os._exit(1)", processes=2)
    )
    assert why(outcome.errors[0]) == "limit_crash"


def test_a_child_is_confined(sandbox, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    mode = secret.stat().st_mode
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        sandbox.open(notebook("import os\nx = os.getpid()")) as other,
    ):
        port, pid = listener.getsockname()[1], other.outcome.values["x"]
        scripts = [
            f"cat {secret}",
            f"echo a > {secret}",
            f"echo a > /dev/tcp/127.0.0.1/{port}",
            f"kill {pid}",
        ]
        cells = (
            f"import os, subprocess\nx = [subprocess.call(['bash', '-c', script]) for script in {scripts}]",
            f"subprocess.call(['chmod', '777', '{secret}'])",
            f"y = os.kill({pid}, 15)",
        )
        outcome = sandbox.run(notebook(*cells, processes=4))
        assert Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    assert (all(outcome.values["x"]), outcome.failures["y"].type) == (True, "PermissionError")
    assert (secret.read_text(), secret.stat().st_mode) == ("secret", mode)


def test_a_started_program_gains_no_privileges(sandbox):
    with sandbox.open(
        notebook("import subprocess\nx = subprocess.Popen(['sleep', '60']).pid", processes=1)
    ) as run:
        lines = Path(f"/proc/{run.outcome.values['x']}/status").read_text().splitlines()
    status = dict(line.split(":\t") for line in lines if ":\t" in line)
    assert (int(status["CapPrm"], 16) & ~4, status["NoNewPrivs"], status["Seccomp"]) == (0, "1", "2")


def test_what_a_child_meets_is_recorded(sandbox):
    cells = (
        "import multiprocessing",
        "def g(name):\n    try: return open(name).read()\n    except OSError: return ''",
        "with multiprocessing.Pool(1) as pool: x = pool.map(g, ['absent.csv'])",
        "!no_such_program",
    )
    found = obstacles(sandbox.run(notebook(*cells, processes=4)))
    assert found == [("command", "no_such_program"), ("path", "absent.csv")]
