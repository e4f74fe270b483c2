"""Digests of values. Results and shards store them, so the same value must always give the same digest."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from grader.core.codec import MAX_DEPTH, Encoder, Json


class _Hashing(Encoder):
    max_depth = 3 * MAX_DEPTH

    def compound(self, value: Any, depth: int) -> Json:
        if isinstance(value, bytes):
            return ["bytes", hashlib.sha256(value).hexdigest()]
        if fields := getattr(type(value), "__dataclass_fields__", None):
            return self.tagged(type(value).__name__, [getattr(value, name) for name in fields], depth)
        return super().compound(dict(value) if isinstance(value, Mapping) else value, depth)


def digest(*parts: object) -> str:
    """Of built-in values and dataclasses."""
    return hashlib.sha256(json.dumps(_Hashing().value(parts)).encode()).hexdigest()
