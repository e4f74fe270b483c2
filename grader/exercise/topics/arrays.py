"""NumPy arrays as arguments of a coding step."""

from typing import Any

from grader.core.arrays import Array
from grader.core.values import Value, plain
from grader.exercise.topics.registry import pure


@pure()
def array(items: Value) -> Any:
    """A list, or a list of rows, as a NumPy array. Only for the `cases` and `examples` of a coding step."""
    import numpy

    return Array.of(numpy.array(plain(items)))
