"""An instructor's Python files: reference solutions, and a course's own functions."""

import ast
import inspect
import io
import itertools
import sys
import tokenize
import traceback
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from grader.core.errors import Place, SpecError
from grader.core.storage import read_text
from grader.exercise.spec.model import Reference
from grader.exercise.topics.registry import Function, functions

_numbers = itertools.count()


def _run(path: Path, source: str) -> ModuleType:
    module = ModuleType(f"_course_module_{next(_numbers)}")
    module.__file__ = str(path)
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
    module = _run(path, read_text(path))
    found = dict(functions())
    for name, call in vars(module).items():
        if inspect.isfunction(inspect.unwrap(call)) and call.__module__ == module.__name__ and name[0] != "_":
            found[name] = Function(name, call, random=list(inspect.signature(call).parameters)[:1] == ["rng"])
    return found


def load_reference(path: Path, name: str, place: Place) -> Reference:
    if not path.is_file():
        raise SpecError(f"there is no module {Place(path)}", place)
    source = read_text(path)
    call = getattr(_run(path, source), name, None)
    definitions = [n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef) and n.name == name]
    if not definitions or not callable(call):
        raise SpecError(f"{Place(path)} does not define a function '{name}'", place)
    arguments = definitions[-1].args
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return Reference(path, call, ast.unparse(arguments), partial(_excerpt, source, name))


@cache
def _excerpt(source: str, name: str, new_name: str) -> str:
    """The statements that `name` needs, so that one step's solution does not show another's."""
    statements = ast.parse(source).body
    wanted, kept = {name, "*"}, set[int]()
    while more := [i for i, node in enumerate(statements) if i not in kept and _binds(node) & wanted]:
        kept.update(more)
        wanted.update(n.id for i in more for n in ast.walk(statements[i]) if isinstance(n, ast.Name))
    lines, text, previous = source.split("\n"), "", False
    for node in (statements[i] for i in sorted(kept)):
        start = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
        block = isinstance(node, ast.FunctionDef | ast.ClassDef)
        text += (
            "\n\n" * bool(text and (block or previous)) + "\n".join(lines[start - 1 : node.end_lineno]) + "\n"
        )
        previous = block
    return (text if new_name == name else _renamed(text, name, new_name)).rstrip("\n")


def _binds(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        return set()
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.alias):
            names.add((part.asname or part.name).split(".")[0])
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.value, ast.Name):
            fills = isinstance(part.ctx, ast.Store) or isinstance(node, ast.Expr | ast.For)
            names.update([part.value.id] * fills)
    return names


def _renamed(source: str, old: str, new: str) -> str:
    lines = source.split("\n")
    tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    for before, token in reversed(list(itertools.pairwise(tokens))):
        if token.type == tokenize.NAME and token.string == old and before.string != ".":
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column] + new + lines[row - 1][column + len(old) :]
    return "\n".join(lines)
