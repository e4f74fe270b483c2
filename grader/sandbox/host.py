"""The trusted side's door to student code."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

from grader.sandbox import folders, packages, protections
from grader.sandbox.attempts import Attempts
from grader.sandbox.forked import Template
from grader.sandbox.launch import Process, Surroundings
from grader.sandbox.ordering import best_run
from grader.sandbox.protocol import Job, Outcome, SandboxError
from grader.sandbox.replies import Reader
from grader.sandbox.scratch import Scratch
from grader.sandbox.session import Session
from grader.sandbox.watchdog import Watchdog

MAX_TEMPLATES = 6
"""There is one for each combination of large packages; the one used longest ago makes way."""


class Sandbox:
    """For one thread. `hidden` folders stay unreadable; `data` files are put beside each submission."""

    def __init__(
        self,
        *,
        hidden: Sequence[Path] = (),
        data: Mapping[str, bytes] | None = None,
        urls: Mapping[str, str] | None = None,
        unconfined: bool = False,
    ) -> None:
        """`urls` gives the name in `data` that each is answered with.

        `unconfined` only allows running where a protection is lacking; it turns none off.
        """
        self._urls = dict(urls or {})
        self.protections = protections.require(unconfined)
        self._hidden = [path.resolve() for path in hidden]
        self._data = dict(data or {})
        self._import_path = packages.import_path(self._hidden)
        self._is_missing = cache(partial(packages.is_missing, path=self._import_path))
        self._templates: dict[tuple[str, ...], Template] = {}
        self._owner = os.getpid()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, job: Job) -> Outcome:
        return best_run(self._attempts(job)).outcome

    def open(self, job: Job) -> Session:
        return Session(self._attempts(job))

    def close(self) -> None:
        if os.getpid() != self._owner:
            return
        while self._templates:
            self._templates.popitem()[1].close()
        if scratch := vars(self).pop("_scratch", None):
            scratch.remove()

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch(self._data, link_data=self.protections["files"])

    def _surroundings(self) -> Surroundings:
        return Surroundings(self._scratch.root, self._scratch.shared, self._import_path, self._hidden)

    def _attempts(self, job: Job) -> Attempts:
        return Attempts(job, self._launch, Reader(job.limits, self._is_missing))

    def _template(self, preloaded: tuple[str, ...]) -> Template:
        template = self._templates.pop(preloaded, None)
        if template and not template.is_alive():
            template.close()
            template = None
        idle = [key for key, other in self._templates.items() if not other.forks]
        if not template and len(self._templates) >= MAX_TEMPLATES and idle:
            self._templates.pop(idle[0]).close()
        self._templates[preloaded] = template or Template(self._surroundings(), preloaded)
        return self._templates[preloaded]

    def _process(self, preloaded: tuple[str, ...], folder: Path) -> Process:
        if protections.can_fork():
            return self._template(preloaded).fork(folder)
        from grader.sandbox.fresh import Fresh

        return Fresh(self._surroundings(), preloaded, folder)

    @contextmanager
    def _launch(self, job: Job) -> Iterator[tuple[Watchdog, dict[str, Any]]]:
        with _as_our_fault():
            scratch = self._scratch
            folder = scratch.take()
            try:
                surroundings = {
                    **scratch.fill(folder, job.program),
                    "filtered": self.protections["processes"],
                }
                surroundings["disk_bytes"] = folders.size(str(folder), 2**40) + (job.limits.disk_mb << 20)
                process = self._process(packages.to_preload(job.program), folder)
                watchdog = Watchdog(process, folder, job.limits, surroundings["disk_bytes"])
                try:
                    yield watchdog, surroundings
                finally:
                    watchdog.end()
            finally:
                scratch.give_back(folder)


@contextmanager
def _as_our_fault() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise SandboxError(f"the sandbox could not be set up: {fault}") from fault
