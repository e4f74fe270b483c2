"""`google.colab`, which exists only on Google's machines."""

import ast
import linecache
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.sandbox.worker import current, obstacles


def install() -> None:
    sys.meta_path.append(_Colab())


class _Colab:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not current.job or not (name == "google" or f"{name}.".startswith("google.colab.")):
            return None
        if name == "google.colab" and not current.job["from_colab"] and _only_asks():
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "google.colab":
            vars(module)["__getattr__"] = lambda name: import_module(f"google.colab.{_public(name)}")
        elif module.__name__ != "google":
            vars(module).update(
                upload=_upload, get=_secret, __getattr__=lambda name: _public(name) and _ignore
            )


def _public(name: str) -> str:
    if name.startswith("_"):
        raise AttributeError(name)
    return name


def _only_asks() -> bool:
    """The code is ready for the answer that this is not Colab."""
    frames = list(current.frames())
    importer = next(frame for frame in frames if not current.is_import(frame))
    if not current.is_students(importer) or any(frame.f_code.co_name == "find_spec" for frame in frames):
        return True
    return any(_is_in_try(frame) for frame in frames if current.is_students(frame))


def _is_in_try(frame: FrameType) -> bool:
    filename = frame.f_code.co_filename
    statements = (
        current.job["statements"].get(filename) or ast.parse("".join(linecache.getlines(filename))).body
    )
    return any(
        isinstance(node, ast.Try)
        and node.handlers
        and node.lineno <= frame.f_lineno < node.handlers[0].lineno
        for statement in statements
        if isinstance(statement, ast.stmt)
        for node in ast.walk(statement)
    )


def _ignore(*args: object, **kwargs: object) -> None:
    """Mounting a drive, downloading a file and the like change no value."""


def _upload(*args: object, **kwargs: object) -> dict[str, Any]:
    """The data files beside the notebook, as if the student had just chosen them."""
    uploaded = {}
    for name in sorted(os.listdir()):
        if os.path.isfile(name) and not name.endswith((".ipynb", ".py")):
            with open(name, "rb") as file:
                uploaded[name] = file.read()
    if not uploaded:
        obstacles.record("input")
    return uploaded


def _secret(name: str) -> NoReturn:
    raise obstacles.refusal("input", name)
