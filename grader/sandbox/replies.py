"""Reading what the student's process says. Nothing in it is trusted, and all it can give is values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from grader.core.code_errors import CodeError
from grader.core.given import Frame, Given, Opaque
from grader.core.notes import Note, note
from grader.sandbox.protocol import Limits, Outcome
from grader.sandbox.watchdog import MAX_THREADS, SLEEP_FACTOR
from grader.sandbox.worker import values

T = TypeVar("T")

LIMITS = {
    "time": ("Timeout", "more than {seconds} s of processor time"),
    "sleep": ("Timeout", "waited for more than {sleep} s"),
    "budget": ("Timeout", "the {budget} s for the whole submission were used up"),
    "input": ("EOFError", "kept asking for input"),
    "memory": ("MemoryError", "more than {memory} MB of memory"),
    "threads": ("MemoryError", "more than {threads} threads"),
    "disk": ("DiskLimit", "more than {disk} MB of files, or too many open files"),
    "crash": ("Crash", "the Python process ended"),
}
EXPLANATIONS = frozenset({
    "python2", "newer_python", "exit", "input", "shell", "network", "process", "files", "refused",
    "missing_file", "missing_package", "missing_helper", "colab", "grader", "worked_at_home",
    "other_version", "percent_sign", "decimal_comma", "caret",
})  # fmt: skip

_MAX_TEXT = 8000
_MAX_LISTED = 2000


class BadReplyError(Exception):
    """This is not what the sandbox's own code sends."""


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    order_matters: bool = False
    working_order: tuple[int, ...] | None = None


def _expect(kind: type[T], value: object) -> T:
    if type(value) is not kind:
        raise BadReplyError
    return value


def _text(value: object, limit: int = _MAX_TEXT) -> str:
    """Half of a surrogate pair could not be written to any report."""
    text = _expect(str, value)[:limit]
    return text if text.isascii() else text.encode(errors="replace").decode()


def _number(value: object) -> int | None:
    return value if type(value) is int and 0 < value < 10**7 else None


class Decoder:
    """Holds the values of one reply to the limits that an honest process keeps to."""

    def __init__(self) -> None:
        self._reply_left = 2 * values.MAX_REPLY_WEIGHT
        self._left = 0

    def decode(self, encoded: object) -> Given:
        allowance = self._left = min(2 * values.MAX_WEIGHT, self._reply_left)
        try:
            value = self._value(encoded, 0)
        except (ValueError, TypeError, ZeroDivisionError):
            raise BadReplyError from None
        self._reply_left -= allowance - self._left
        return value

    def _value(self, encoded: Any, depth: int) -> Given:
        kind = type(encoded)
        self._left -= values.ITEM_WEIGHT + (len(encoded) if kind is str else 0)
        if self._left < 0 or depth > values.MAX_DEPTH + 3:
            raise BadReplyError
        if kind is float or kind is bool or encoded is None:
            return encoded
        if kind is int:
            return _integer(encoded)
        if kind is str:
            return _text(encoded, values.MAX_WEIGHT)
        tag, *rest = _expect(list, encoded)
        return _tagged(tag, [self._value(item, depth + 1) for item in rest])


def _integer(number: object) -> int:
    if (integer := _expect(int, number)).bit_length() > values.MAX_BITS:
        raise BadReplyError
    return integer


def _tagged(tag: object, items: list[Given]) -> Given:
    match tag, items:
        case "list", _:
            return items
        case "tuple", _:
            return tuple(items)
        case "set", _:
            return Opaque("set") if (keys := _keys(items)) is None else frozenset(keys)
        case "dict", _:
            keys = _keys(items[::2])
            return Opaque("dict") if keys is None else dict(zip(keys, items[1::2], strict=True))
        case "fraction", [numerator, denominator]:
            return Fraction(_integer(numerator), _integer(denominator))
        case "int", [str(digits)]:
            return _integer(int(digits, 16))
        case "...", []:
            return ...
        case "opaque", [str(name), "object" | "function" | "too_large" as reason]:
            return Opaque(name[:80], reason)
        case "frame", [tuple(rows), tuple(columns), tuple(cells)]:
            if len(cells) == len(rows) and all(len(_expect(tuple, row)) == len(columns) for row in cells):
                return (
                    Opaque("DataFrame") if _keys([*rows, *columns]) is None else Frame(rows, columns, cells)
                )
    raise BadReplyError


def _keys(items: list[Given]) -> list[Given] | None:
    """None if they cannot be keys, or were chosen to collide and so to take for ever."""
    try:
        hashes = {hash(item) for item in items}
    except TypeError:
        return None
    return items if len(items) < 200 or 4 * len(hashes) > len(items) else None


class Reader:
    def __init__(self, limits: Limits, is_missing: Callable[[str], bool]) -> None:
        self._limits, self._is_missing = limits, is_missing

    def report(self, reply: dict[str, Any], names: Sequence[str], calls: int, cells: int) -> Report:
        decoder = Decoder()
        given, failed = _expect(dict, reply.get("values")), _expect(dict, reply.get("failures"))
        if len(results := _expect(list, reply.get("returns"))) != calls:
            raise BadReplyError
        returns = tuple(self._result(result, decoder) for result in results)
        failures = {name: self.error(failed[name]) for name in names if name in failed}
        errors = tuple(self.error(error) for error in _listed(reply, "errors"))
        everything = (*errors, *failures.values(), *(r for r in returns if isinstance(r, CodeError)))
        commands = [_text(command, 200) for command in _listed(reply, "commands")[:5]]
        outcome = Outcome(
            values={name: decoder.decode(given[name]) for name in names if name in given},
            failures=failures,
            returns=returns,
            errors=errors,
            defined=tuple(_text(name, 200) for name in _listed(reply, "defined")),
            missing_packages=tuple(sorted({e.missing_package for e in everything if e.missing_package})[:50]),
            notes=(note("sandbox.commands", commands="; ".join(commands)),) if commands else (),
        )
        order = tuple(_expect(int, index) for index in _expect(list, reply.get("working_order") or []))
        is_permutation = sorted(order) == list(range(cells))
        return Report(outcome, reply.get("order_matters") is True, order if is_permutation else None)

    def _result(self, result: object, decoder: Decoder) -> Given | CodeError:
        return decoder.decode(result[0]) if type(result) is list and len(result) == 1 else self.error(result)

    def error(self, encoded: object) -> CodeError:
        fault = _expect(dict, encoded)
        cell, line, source = (
            _number(fault.get("cell")),
            _number(fault.get("line")),
            _text(fault.get("source", "")),
        )
        if "limit" in fault:
            if (limit := _expect(str, fault["limit"])) not in LIMITS:
                raise BadReplyError
            return self.limit(limit, cell, line, source)
        why, package = _text(fault.get("why") or ""), _text(fault.get("missing_package") or "")
        missing = package if package and self._is_missing(package) else None
        explanation: Note | None = None
        if why in EXPLANATIONS and (missing or why != "missing_package"):
            subject = _text(fault.get("subject", ""), 200)
            explanation = Note(f"sandbox.{why}", {"name": subject})
        kind, message = _text(fault.get("type"), 100), _text(fault.get("message"))
        traceback, base = _text(fault.get("traceback")), _text(fault.get("base") or "", 100)
        return CodeError(kind, message, cell, line, source, traceback, explanation, missing, base)

    def limit(
        self, limit: str, cell: int | None = None, line: int | None = None, source: str = ""
    ) -> CodeError:
        limits = self._limits
        figures: dict[str, str | int] = {
            "seconds": f"{limits.cell_seconds:g}",
            "sleep": f"{limits.cell_seconds * SLEEP_FACTOR:g}",
            "budget": f"{limits.budget:g}",
            "memory": limits.memory_mb,
            "disk": limits.disk_mb,
            "threads": MAX_THREADS,
        }
        kind, message = LIMITS[limit]
        used = {name: figure for name, figure in figures.items() if f"{{{name}}}" in message}
        explanation = Note(f"sandbox.limit_{limit}", used)
        return CodeError(kind, message.format(**used), cell, line, source, explanation=explanation)


def _listed(reply: dict[str, Any], key: str) -> list[Any]:
    return _expect(list, reply.get(key, []))[:_MAX_LISTED]
