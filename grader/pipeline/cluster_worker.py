"""What runs on a dask worker. It gets code and arguments, and never a spec or an answer."""

import atexit
import queue
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.pipeline.outcome_cache import digest, sandbox_version
from grader.sandbox import packages, protections
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Job, Outcome, SandboxError

Machine = tuple[str, str, dict[str, bool]]
"""The sandbox's version, the packages, and the protections."""

_idle: dict[str, "queue.SimpleQueue[Sandbox]"] = {}


def describe() -> Machine:
    return sandbox_version(), packages.fingerprint(), protections.available()


def run_jobs(
    jobs: Sequence[Job], data: Mapping[str, bytes], unconfined: bool, expected: Machine
) -> list[Outcome | str]:
    """An outcome for each job, or the fault of ours that prevented one."""
    # A worker may have joined after the others were asked.
    if describe() != expected:
        return ["a worker of the cluster differs from the others in its packages or protections"] * len(jobs)
    setting = digest(data, unconfined)
    for other in [key for key in _idle if key != setting]:
        _close(_idle.pop(other, None))
    idle = _idle.setdefault(setting, queue.SimpleQueue())
    try:
        sandbox = idle.get_nowait()
    except queue.Empty:
        sandbox = Sandbox(hidden=[Path.cwd()], data=data, unconfined=unconfined).__enter__()
    try:
        return [_run(sandbox, job) for job in jobs]
    finally:
        idle.put(sandbox)


def _run(sandbox: Sandbox, job: Job) -> Outcome | str:
    try:
        return sandbox.run(job)
    except SandboxError as error:
        return str(error)


def _close(idle: "queue.SimpleQueue[Sandbox] | None") -> None:
    while idle and not idle.empty():
        idle.get().__exit__(None, None, None)


@atexit.register
def close_all() -> None:
    while _idle:
        _close(_idle.popitem()[1])
