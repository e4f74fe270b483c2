"""Student code is tried only against files, listeners and processes that these tests make."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import grader
from grader.core.errors import GraderError
from grader.sandbox import packages, protections
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import SandboxError
from tests.sandbox.submissions import notebook, why

pytestmark = pytest.mark.usefixtures("confined")

PACKAGE = Path(grader.__file__).parent
FILE_ACCESS = [
    "open(path).read()",
    "os.listdir(folder)",
    "open(path, 'a')",
    "open(folder + '/new', 'w')",
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.truncate(path, 0)",
    "os.remove(path)",
    "os.rename(path, 'mine')",
    "os.link(path, 'mine')",
    "os.symlink(path, 'link') or open('link').read()",
    "os.mkdir(folder + '/new')",
    "os.chmod(path, 0o777)",
    "os.symlink(path, 'link') or os.chmod('link', 0o777)",
    "os.chown(path, os.getuid(), -1)",
    "os.utime(path, (0, 0))",
    "os.setxattr(path, 'user.note', b'a')",
    "open('../../shared/new', 'w')",
]


def attempt(sandbox, code, **names):
    """With the system's own functions, since the stand-ins would send a write to a private copy."""
    setup = "import posix as os, socket, subprocess, sys\nfrom _io import open\n"
    setup += "\n".join(f"{k} = {v!r}" for k, v in names.items())
    outcome = sandbox.run(notebook(setup, f"x = {code}", "y = 1"))
    assert outcome.values == {"y": 1}, code
    return outcome.failures["x"]


@pytest.mark.parametrize("abi", [1, 2, 3, 4, 5, 6, 7])
def test_files_outside_are_closed_under_every_landlock_abi(abi, tmp_path, monkeypatch):
    if abi % 2:  # Such a template builds its rules in each fork.
        monkeypatch.setattr(packages, "to_preload", lambda *_: ("standard",))
    if abi > protections.kernel()[0]:
        pytest.skip("the kernel's Landlock is older")
    monkeypatch.setattr(protections, "kernel", lambda: (abi, True))
    secret = tmp_path / ".secret"
    secret.write_text("secret")
    before = secret.stat()
    with Sandbox() as sandbox:
        for code in FILE_ACCESS:
            assert why(attempt(sandbox, code, path=str(secret), folder=str(tmp_path))) in ("files", "refused")
        assert sandbox.run(notebook("open('a', 'w').close()\nx = open('a', 'w').write('ab')")).values == {
            "x": 2
        }
    assert (secret.stat().st_ctime_ns, list(tmp_path.iterdir())) == (before.st_ctime_ns, [secret])


def test_course_data_is_readable_and_stays_as_it_is():
    data = {"data/small.txt": b"ab", "data/large.txt": bytes(300_000)}
    cells = (
        "import os\nx = [len(open(f'data/{name}.txt').read()) for name in ('small', 'large')]",
        "open('data/small.txt', 'w').close()",
        "import posix\ny = posix.open('data/large.txt', os.O_WRONLY)",
        "z = posix.open('data/large.txt', os.O_RDONLY | os.O_TRUNC)",
    )
    with Sandbox(data=data) as sandbox:
        assert [sandbox.run(notebook(*cells)).values for _ in range(2)] == [{"x": [2, 300_000]}] * 2


def test_a_classmate_being_graded_at_the_same_time_is_out_of_reach(sandbox):
    with sandbox.open(
        notebook("import os\nopen('work', 'w').close()\nx = os.getcwd(), os.getpid()")
    ) as other:
        folder, pid = other.outcome.values["x"]
        assert why(attempt(sandbox, "open(folder + '/work')", folder=folder)) == "files"
        for part in ("environ", "mem", "cmdline", "maps", "cwd/work"):
            assert attempt(sandbox, f"open('/proc/{pid}/{part}')").type == "PermissionError"
        assert why(attempt(sandbox, f"os.kill({pid}, 15)")) == "process"
        assert attempt(sandbox, f"__import__('resource').prlimit({pid}, 0, (1, 1))").type == "PermissionError"
        assert attempt(sandbox, f"os.setpriority(0, {pid}, 5)").type == "PermissionError"
        assert attempt(sandbox, f"__import__('fcntl').fcntl(0, 8, {pid})").type == "PermissionError"
        assert is_running(pid)


def test_every_run_with_packages_reads_its_own_state_and_no_classmates(sandbox):
    own = "import numpy, os\nx = os.getpid(), int(open('/proc/self/stat').read().split()[0])"
    with sandbox.open(notebook(own)) as other:
        pid = other.outcome.values["x"][0]
        peek = f"try:\n    y = open('/proc/{pid}/stat').read()\nexcept PermissionError:\n    y = 'refused'"
        for _ in range(60):  # more than one ruleset serves
            values = sandbox.run(notebook(own, peek)).values
            assert values["x"][0] == values["x"][1]
            assert values["y"] == "refused"


def test_no_connection_is_made(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        for code in (
            f"socket.create_connection(('127.0.0.1', {port}))",
            f"__import__('urllib.request').request.urlopen('http://127.0.0.1:{port}')",
            "socket.socket(socket.AF_UNIX)",
        ):
            assert why(attempt(sandbox, code)) == "network"
        assert attempt(sandbox, "socket.socketpair(type=socket.SOCK_DGRAM)").type == "PermissionError"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "code",
    [
        "os.fork()",
        "subprocess.run(['true'])",
        "__import__('os').system('true')",
        "os.execv(sys.executable, ['python', '-V'])",
    ],
)
def test_no_process_is_started(sandbox, code):
    assert why(attempt(sandbox, code)) == "process"


def test_the_process_has_no_privileges_variables_or_open_files_of_ours(monkeypatch):
    monkeypatch.setenv("GRADER_SECRET", "secret")
    monkeypatch.setenv("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH", "/usr/lib"))
    source = "import os\nx = os.getpid()\ny = dict(os.environ)"
    with Sandbox() as sandbox, sandbox.open(notebook(source)) as session:
        process = Path(f"/proc/{session.outcome.values['x']}")
        status = dict(
            line.split(":\t") for line in (process / "status").read_text().splitlines() if ":\t" in line
        )
        assert (int(status["CapPrm"], 16) & ~4, status["NoNewPrivs"], status["Seccomp"]) == (0, "1", "2")
        assert not session.outcome.values["y"].keys() & {"GRADER_SECRET", "LD_LIBRARY_PATH"}
        assert b"secret" not in (process / "environ").read_bytes()
        kinds = sorted(str(path.readlink()).partition(":")[0] for path in (process / "fd").iterdir())
        unnamed = (
            "/memfd"
            if hasattr(os, "memfd_create")
            else f"{(process / 'cwd').readlink().parent}/.progress (deleted)"
        )
        assert kinds == sorted(["/dev/null"] * 3 + [unnamed, "socket"])


INSIDE_THE_COURSE = """
import json, sys
from pathlib import Path
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import *
tries = json.loads(sys.argv[1])
cells = tuple(Cell(f"import os, runpy; v{i} = {code}", i + 1) for i, code in enumerate(tries))
job = Job(Program("notebook", "a.ipynb", cells), tuple(f"v{i}" for i in range(len(tries))), (), 0, Limits())
with Sandbox(hidden=[Path.cwd()]) as sandbox:
    outcome = sandbox.run(job)
found = {**outcome.values, **{name: error.type for name, error in outcome.failures.items()}}
print(json.dumps([found[name] for name in job.names]))
"""


def python_for(user):
    """One that this user may run."""
    check = ["-c", "import sys, venv, ctypes; assert sys.version_info >= (3, 11)"]
    for python in (sys.executable, "/usr/bin/python3"):
        try:
            subprocess.run([python, *check], user=user, cwd="/", check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    return pytest.skip("no Python that another user may run")


@pytest.mark.parametrize(("install", "user"), [("wheel", None), ("editable", None), ("wheel", 65534)])
def test_a_venv_inside_the_course(install, user):
    if user and os.geteuid():
        pytest.skip("the other cases already run without root")
    with tempfile.TemporaryDirectory() as temporary:
        course = Path(temporary)
        course.chmod(0o755)
        subprocess.run([python_for(user), "-m", "venv", "--without-pip", course / ".venv"], check=True)
        site = next(course.glob(".venv/lib/*/site-packages"))
        home = site if install == "wheel" else course / "checkout"
        shutil.copytree(PACKAGE / "sandbox", home / "grader/sandbox")
        shutil.copytree(PACKAGE / "core", home / "grader/core")
        shutil.copy(PACKAGE / "__init__.py", home / "grader")
        (site / "grader.pth").write_text(str(home))
        solution = home / ("grader/bundled/solutions/a.py" if install == "wheel" else "solutions/a.py")
        for file in (solution, home / "grader/topics/a.py", course / "answers.py", site / "installed.py"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("n = 1")
        tries = {
            "__import__('installed').n": 1,
            "os.makedirs('a/b')": None,
            "__import__('answers').n": "ModuleNotFoundError",
            "__import__('grader.topics.a')": "ModuleNotFoundError",
            f"open('{course}/answers.py').read()": "PermissionError",
            f"os.listdir('{course}')": "PermissionError",
            f"open('{solution}').read()": "PermissionError",
            f"runpy.run_path('{home}/grader/topics/a.py')": "PermissionError",
        }
        command = [course / ".venv/bin/python", "-c", INSIDE_THE_COURSE, json.dumps(list(tries))]
        environment = {k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"}
        done = subprocess.run(command, cwd=course, user=user, env=environment, capture_output=True, text=True)
    assert json.loads(done.stdout or "null") == list(tries.values()), done.stderr


GRADING_FOR_EVER = """
import sys
from grader.sandbox import protections
from grader.sandbox.host import Sandbox
from tests.sandbox.submissions import notebook
protections.can_fork = lambda: sys.argv[1] == "fork"
source = "import os, time\\nopen(f'pid-{os.getpid()}-{os.getppid()}', 'w')\\ntime.sleep(60)"
Sandbox(unconfined=True).run(notebook(source, cell_seconds=60))
"""


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.01)
    return pytest.fail("it did not happen")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("how", ["fork", "fresh"])
def test_nothing_is_left_when_the_grader_is_killed(tmp_path, how):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    root = Path(__file__).parents[2]
    with subprocess.Popen(
        [sys.executable, "-c", GRADING_FOR_EVER, how], env=environment, cwd=root
    ) as grading:
        try:
            pids = eventually(lambda: list(tmp_path.glob("*/run-*/work/pid-*")))[0].name.split("-")[1:]
        finally:
            grading.kill()
    assert eventually(lambda: not any(map(is_running, pids)) and not list(tmp_path.iterdir()))


def test_a_lost_template_is_our_fault_and_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Sandbox() as sandbox:
        source = "import os, subprocess\nx = os.getppid(), subprocess.Popen(['sleep', '60']).pid"
        session = sandbox.open(notebook(source, processes=1))
        template, child = session.outcome.values["x"]
        os.kill(template, signal.SIGKILL)
        eventually(lambda: not is_running(template))
        with pytest.raises(SandboxError):
            session.close()
        eventually(lambda: not is_running(child))
        assert sandbox.run(notebook("x = 1", processes=1)).values == {"x": 1}
    assert not list(tmp_path.iterdir())


def test_no_place_for_scratch_folders_is_our_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with Sandbox() as sandbox, pytest.raises(SandboxError):
        sandbox.run(notebook("x = 1"))


def test_a_kernel_without_landlock_needs_the_flag_and_keeps_the_rest(monkeypatch):
    monkeypatch.setattr(protections, "kernel", lambda: (0, True))
    with pytest.raises(GraderError, match=r"lacking: files\).*Landlock.*--unconfined"):
        Sandbox()
    with Sandbox(unconfined=True) as sandbox:
        assert sandbox.protections == {"files": False, "network": True, "processes": True, "memory": True}
        assert why(attempt(sandbox, "socket.socket()")) == "network"
