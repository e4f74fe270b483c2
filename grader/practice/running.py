"""Runs a student's function in their own browser. There is no sandbox: the page stops what does not end."""

import io
import traceback
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from grader.core.code_errors import CodeError
from grader.core.given import Given
from grader.sandbox.objects.given import PlainDecoder, encoded_call
from grader.sandbox.objects.plain import PlainEncoder, rebuilt
from grader.sandbox.protocol import Call, Outcome

_FILE = "<your code>"
_PRINTED = 2000


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, _PRINTED - self.tell())])
        return len(text)


def run(before: Sequence[str], source: str, name: str, calls: Sequence[Call]) -> tuple[Outcome, str]:
    """Also the start of what the code printed. Values are copied as they are out of `grade`'s sandbox."""
    names: dict[str, Any] = {"__name__": "__main__"}
    failures = {}
    with redirect_stdout(_Output()) as output, redirect_stderr(output):
        for code in before:
            with suppress(BaseException):  # As in a notebook, a cell that fails does not stop the next.
                exec(code, names)
        try:
            exec(compile(source, _FILE, "exec"), names)
        except BaseException as error:
            failures[name] = _described(error)
        values = {name: PlainDecoder().decode(PlainEncoder().encode(names[name]))} if name in names else {}
        returns = tuple(_result(names.get(name), call) for call in calls)
    defined = tuple(key for key in names if not key.startswith("_"))
    return Outcome(values, failures, returns, defined=defined), output.getvalue()


def _result(function: Any, call: Call) -> Given | CodeError:
    arguments = rebuilt(encoded_call(call.function, call.args)[1])
    try:
        return PlainDecoder().decode(PlainEncoder().encode_result(function(*arguments)))
    except BaseException as error:
        return _described(error)


def _described(error: BaseException) -> CodeError:
    if isinstance(error, SyntaxError):
        return CodeError(type(error).__name__, error.msg, line=error.lineno)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE]
    return CodeError(type(error).__name__, str(error)[:500], line=lines[-1] if lines else None)
