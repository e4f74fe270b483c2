"""A cell or module as top-level statements, so that a fault in one need not cost the others."""

import ast
import re
from _ast import PyCF_ONLY_AST
from collections.abc import Iterator
from typing import NamedTuple

from grader.sandbox.worker.cells.fstrings import for_this_python
from grader.sandbox.worker.shell import as_python

_CONTINUES = r"\s|$|#|[)\]}]|(?:else|elif|except|finally)\b"
_UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
_OWN_STATEMENT = r"\s*(?:\w+\s*=|def |print\b|import |from )"
_BARE_MAGICS = ("ls", "pwd", "who", "whos")
_MAY_BE_MAGIC = r"[%!?]|^\s*pip "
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
        if source.strip() not in _BARE_MAGICS:
            return _parse(source, filename)
    except _UNPARSABLE:
        pass
    try:
        source = as_python(source)
        return _parse(source, filename)
    except _UNPARSABLE:
        return _salvage(source.split("\n"), filename)


def _parse(source: str, filename: str) -> list[Statement]:
    statements: list[Statement] = []
    for node in _unguarded(_tree(source, filename).body):
        # One missing package or name must not cost the rest.
        if type(node) is ast.Import:
            statements += [ast.copy_location(ast.Import([name]), name) for name in node.names]
        elif type(node) is ast.ImportFrom:
            statements += [
                ast.copy_location(ast.ImportFrom(node.module, [n], node.level), n) for n in node.names
            ]
        else:
            statements.append(node)
    return statements


def _tree(source: str, filename: str) -> ast.Module:
    try:
        return compile(source, filename, "exec", PyCF_ONLY_AST, True)  # type: ignore[return-value]
    except SyntaxError as error:
        signs = f"{error.msg} {error.text}"
        if not ("f-string" in signs or 'f"' in signs or "f'" in signs):
            raise
    return compile(for_this_python(source), filename, "exec", PyCF_ONLY_AST, True)  # type: ignore[return-value]


def _unguarded(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """What stands under `if __name__ == "__main__":` always runs, so it too fails statement by statement."""
    for node in body:
        if type(node) is ast.If and type(node.test) is ast.Compare and _is_guard(node.test):
            yield from node.body
        else:
            yield node


def _is_guard(test: ast.Compare) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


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
        if "(unicode error)" in parsed.msg:
            # A text with `\underline` or `C:\Users` does end here. Its closing quotes must not open another.
            return [Broken("\n".join(lines[starts[0] : end]), starts[0] + 1, parsed)], used
        errors.append(parsed)
        if not any(sign in parsed.msg for sign in _UNFINISHED):
            break
    return _broken(lines, starts[0], starts[1], errors[0], filename), 1


def _parse_lines(lines: list[str], start: int, end: int, filename: str) -> list[Statement] | SyntaxError:
    text = "\n" * start + "\n".join(lines[start:end])
    try:
        return _parse(as_python(text) if re.search(_MAY_BE_MAGIC, text) else text, filename)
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
