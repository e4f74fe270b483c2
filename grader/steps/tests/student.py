"""The `student` fixture: a submission's values and functions, as a test on the trusted side sees them."""

import builtins
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, Protocol

import pytest

from grader.answers.showing import shown
from grader.core.code_errors import CodeError
from grader.core.given import Given, Opaque
from grader.sandbox.attempts import encoded_call
from grader.sandbox.protocol import SandboxError
from grader.sandbox.replies import Decoder
from grader.sandbox.worker.values import Encoder, rebuilt

_SHOWN = 300
MAX_QUESTIONS = 20_000
"""Of one test. A loop that waits for a student's function to converge may never end."""


class Loaded(Protocol):
    """Code that has run and can be asked: a sandbox's `Session`, or a reference module."""

    def value(self, name: str) -> Given | CodeError: ...

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Given | CodeError: ...


class StudentError(Exception):
    """The student's function raised. This is also the built-in exception that theirs is or extends."""


class UncheckedError(Exception):
    """The tests cannot tell, because this machine lacks a package that the student's code needs."""

    def __init__(self, error: CodeError) -> None:
        super().__init__(error)
        self.error = error


class Conversation:
    """The tests' questions. It remembers the last one, and any fault that a test could catch and hide."""

    def __init__(self, loaded: Loaded, prefix: str = "") -> None:
        self._loaded = loaded
        self._prefix = prefix
        self.asked = ""
        self.got = ""
        self.begun = False
        self._questions = 0
        self.fault: Exception | None = None
        """Set if the outcome is not the student's doing."""

    def next_test(self) -> None:
        self.asked = self.got = ""
        self._questions = 0

    def look_up(self, name: str) -> Any:
        __tracebackhide__ = True
        name = self._prefix + name
        value = self._ask(name, lambda: self._loaded.value(name))
        if isinstance(value, CodeError):
            pytest.fail(f"{name} has no value: {self.got}", pytrace=False)
        if isinstance(value, Opaque) and value.reason == "function":
            return self._function(name)
        return value

    def _function(self, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            listed = [
                *(shown(a, _SHOWN) for a in args),
                *(f"{k}={shown(v, _SHOWN)}" for k, v in kwargs.items()),
            ]
            reply = self._ask(f"{name}({', '.join(listed)})", lambda: self._loaded.call(name, args, kwargs))
            return self._raise(reply) if isinstance(reply, CodeError) else reply

        function.__name__ = function.__qualname__ = name
        return function

    def _ask(self, question: str, send: Callable[[], Given | CodeError]) -> Given | CodeError:
        self._questions += 1
        if self._questions > MAX_QUESTIONS:
            pytest.fail(f"the test asked more than {MAX_QUESTIONS} times and did not end", pytrace=False)
        try:
            reply = send()
        except (SandboxError, TypeError) as fault:
            self.fault = fault
            raise
        failed = isinstance(reply, CodeError)
        self.asked, self.begun = question, True
        self.got = f"{reply.type}: {reply.message}"[:_SHOWN] if failed else shown(reply, _SHOWN)
        if failed and reply.missing_package:
            self.fault = UncheckedError(reply)
        return reply

    def _raise(self, error: CodeError) -> NoReturn:
        __tracebackhide__ = True
        is_limit = error.explanation is not None and error.explanation.key.startswith("sandbox.limit_")
        if is_limit or error.type == "NotImplementedError":
            # No `pytest.raises(Exception)` is met by an endless loop or by the sheet's own stub.
            pytest.fail(f"{self.asked} gave {self.got}", pytrace=False)
        raise _exception(error)


class Student:
    """`student.NAME` or `student["NAME"]` is a copy of a value, or a function that runs in the sandbox."""

    __slots__ = ("__conversation",)

    def __init__(self, conversation: Conversation) -> None:
        self.__conversation = conversation

    def __getitem__(self, name: str) -> Any:
        __tracebackhide__ = True
        return self.__conversation.look_up(name)

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("_"):  # pytest probes objects for such names.
            raise AttributeError(name)
        return self.__conversation.look_up(name)

    def __repr__(self) -> str:
        return "student"

    __iter__ = None


def _exception(error: CodeError) -> Exception:
    """Never a `KeyboardInterrupt` or `SystemExit`, which would end the run."""
    base = getattr(builtins, error.base or error.type, None)
    if not isinstance(base, type) or not issubclass(base, Exception) or issubclass(base, ExceptionGroup):
        return StudentError(f"{error.type}: {error.message}")
    # The kinds of UnicodeError cannot be made from a message.
    bases = (StudentError, UnicodeError if issubclass(base, UnicodeError) else base)
    name = error.type if error.type.isidentifier() else base.__name__
    exception: Exception = type(name, bases, {"__module__": "student"})(error.message)
    return exception


class ReferenceModule:
    """The instructor's own module. Values make the same round trip as a student's, so tests see the same."""

    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names

    def value(self, name: str) -> Given | CodeError:
        if name not in self._names:
            return CodeError("NameError", f"name {name!r} is not defined")
        return _received(self._names[name])

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Given | CodeError:
        _, positional, named = encoded_call(name, args, kwargs)
        try:
            return _received(self._names[name](*rebuilt(positional), **(rebuilt(named) or {})))
        except (Exception, SystemExit) as error:
            base = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return CodeError(type(error).__name__, str(error), base=base.__name__)


def _received(value: object) -> Given:
    return Decoder().decode(json.loads(json.dumps(Encoder().encode(value))))
