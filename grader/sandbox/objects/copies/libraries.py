"""Finds the module that copies a value. A subclass of the student's own has none, and stays behind."""

from typing import Any, Protocol

from grader.core.codec import BUILT_IN, Builders
from grader.sandbox.objects.copies import arrays, frames, sparse, standard


class Copier(Protocol):
    def parts(self, value: Any) -> standard.Parts | None:
        """None if it is not copied."""

    def is_mutable(self, value: object) -> bool: ...

    def refill(self, target: Any, changed: Any) -> None:
        """Makes `target` hold what `changed`, which is of its type, holds."""


_COPIERS: dict[str, Copier] = {"numpy": arrays, "pandas": frames, "scipy": sparse}
BUILDERS: Builders = {
    **BUILT_IN,
    **standard.BUILDERS,
    **arrays.BUILDERS,
    **frames.BUILDERS,
    **sparse.BUILDERS,
}


def copier_for(value: object) -> Copier:
    module = (value if type(value) is type else type(value)).__module__
    return _COPIERS.get(str(module).partition(".")[0], standard)
