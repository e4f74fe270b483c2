"""Values as JSON. Scalars stand for themselves; everything else is a list that starts with a tag.

Subclasses are read through their base class, so an object cannot pass for a value that it does not hold.
"""

import sys
from collections import UserList, deque
from collections.abc import Iterable, Mapping, MappingView, Set
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

MAX_DEPTH = 32
MAX_BITS = 14_000
"""Of an integer. Python refuses to print much longer ones."""
ITEM_WEIGHT = 4
MAX_WEIGHT = 400_000
"""Of one value: each item weighs `ITEM_WEIGHT`, each character 1, or 2 in text that is not ASCII."""
MAX_REPLY_WEIGHT = 2_000_000
_PRINTED_LENGTH = 40


class _TooLargeError(Exception):
    pass


class Encoder:
    """For the values of one reply, which share a limit."""

    def __init__(self) -> None:
        self._reply_left = MAX_REPLY_WEIGHT
        self._left = 0

    def encode(self, value: object) -> Any:
        allowance = self._left = min(MAX_WEIGHT, max(self._reply_left, 400))
        try:
            encoded = self._value(value, 0)
        except _TooLargeError:
            return ["opaque", _type_name(value), "too_large"]
        except MemoryError:
            raise
        except BaseException:  # The object's own methods may raise anything.
            return ["opaque", _type_name(value), "object"]
        self._reply_left -= allowance - self._left
        return encoded

    def _spend(self, weight: int) -> None:
        self._left -= weight
        if self._left < 0:
            raise _TooLargeError

    def _expect(self, items: int) -> None:
        if items * ITEM_WEIGHT > self._left:
            raise _TooLargeError

    def _value(self, value: Any, depth: int) -> Any:
        self._spend(ITEM_WEIGHT)
        kind = type(value)
        if kind is float or kind is bool or value is None:
            return value
        if issubclass(kind, str):
            self._spend(str.__len__(value) * (1 if str.isascii(value) else 2))
            return str.__str__(value)
        if issubclass(kind, int):
            return self._integer(int.__int__(value))
        if depth > MAX_DEPTH:
            raise _TooLargeError
        for base in (list, tuple, set, frozenset):
            if issubclass(kind, base):
                return self._items(base.__name__.removeprefix("frozen"), base.__iter__(value), depth)
        if issubclass(kind, dict):
            return self._pairs(value.items(), depth)
        if issubclass(kind, float):
            return float.__float__(value)
        if kind is Fraction or issubclass(kind, Fraction):
            return ["fraction", self._integer(int(value.numerator)), self._integer(int(value.denominator))]
        return ["..."] if value is ... else self._other(value, depth)

    def _integer(self, number: int) -> Any:
        bits = number.bit_length()
        if bits > MAX_BITS:
            raise _TooLargeError
        if bits < 64:
            return number
        self._spend(bits // 4)
        return ["int", hex(number)]

    def _items(self, tag: str, items: Iterable[Any], depth: int) -> list[Any]:
        return [tag, *[self._value(item, depth + 1) for item in items]]

    def _pairs(self, pairs: Iterable[tuple[Any, Any]], depth: int) -> list[Any]:
        return self._items("dict", (part for key, item in pairs for part in (key, item)), depth)

    def _other(self, value: Any, depth: int) -> Any:
        kind = type(value)
        libraries = {str(base.__module__).partition(".")[0] for base in kind.__mro__}
        if "pandas" in libraries and issubclass(kind, sys.modules["pandas"].DataFrame):
            self._expect(value.size)
            cells = list(value.itertuples(index=False, name=None)) or [()] * len(value)
            return self._items("frame", (tuple(value.index), tuple(value.columns), tuple(cells)), depth)
        if (simpler := self._simpler(value, libraries)) is not value:
            return self._value(simpler, depth + 1)
        if issubclass(kind, Mapping):
            return self._pairs(value.items(), depth)
        if issubclass(kind, range | deque | UserList | MappingView):
            return self._items("list", value, depth)
        if issubclass(kind, Set):
            return self._items("set", value, depth)
        self._spend(len(name := _type_name(value)))
        return ["opaque", name, "function" if callable(value) else "object"]

    def _simpler(self, value: Any, libraries: set[str]) -> Any:
        """The same value in built-in types, or the object itself if there is no such thing."""
        kind = type(value)
        if issubclass(kind, Decimal):
            if value.is_finite() and abs(value.as_tuple().exponent) > MAX_BITS:
                raise _TooLargeError
            return Fraction(value) if value.is_finite() else float(value)
        if issubclass(kind, Enum):
            return value.name if type(value.value) is int else value.value  # `auto()` numbers mean nothing.
        if issubclass(kind, complex) and not value.imag:
            return value.real
        if "pandas" in libraries:
            return self._from_pandas(value)
        if "scipy" in libraries and hasattr(value, "toarray"):
            self._expect(value.shape[0] * value.shape[-1])
            return value.toarray()
        if libraries & {"numpy", "torch", "array"} and hasattr(value, "tolist"):
            self._expect(_size(value))
            plain = value.tolist()
            return float(value) if type(plain) is kind else plain  # A long double gives itself.
        if "sympy" in libraries:
            return _from_sympy(value)
        if "mpmath" in libraries and not callable(value):
            return value.tolist() if hasattr(value, "tolist") else float(value)
        fields = getattr(kind, "__dataclass_fields__", None)
        return tuple(getattr(value, name) for name in fields) if fields else _as_printed(value)

    def _from_pandas(self, value: Any) -> Any:
        pandas = sys.modules["pandas"]
        if value is pandas.NA:
            return float("nan")
        if not hasattr(value, "tolist"):
            return value
        self._expect(len(value))
        if isinstance(value, pandas.Series) and value.index.is_unique:
            return dict(zip(value.index.tolist(), value.tolist(), strict=True))
        return value.tolist()


def _as_printed(value: Any) -> Any:
    """A card or fraction of the student's own class stands for the text that it prints."""
    kind = type(value)
    if kind.__module__ != "__main__" or callable(value) or isinstance(value, Iterable):
        return value
    text = str(value)
    return text if len(text) <= _PRINTED_LENGTH and not text.startswith("<") else value


def _size(array: Any) -> int:
    size = 1
    for length in getattr(array, "shape", ()):
        size *= max(length, 1)
    return size


def _from_sympy(value: Any) -> Any:
    sympy = sys.modules["sympy"]
    if isinstance(value, type):
        return value
    if isinstance(value, sympy.Rational):
        return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))
    if isinstance(value, sympy.logic.boolalg.BooleanAtom):
        return bool(value)
    if isinstance(value, sympy.FiniteSet) or value is sympy.EmptySet:
        return set(value)
    if isinstance(value, sympy.Symbol):
        return value.name  # FiniteSet("spam") turns its strings into symbols.
    if isinstance(value, sympy.Tuple):
        return tuple(value)
    if isinstance(value, sympy.Dict):
        return dict(value.items())
    if isinstance(value, sympy.MatrixBase | sympy.NDimArray):
        return value.tolist()
    return float(value) if getattr(value, "is_number", False) else value


def _type_name(value: object) -> str:
    return str(type.__dict__["__name__"].__get__(type(value)))[:80]


def rebuilt(encoded: Any) -> Any:
    """An argument that the grader sent, as a new object."""
    if type(encoded) is not list:
        return encoded
    tag = encoded[0]
    items = [rebuilt(item) for item in encoded[1:]]
    if tag == "list":
        return items
    if tag == "tuple":
        return tuple(items)
    if tag == "dict":
        return dict(zip(map(_hashable, items[::2]), items[1::2], strict=True))
    if tag == "set":
        # The order in which the grader's own process listed them must not show through.
        return set(sorted(map(_hashable, items), key=repr))  # noqa: C414
    if tag == "fraction":
        return Fraction(*items)
    if tag == "frame":
        import pandas

        return pandas.DataFrame(list(items[2]), index=list(items[0]), columns=list(items[1]))
    return int(items[0], 16) if tag == "int" else ...


def _hashable(item: Any) -> Any:
    if type(item) is tuple:
        return tuple(map(_hashable, item))
    return frozenset(item) if type(item) is set else item
