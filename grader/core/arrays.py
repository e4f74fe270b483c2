"""A NumPy array as a plain record, which can be hashed, compared and stored without NumPy."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Array:
    dtype: str
    shape: tuple[int, ...]
    data: bytes

    @staticmethod
    def of(array: Any) -> "Array":
        if array.dtype.kind not in "biufcSU":
            raise TypeError(f"an array of {array.dtype} is not a plain value")
        return Array(array.dtype.str, array.shape, array.tobytes())

    def numpy(self) -> Any:
        """A fresh copy."""
        import numpy

        return numpy.frombuffer(self.data, self.dtype).reshape(self.shape).copy()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def __repr__(self) -> str:
        import numpy

        with numpy.printoptions(threshold=100, edgeitems=2):
            return " ".join(repr(self.numpy()).split())


def packed(value: Any) -> Any:
    """With an `Array` for each NumPy array inside."""
    numpy = sys.modules.get("numpy")
    return _replaced(value, numpy.ndarray, Array.of) if numpy else value


def unpacked(value: Any) -> Any:
    return _replaced(value, Array, Array.numpy)


def _replaced(value: Any, kind: type, replacement: Callable[[Any], Any]) -> Any:
    if isinstance(value, kind):
        return replacement(value)
    if type(value) is dict:
        return {key: _replaced(item, kind, replacement) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_replaced(item, kind, replacement) for item in value)
    return value
