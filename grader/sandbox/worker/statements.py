"""A cell or module as top-level statements, so that a fault in one need not cost the others."""

import ast
import re
from _ast import PyCF_ONLY_AST
from typing import NamedTuple

from grader.sandbox.worker.magics import as_python

_CONTINUES = r"\s|$|#|[)\]}]|(?:else|elif|except|finally)\b"
_UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
_OWN_STATEMENT = r"\s*(?:\w+\s*=|def |print\b|import |from )"
_MAX_JOINED = 300
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Broken(NamedTuple):
    """Text that is no Python."""

    text: str
    lineno: int
    error: SyntaxError


Statement = ast.stmt | Broken


def split(source: str, filename: str) -> list[Statement]:
    try:
        return _parse(source, filename)
    except _UNPARSABLE:
        pass
    try:
        source = as_python(source, filename)
        return _parse(source, filename)
    except _UNPARSABLE:
        return _salvage(source.split("\n"), filename)


def is_blank(statement: Statement) -> bool:
    """Whether this is the sheet's placeholder: `name = ...`, or a function with `...` for its body."""
    if type(statement) is ast.Assign:
        return type(statement.value) is ast.Constant and statement.value.value is ...
    if type(statement) is ast.FunctionDef:
        return all(type(part) is ast.Expr and type(part.value) is ast.Constant for part in statement.body)
    return False


def _parse(source: str, filename: str) -> list[Statement]:
    statements: list[Statement] = []
    tree: ast.Module = compile(source, filename, "exec", PyCF_ONLY_AST, True)  # type: ignore[assignment]
    for node in tree.body:
        if type(node) is ast.Import and len(node.names) > 1:  # One missing package must not cost the rest.
            statements += [ast.copy_location(ast.Import([name]), node) for name in node.names]
        else:
            statements.append(node)
    return statements


def _salvage(lines: list[str], filename: str) -> list[Statement]:
    starts = [
        index
        for index, line in enumerate(lines)
        if not index or not (re.match(_CONTINUES, line) or lines[index - 1].startswith("@"))
    ]
    starts.append(len(lines))
    statements: list[Statement] = []
    piece = 0
    while piece < len(starts) - 1:
        found, used = _next_statements(lines, starts[piece : piece + _MAX_JOINED], filename)
        statements += found
        piece += used
    return statements


def _next_statements(lines: list[str], starts: list[int], filename: str) -> tuple[list[Statement], int]:
    """What begins at `starts[0]`, and how many pieces it takes: brackets and strings span several."""
    errors: list[SyntaxError] = []
    for used, end in enumerate(starts[1:], 1):
        parsed = _parse_lines(lines, starts[0], end, filename)
        if isinstance(parsed, list):
            return parsed, used
        errors.append(parsed)
        if not any(sign in parsed.msg for sign in _UNFINISHED):
            break
    return _broken(lines, starts[0], starts[1], errors[0], filename), 1


def _parse_lines(lines: list[str], start: int, end: int, filename: str) -> list[Statement] | SyntaxError:
    text = "\n" * start + "\n".join(lines[start:end])
    try:
        return _parse(as_python(text, filename) if _may_be_magic(text) else text, filename)
    except SyntaxError as error:
        return error
    except _UNPARSABLE as error:
        return SyntaxError(str(error) or "too deeply nested", (filename, start + 1, 1, ""))


def _broken(lines: list[str], start: int, end: int, error: SyntaxError, filename: str) -> list[Statement]:
    """A statement that is indented by mistake does not take the assignment above it along."""
    index = (error.lineno or 0) - 1
    if error.msg == "unexpected indent" and start < index < end and re.match(_OWN_STATEMENT, lines[index]):
        before = _parse_lines(lines, start, index, filename)
        if isinstance(before, list) and not any(hasattr(statement, "body") for statement in before):
            return [*before, Broken("\n".join(lines[index:end]), index + 1, error)]
    return [Broken("\n".join(lines[start:end]), start + 1, error)]


def _may_be_magic(text: str) -> bool:
    return "%" in text or "!" in text or "?" in text or text.startswith("pip ")
