"""The student's end of a test's requests. It keeps the objects that the test has handles to."""

import json
import operator
import sys
from binascii import crc32
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from itertools import count, islice
from typing import Any

from grader.core.codec import Builders, TooLargeError
from grader.sandbox.objects import plots
from grader.sandbox.objects.copies import standard
from grader.sandbox.objects.messages import LIMIT, Chunks, Packer, ReplyPacker, unpacked
from grader.sandbox.objects.plain import PlainEncoder, type_name
from grader.sandbox.objects.printed import Printed

MAX_PRINTED = 1_000_000
"""Characters of one call, on each stream."""

_ACTIONS: dict[str, Callable[..., Any]] = {
    "value": lambda subject: subject,
    "call": lambda subject, args, kwargs: subject(*args, **dict(kwargs)),
    "next": lambda subject: list(islice(subject, 1)),
    "isinstance": lambda subject, kind: any(base is kind for base in type(subject).__mro__),
    "plots": lambda subject: plots.plots_of([subject]),
    **{action.__name__: action for action in (getattr, setattr, iter, len, bool, str, repr)},
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem")},
}


class ObjectServer:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self._objects: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._counter = count()
        self._last = _Effects([])
        self.figures: list[Any] = []
        """Those that the notebook's cells drew."""
        self._tests_figures: list[Any] = []
        plots.note_figures(self.figures)

    def answer(self, request: bytes) -> Chunks:
        """Raises what the student's code raises. The action `effects` then tells what it had done so far."""
        arguments: list[Any] = []
        ((action, target, operands, released, is_plain),) = unpacked(
            request, lambda: self._builders(arguments)
        )
        for number in list(self._objects) if released is None else released:
            self._numbers.pop(id(self._objects.pop(number, None)), None)
        if action == "effects":
            return self._reply(None)
        self._last = effects = _Effects([] if is_plain else arguments)
        plots.note_figures(self._tests_figures)
        with redirect_stdout(effects.out), redirect_stderr(effects.err):
            if target is None:
                result = getattr(self, action)(*operands)
            else:
                result = _ACTIONS[action](self._subject(target), *operands)
        return self._reply(json.dumps(PlainEncoder().encode(result)) if is_plain else result)

    def assign(self, name: str, value: object) -> None:
        self.namespace[name] = value

    def delete(self, name: str) -> None:
        del self.namespace[name]

    def forget_plots(self) -> None:
        plots.close_figures()
        self._tests_figures.clear()

    def tests_plots(self) -> list[plots.Plot]:
        # A figure was not noted if the very call that drew it imported matplotlib.
        pyplot = sys.modules.get("matplotlib.pyplot")
        still_open = [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []
        return plots.plots_of(list(dict.fromkeys([*self._tests_figures, *still_open])))

    def notebooks_plots(self) -> list[plots.Plot]:
        return plots.plots_of(self.figures)

    def _builders(self, arguments: list[Any]) -> Builders:
        def argument(value: Any) -> Any:
            arguments.append(value)
            return value

        return {"argument": argument, "same": arguments.__getitem__, "handle": self._objects.__getitem__}

    def _subject(self, target: str | int) -> Any:
        if isinstance(target, int):
            return self._objects[target]
        if target not in self.namespace:
            raise NameError(f"name {target!r} is not defined", name=target)
        return self.namespace[target]

    def _handle(self, value: object) -> tuple[int, str, bool]:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = next(self._counter)
            self._objects[self._numbers[id(value)]] = value
        return self._numbers[id(value)], type_name(value), callable(value)

    def _reply(self, result: object) -> Chunks:
        """Why there is no result, if so; the result; the changed arguments; and what was printed."""
        effects, self._last = self._last, _Effects([])
        packer = ReplyPacker(self._handle, effects.arguments)
        try:
            printed = effects.out.getvalue(), effects.err.getvalue()
            return packer.message("", packer.result(result), packer.changes(effects.changed()), *printed)
        except TooLargeError:
            refusal = f"a {type_name(result)} of more than {LIMIT}"
        except MemoryError:
            raise
        except Exception:  # Raised here, it would pass for the exception that a test expects.
            refusal = f"a {type_name(result)} that cannot be copied"
        return Packer(self._handle).message(refusal, None, ["list"], "", "")


class _Effects:
    """What a request does besides giving a result."""

    def __init__(self, arguments: list[Any]) -> None:
        self.arguments = arguments
        self.out, self.err = Printed(MAX_PRINTED), Printed(MAX_PRINTED)
        self._before = list(map(_state, arguments))

    def changed(self) -> list[int]:
        pairs = zip(self._before, map(_state, self.arguments), strict=True)
        return [number for number, (before, after) in enumerate(pairs) if not _is_same(before, after)]


def _state(argument: Any) -> list[Any] | int:
    """A container's own items, since those inside are arguments too. Of anything else, a checksum."""
    if type(argument) in standard.CONTAINERS:
        return standard.items_of(argument)
    packer, checksum = Packer(lambda value: [id(value)]), 0
    for chunk in packer.message(packer.value(argument)):
        checksum = crc32(chunk, checksum)
    return checksum


def _is_same(before: list[Any] | int, after: list[Any] | int) -> bool:
    if isinstance(before, list) and isinstance(after, list):
        return len(before) == len(after) and all(map(operator.is_, before, after))
    return before == after
