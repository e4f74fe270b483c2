"""Running submissions on a dask.distributed cluster."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from grader.core.errors import GraderError, UnfinishedError
from grader.pipeline.cluster_worker import Machine, describe, run_jobs
from grader.pipeline.examiner import Examiner
from grader.pipeline.outcome_cache import Run, sandbox_version
from grader.pipeline.workers import Progress
from grader.sandbox.protocol import Job

_WAIT_SECONDS = 60
_BATCH = 8


@dataclass(frozen=True)
class Cluster:
    client: Any
    machine: Machine
    unconfined: bool

    @property
    def packages(self) -> str:
        return self.machine[1]

    @property
    def protections(self) -> Mapping[str, bool]:
        return self.machine[2]

    def fill(
        self, examiner: Examiner, owners: Sequence[str], data: Mapping[str, bytes], progress: Progress
    ) -> dict[str, str]:
        """Puts each owner's outcome into the cache. Returns why, for those that have none."""
        done = progress(self._run(examiner, owners, data), len(owners), "Running on the cluster")
        try:
            return {owner: fault for owner, fault in done if fault}
        except OSError as error:
            raise UnfinishedError(
                f"the cluster was lost ({error}); run the command again to finish"
            ) from None
        finally:
            # Marking forks, which the client's threads would not survive.
            self.client.close()

    def _run(
        self, examiner: Examiner, owners: Sequence[str], data: Mapping[str, bytes]
    ) -> Iterator[tuple[str, str]]:
        cache, waiting = examiner.cache, iter(owners)
        threads = sum(self.client.nthreads().values())
        size = max(1, min(_BATCH, len(owners) // (threads * 4)))
        # A task rather than scattered data, which would be lost with the worker that holds it.
        shared = self.client.submit(dict, list(data.items()), pure=False)
        flying: dict[Any, list[tuple[str, str]]] = {}
        while True:
            while len(flying) < threads * 3 and (batch := list(islice(waiting, size))):
                jobs: dict[tuple[str, str], Job] = {}
                for owner in batch:
                    job = examiner.job(owner)
                    if job and cache.get(owner, key := cache.key(job)) is None:
                        jobs[owner, key] = job
                    else:
                        yield owner, ""
                if jobs:
                    arguments = (list(jobs.values()), shared, self.unconfined, self.machine)
                    flying[self.client.submit(run_jobs, *arguments, pure=False)] = list(jobs)
            if not flying:
                return
            for future in self._finished(list(flying)):
                tasks = flying.pop(future)
                for (owner, key), outcome in zip(tasks, _outcomes(future, len(tasks)), strict=True):
                    if not isinstance(outcome, str):
                        cache.put(owner, key, Run(outcome, {}, {}))
                    yield owner, outcome if isinstance(outcome, str) else ""

    def _finished(self, futures: list[Any]) -> list[Any]:
        asked = alive = time.monotonic()
        while not (
            done := [future for future in futures if future.status in ("finished", "error", "cancelled")]
        ):
            time.sleep(0.005)
            if time.monotonic() - asked > 2:
                asked = time.monotonic()
                if self.client.status != "running":
                    raise ConnectionError("the scheduler is gone")
                alive = asked if self.client.nthreads() else alive
                if asked - alive > _WAIT_SECONDS:
                    raise ConnectionError("it has no worker left")
        return done


def _outcomes(future: Any, count: int) -> list[Any]:
    try:
        return list(future.result(timeout=10 * _WAIT_SECONDS))
    except Exception as error:  # dask passes on whatever went wrong on the worker
        return [f"the cluster could not run this submission: {type(error).__name__}: {error}"] * count


@contextmanager
def connect(address: str, unconfined: bool) -> Iterator[Cluster]:
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError:
        raise GraderError(
            "--cluster needs dask: install grader with the extra, as exercise-grader[cluster]"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        resolve_address(address)  # A client that is given a malformed address hangs when it is closed.
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GraderError(f"there is no dask scheduler at {address}: {error}") from None
    with client:
        yield Cluster(client, _machine(client, unconfined), unconfined)


def _machine(client: Any, unconfined: bool) -> Machine:
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        machines: dict[str, Machine] = client.run(describe)
    except TimeoutError:
        raise UnfinishedError(f"no worker joined the cluster in {_WAIT_SECONDS} seconds") from None
    except Exception as error:
        raise GraderError(
            f"the cluster cannot run grader ({error}); install it on the scheduler and workers"
        ) from None
    first = next(iter(machines))
    for worker, (version, packages, protections) in machines.items():
        if version != sandbox_version():
            raise GraderError(f"the worker {worker} has another version of grader than this machine")
        if (packages, protections) != tuple(machines[first][1:]):
            raise GraderError(f"the workers {first} and {worker} differ in their packages or protections")
        if (lacking := [name for name, on in protections.items() if not on]) and not unconfined:
            raise GraderError(
                f"the worker {worker} lacks protection of {', '.join(lacking)}; see --unconfined"
            )
    version, packages, protections = machines[first]
    return version, packages, dict(protections)
