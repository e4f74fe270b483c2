"""Values of Python's standard library, beyond those that the codec knows."""

from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from random import Random
from typing import Any, TypeAlias

from grader.core.codec import BUILT_IN, Builders, CodecError

Parts: TypeAlias = tuple[str, Iterable[Any]]
"""A tag of `BUILDERS`, and the arguments for its builder."""

MAX_ITEMS = 5_000_000
CONTAINERS = (list, set, dict, Counter, OrderedDict, defaultdict, deque)
_TYPES = {kind.__name__: kind for kind in (bool, int, float, complex, str, bytes, tuple, *CONTAINERS)}
_VIEWS = {type(getattr({}, view)()): view for view in ("keys", "values", "items")}
_dict = BUILT_IN["dict"]


def parts(value: Any) -> Parts | None:
    kind = type(value)
    if kind in (Counter, OrderedDict):
        return kind.__name__, items_of(value)
    if kind is defaultdict:
        return "defaultdict", (value.default_factory, *items_of(value))
    if kind is deque:
        return "deque", (value.maxlen, *value)
    if kind.__bases__ == (tuple,) and hasattr(kind, "_fields"):
        return "namedtuple", (kind.__name__, kind._fields, *value)
    if kind in _VIEWS:
        return "view", (_VIEWS[kind], *items_of(value.mapping))
    if kind is slice or (kind is range and not value[MAX_ITEMS:]):
        return kind.__name__, (value.start, value.stop, value.step)
    if kind in (bytes, bytearray):
        return kind.__name__, (memoryview(bytes(value)),)
    if kind in (Decimal, complex, date, datetime, time):
        return kind.__name__, (str(value),)
    if kind is timedelta:
        return "timedelta", (value.days, value.seconds, value.microseconds)
    if kind is Random:
        return "Random", (value.getstate(),)
    return ("type", (value.__name__,)) if kind is type and value in _TYPES.values() else None


def items_of(container: Any) -> list[Any]:
    return list(chain.from_iterable(container.items()) if hasattr(container, "items") else container)


def _range(start: int, stop: int, step: int) -> range:
    if (numbers := range(start, stop, step))[MAX_ITEMS:]:
        raise CodecError
    return numbers


def _random(state: tuple[Any, ...]) -> Random:
    (generator := Random(0)).setstate(state)
    return generator


_tuple_type = lru_cache(maxsize=100)(namedtuple)

BUILDERS: Builders = {
    "Counter": lambda *items: Counter(_dict(*items)),
    "OrderedDict": lambda *items: OrderedDict(_dict(*items)),
    "defaultdict": lambda factory, *items: defaultdict(factory, _dict(*items)),
    "deque": lambda length, *items: deque(items, length),
    "namedtuple": lambda name, fields, *items: _tuple_type(name, fields[: len(items)], rename=True)(*items),
    "view": lambda view, *items: getattr(_dict(*items), {name: name for name in _VIEWS.values()}[view])(),
    "range": _range,
    "slice": slice,
    "bytes": memoryview.tobytes,
    "bytearray": lambda data: bytearray(memoryview(data)),
    "Decimal": Decimal,
    "complex": complex,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": timedelta,
    "Random": _random,
    "type": _TYPES.__getitem__,
}


def is_mutable(value: object) -> bool:
    return type(value) in (*CONTAINERS, bytearray, Random)


def refill(target: Any, changed: Any) -> None:
    if type(target) is Random:
        target.setstate(changed.getstate())
    else:
        target.clear()
        (target.update if hasattr(target, "update") else target.extend)(changed)
