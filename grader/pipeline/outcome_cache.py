"""What each submission's code gave last time, so that grading again reruns only what changed."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import grader.sandbox
from grader import __version__
from grader.core.code_errors import CodeError, Obstacle
from grader.core.given import Frame, Opaque
from grader.core.notes import Note
from grader.core.results import Group
from grader.core.storage import write
from grader.sandbox.protocol import Call, Cell, Encounter, Job, Limits, Outcome, Program

FORMAT = 1


@dataclass(frozen=True)
class Run:
    """All that comes of running a submission."""

    outcome: Outcome
    tested: Mapping[str, Sequence[Group]]
    unchecked: Mapping[str, CodeError]
    """Steps whose pytest file met a package that this machine lacks."""


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(_encode(parts)).encode()).hexdigest()


def sandbox_version() -> str:
    """The release number does not change between two installs from git; the code may."""
    folder = Path(grader.sandbox.__file__).parent
    return digest(__version__, [path.read_bytes() for path in sorted(folder.rglob("*.py"))])


class OutcomeCache:
    def __init__(self, folder: Path, setting: str, reuse: bool = True) -> None:
        """`setting` is a digest of all that a job does not hold and that may change its outcome."""
        self.folder = folder
        self.setting = setting
        self.reuse = reuse

    def key(self, job: Job) -> str:
        return digest(self.setting, job)

    def get(self, owner: str, key: str) -> Run | None:
        if not self.reuse:
            return None
        try:
            entry = json.loads((self.folder / f"{owner}.json").read_bytes())
            run = _decode(entry["run"]) if (entry["format"], entry["key"]) == (FORMAT, key) else None
        except (OSError, ValueError, KeyError, TypeError, IndexError):
            return None
        return run if isinstance(run, Run) else None

    def put(self, owner: str, key: str, run: Run) -> None:
        write(self.folder / f"{owner}.json", json.dumps({"format": FORMAT, "key": key, "run": _encode(run)}))


_RECORDS = (
    Run,
    Outcome,
    CodeError,
    Note,
    Frame,
    Opaque,
    Group,
    Job,
    Program,
    Cell,
    Call,
    Limits,
    Obstacle,
    Encounter,
)
_FIELDS = {kind: [field.name for field in fields(kind)] for kind in _RECORDS}
_BUILDERS: dict[str, Any] = {kind.__name__: kind for kind in _RECORDS} | {
    "list": lambda *items: list(items),
    "tuple": lambda *items: items,
    "frozenset": lambda *items: frozenset(items),
    "dict": lambda *items: dict(zip(items[::2], items[1::2], strict=True)),
    "Fraction": Fraction,
    "int": lambda digits: int(digits, 16),
    "ellipsis": lambda: ...,
}


def _encode(value: Any) -> Any:
    """JSON in which a list is a type's name and then its parts."""
    kind = type(value)
    if kind is str or kind is float or kind is bool or value is None:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else ["int", hex(value)]
    if kind in _FIELDS:
        parts = [_encode(getattr(value, name)) for name in _FIELDS[kind]]
    elif kind is list or kind is tuple:
        parts = list(map(_encode, value))
    elif kind is dict or isinstance(value, Mapping):
        return ["dict", *map(_encode, chain.from_iterable(value.items()))]
    elif kind is frozenset or kind is set:
        parts = sorted(map(_encode, value), key=repr)
    elif kind is Fraction:
        parts = [_encode(value.numerator), _encode(value.denominator)]
    elif kind is bytes:  # only ever in a key
        parts = [hashlib.sha256(value).hexdigest()]
    elif value is ...:
        parts = []
    else:
        raise TypeError(f"a {kind.__name__} cannot be cached")
    return [kind.__name__, *parts]


def _decode(data: Any) -> Any:
    return _BUILDERS[data[0]](*map(_decode, data[1:])) if isinstance(data, list) else data
