"""A submission that stays loaded, for tests that ask one thing after another."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Self

from grader.core.code_errors import CodeError
from grader.core.given import Given
from grader.sandbox.attempts import Attempts, encoded_call
from grader.sandbox.ordering import best_run
from grader.sandbox.protocol import Outcome
from grader.sandbox.replies import BadReplyError
from grader.sandbox.watchdog import Halt, Watchdog


class Session:
    """After a request hits a limit, the next one gets a newly loaded process."""

    def __init__(self, attempts: Attempts) -> None:
        self._attempts = attempts
        run = best_run(attempts)
        self.outcome = run.outcome
        self._order = run.order
        self._process = ExitStack()
        self._watchdog: Watchdog | None = None
        self._wasted = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._watchdog = None
        self._process.close()

    def value(self, name: str) -> Given | CodeError:
        """The variable as it is now, or why it has no value."""
        outcome = self._ask((name,), [])
        if isinstance(outcome, CodeError):
            return outcome
        if name in outcome.failures and outcome.values.get(name, ...) is ...:
            return outcome.failures[name]
        return outcome.values.get(name, CodeError("NameError", f"name {name!r} is not defined"))

    def call(
        self, name: str, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Given | CodeError:
        """Raises TypeError for an argument that is no plain value."""
        outcome = self._ask((), [encoded_call(name, args, kwargs)])
        return outcome if isinstance(outcome, CodeError) else outcome.returns[0]

    def _ask(self, names: Sequence[str], calls: list[Any]) -> Outcome | CodeError:
        reader, limits = self._attempts.reader, self._attempts.job.limits
        if self._wasted > limits.budget:
            return reader.limit("budget")
        reply = self._load()
        if self._watchdog and not isinstance(reply, Halt):
            reply = self._watchdog.ask({"names": names, "calls": calls, "skips": {}}, limits.budget)
        limit = reply.limit if isinstance(reply, Halt) and reply.limit != "killed" else "crash"
        if isinstance(reply, dict):
            try:
                return reader.report(reply, names, len(calls), 0).outcome
            except BadReplyError:
                pass
        self._wasted += limits.cell_seconds if limit in ("time", "sleep", "budget") else 0
        self.close()
        return reader.limit(limit)

    def _load(self) -> dict[str, Any] | Halt | None:
        if self._watchdog:
            return None
        attempts = self._attempts
        self._watchdog, surroundings = self._process.enter_context(attempts.launch(attempts.job))
        request = {**attempts.request(self._order), **surroundings, "calls": [], "stay": True}
        return self._watchdog.ask(request, 1.5 * attempts.job.limits.budget)
