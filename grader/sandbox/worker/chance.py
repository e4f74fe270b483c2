"""Seeds every generator that would take its seed from the system, so that grading again repeats."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def seed(number: int) -> None:
    random.seed(number)
    original, unseeded = random.Random.seed, 0

    def reseed(self: random.Random, a: Any = None, version: int = 2) -> None:
        nonlocal unseeded
        unseeded += a is None
        original(self, number + (unseeded << 64) if a is None else a, version)

    random.Random.seed = reseed  # type: ignore[method-assign]
    random.seed = random._inst.seed
    if numpy_random := sys.modules.get("numpy.random"):
        _seed_numpy(numpy_random, number)
    else:
        sys.meta_path.insert(0, _SeedOnImport(number))


def _seed_numpy(numpy_random: Any, number: int) -> None:
    numpy_random.seed(number % 2**32)
    numpy_random.bit_generator.randbits = random.Random(number).getrandbits


class _SeedOnImport:
    """For a NumPy that was not preloaded, as when only another package imports it."""

    def __init__(self, number: int) -> None:
        self._number = number

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                _seed_numpy(module, self._number)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec
