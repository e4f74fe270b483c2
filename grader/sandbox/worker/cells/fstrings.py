"""The f-strings of Python 3.12, as in Colab, for an older Python.

Only there may a string inside the braces hold a backslash or the f-string's own kind of quotation mark.
"""

import ast
import re
import sys

_OPENING = r"""#[^\n]*|(?<!\w)([rRbBuUfF]{0,2})("{3}|'{3}|"|')"""
_INNER = r"""(?<!\w)[rRuU]?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""


def for_this_python(source: str) -> str:
    """Line for line, with each string inside the braces of an f-string written without quotation marks."""
    if sys.version_info >= (3, 12):
        return source
    opening, pieces, done, at = re.compile(_OPENING), [], 0, 0
    while found := opening.search(source, at):
        at = found.end()
        if found[2]:
            at, inner = _scan(source, at, found[2], "f" in found[1].lower())
            for start, end in inner:
                pieces += [source[done:start], _unquoted(source[start:end])]
                done = end
    return "".join([*pieces, source[done:]])


def _scan(source: str, at: int, quote: str, has_fields: bool) -> tuple[int, list[tuple[int, int]]]:
    """Where the string ends, and where the strings in its fields are. None count if it does not end."""
    literal, inner, depth = re.compile(_INNER), [], 0
    while at < len(source) and (source[at] != "\n" or len(quote) == 3):
        if depth and (found := literal.match(source, at)):
            inner.append(found.span())
            at = found.end()
        elif source.startswith(quote, at):
            return at + len(quote), [] if depth else inner
        elif not depth and source.startswith(("{{", "\\\\", "\\\n", "\\" + quote[0]), at):
            at += 2
        else:
            depth = max(0, depth + has_fields * ((source[at] == "{") - (source[at] == "}")))
            at += 1
    return at, []


def _unquoted(literal: str) -> str:
    try:
        return f"bytes({list(ast.literal_eval(literal).encode())}).decode()"
    except (SyntaxError, ValueError):
        return literal
