"""Adapting a module as soon as it is imported, in the template or by the student."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_adapters: list[tuple[str, Callable[[Any], None]]] = []


def when_imported(pattern: str, adapt: Callable[[Any], None]) -> None:
    """The pattern is a module's name, or `package.*` for a package and all that is in it."""
    for name in [name for name in sys.modules if _matches(name, pattern)] if "*" in pattern else [pattern]:
        if module := sys.modules.get(name):
            adapt(module)
    _adapters.append((pattern, adapt))
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def _matches(name: str, pattern: str) -> bool:
    return pattern in (name, f"{name.partition('.')[0]}.*")


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        adapters = [adapt for pattern, adapt in _adapters if _matches(name, pattern)]
        spec = PathFinder.find_spec(name, path) if adapters else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                for adapt in adapters:
                    adapt(module)

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec
