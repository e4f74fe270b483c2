"""An instructor's Python files: reference solutions, and a course's own functions."""

import builtins
import inspect
import itertools
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType

from grader.core.errors import Place, SpecError
from grader.core.storage import read_text
from grader.exercise.topics.registry import Function, functions

_numbers = itertools.count()


def run_module(path: Path, source: str, importer: Callable[..., ModuleType] = __import__) -> ModuleType:
    module = ModuleType(f"_course_module_{next(_numbers)}")
    vars(module).update(__file__=str(path), __builtins__=vars(builtins) | {"__import__": importer})
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(source, str(path), "exec"), module.__dict__)
    except SyntaxError as error:
        raise SpecError(f"SyntaxError: {error.msg}", Place(path, error.lineno)) from None
    except (Exception, SystemExit) as error:
        raise SpecError(f"{type(error).__name__}: {error}", place_of(error, path)) from None
    return module


def place_of(error: BaseException, path: Path) -> Place:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return Place(path, lines[-1] if lines else None)


def course_functions(path: Path) -> Mapping[str, Function]:
    """The bundled functions and the public ones of `path`. These win, so a release cannot change them."""
    module = run_module(path, read_text(path))
    found = dict(functions())
    for name, call in vars(module).items():
        if inspect.isfunction(inspect.unwrap(call)) and call.__module__ == module.__name__ and name[0] != "_":
            found[name] = Function(name, call, random=list(inspect.signature(call).parameters)[:1] == ["rng"])
    return found
