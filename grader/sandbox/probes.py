"""Tries each protection with real code in the sandbox, on a file and a listener made for the purpose."""

import os
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.core.code_errors import Obstacle
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Cell, Job, Limits, Outcome, Program

USUAL_PACKAGES = {
    "numpy": "numpy",
    "pandas": "pandas",
    "matplotlib": "matplotlib",
    "scipy": "scipy",
    "sympy": "sympy",
    "sklearn": "scikit-learn",
    "seaborn": "seaborn",
    "nltk": "nltk",
}
"""The distribution that provides each module."""

_LIMITS = Limits(cell_seconds=0.5, memory_mb=100, disk_mb=2, submission_seconds=60)
_VARIABLE = "GRADER_DOCTOR_PROBE"
_REFUSED = "PermissionError"


@dataclass(frozen=True)
class Finding:
    protection: str
    claim: str
    holds: bool


@dataclass(frozen=True)
class _Probe:
    protection: str
    claim: str
    code: str
    stopped_by: str
    """The error that shows the protection at work. Any other failure proves nothing."""


def _probes(file: Path, port: int) -> list[_Probe]:
    """They go past the stand-ins, to the kernel."""
    path, ours, pid = repr(str(file)), repr(__file__), os.getpid()
    connect = f"__import__('socket').socket().connect(('127.0.0.1', {port}))"
    start = "os.execv(sys.executable, ['python', '-c', ''])"
    fill = "[__import__('pathlib').Path(f'f{i}').write_bytes(bytes(2**20)) for i in range(50)]"
    # On Windows, signal 0 is Ctrl-C.
    signal = "None" if os.name == "nt" else f"os.kill({pid}, 0)"
    return [
        _Probe("files", "cannot read your files", f"io.FileIO({path}).read()", _REFUSED),
        _Probe("files", "cannot write outside its folder", f"io.FileIO({path}, 'a').close()", _REFUSED),
        _Probe("files", "cannot change a file's permissions", f"os.chmod({path}, 0o600)", _REFUSED),
        _Probe("files", "cannot read the grader's own code", f"io.FileIO({ours}).read()", _REFUSED),
        _Probe("environment", "sees none of your variables", f"os.environ[{_VARIABLE!r}]", "KeyError"),
        _Probe("network", "cannot open a connection", connect, _REFUSED),
        _Probe("processes", "cannot start a program", start, _REFUSED),
        _Probe("processes", "cannot signal another process", signal, _REFUSED),
        _Probe("memory", "is stopped at the memory limit", "len(bytes(200 * 2**20))", "MemoryError"),
        _Probe("disk", "is stopped at the disk limit", fill, "DiskLimit"),
        _Probe("time", "is stopped in an endless loop", "any(iter(int, 1))", "Timeout"),
    ]


def _run(sandbox: Sandbox, expressions: Mapping[str, str], limits: Limits) -> Outcome:
    sources = ["import importlib, io, os, sys", *(f"{name} = {code}" for name, code in expressions.items())]
    cells = tuple(Cell(source, number) for number, source in enumerate(sources, 1))
    return sandbox.run(Job(Program("notebook", "doctor.ipynb", cells), tuple(expressions), (), 0, limits))


@contextmanager
def _variable_set() -> Iterator[None]:
    os.environ[_VARIABLE] = "1"
    try:
        yield
    finally:
        del os.environ[_VARIABLE]


def try_protections() -> list[Finding]:
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        _variable_set(),
        Sandbox(unconfined=True) as sandbox,
    ):
        file = Path(folder, "private.txt")
        file.write_text("private")
        probes = _probes(file, listener.getsockname()[1])
        expressions = {f"probe_{number}": probe.code for number, probe in enumerate(probes)}
        # One at a time: a probe that is not stopped must not affect the next.
        failures = [
            _run(sandbox, {name: code}, _LIMITS).failures.get(name) for name, code in expressions.items()
        ]
    return [
        Finding(probe.protection, probe.claim, failure is not None and failure.type == probe.stopped_by)
        for probe, failure in zip(probes, failures, strict=True)
    ]


def try_packages() -> dict[str, str | None]:
    """For each usual package, why student code cannot import it, or None if it can."""
    imports = {module: f"importlib.import_module({module!r}) and None" for module in USUAL_PACKAGES}
    with Sandbox(unconfined=True) as sandbox:
        failures = _run(sandbox, imports, Limits(cell_seconds=60, memory_mb=4096)).failures
    problems: dict[str, str | None] = dict.fromkeys(USUAL_PACKAGES)
    for module, error in failures.items():
        problems[module] = (
            "not installed"
            if error.obstacle == Obstacle("package", module)
            else f"{error.type}: {error.message}"
        )
    return problems
