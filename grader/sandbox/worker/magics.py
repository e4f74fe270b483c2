"""IPython's additions to Python's syntax, turned into Python line for line.

Importing IPython costs more than grading fifty notebooks, and nearly every notebook has a `%` or `!` line.
"""

import ast
import re
import textwrap

_TRANSPARENT = r"(?:time|prun)(?:\s+-[\w-]+)*"
"""Magics that only run their code."""
_AUTOMATIC = "pip|conda|cd|ls|cat|mkdir|matplotlib|load_ext|autoreload|run|time|timeit|env|reset|pylab"
_MAGIC_LINE = (
    rf"(\s*)(?:([\w.,\s()\[\]'\"*]+?)\s*=\s*)?(?:(!!?|%%?(?=[A-Za-z]))|(?=(?:{_AUTOMATIC}) +[^\s=(]))(.*)"
)
_HELP_LINE = r"(\s*)(?:\?\??\s*%*[\w.*]*|%*[\w.*\[\]'\"]+\s*\?\??)\s*"
_PROMPT = r"(?:>>>|In \[\d*\]:)(?: |$)"
_PROMPT_OR_CONTINUATION = r"^\s*(?:>>>|In \[\d*\]:|\.\.\.+:?)(?: |$)"
_MAX_MAGICS = 500


def as_python(source: str, filename: str) -> str:
    """Only lines that Python rejects are touched, so text in strings and a leading `%` operator are safe."""
    lines = _cell_magic(_unprompted(_dedented(source.split("\n"))))
    for _ in range(_MAX_MAGICS):
        try:
            ast.parse("\n".join(lines), filename)
        except SyntaxError as error:
            if not _translate(lines, (error.lineno or 0) - 1):
                break
        else:
            break
    return "\n".join(lines)


def _first(lines: list[str]) -> int:
    return next((i for i, line in enumerate(lines) if line.strip() and line.lstrip()[0] != "#"), 0)


def _dedented(lines: list[str]) -> list[str]:
    first = lines[_first(lines)]
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    return [line.removeprefix(indent) for line in lines]


def _unprompted(lines: list[str]) -> list[str]:
    if not any(re.match(_PROMPT, line) for line in lines[_first(lines) :][:2]):
        return lines
    return [re.sub(_PROMPT_OR_CONTINUATION, "", line) for line in lines]


def _cell_magic(lines: list[str]) -> list[str]:
    start = _first(lines)
    found = re.fullmatch(r"%%(\w+)\s*(.*)", lines[start].strip())
    if not found:
        return lines
    name, argument = found.groups()
    before, body = [""] * start, lines[start + 1 :]
    if name in ("time", "prun", "capture"):
        target = [word for word in argument.split() if name == "capture" and word.isidentifier()]
        opening = f"{target[0]} = get_ipython().captured()" if target else ""
        return [*before, opening, *_cell_magic(textwrap.dedent("\n".join(body)).split("\n") or [""])]
    text = "\n".join(body).removesuffix("\n") + "\n"
    return [*before, f"get_ipython().run_cell_magic({name!r}, {argument!r}, {text!r})"]


def _translate(lines: list[str], index: int) -> bool:
    if not 0 <= index < len(lines):
        return False
    while index and lines[index - 1].endswith("\\"):
        index -= 1
    last = index
    while lines[last].endswith("\\") and last + 1 < len(lines):
        last += 1
    python = _line(" ".join(line.removesuffix("\\") for line in lines[index : last + 1]))
    if python is not None:
        lines[index : last + 1] = [python] + [""] * (last - index)
    return python is not None


def _line(line: str) -> str | None:
    if found := re.fullmatch(_HELP_LINE, line):
        return f"{found[1]}pass"
    if not (found := re.fullmatch(_MAGIC_LINE, line)):
        return None
    indent, target, escape, rest = found.groups()
    if target and not escape:
        return None
    start = f"{indent}{target} = " if target else indent
    if escape and escape[0] == "!":
        return f"{start}get_ipython().{'getoutput' if target or escape == '!!' else 'system'}({rest!r})"
    if code := re.fullmatch(rf"{_TRANSPARENT}\s+(\S.*)", rest):
        return start + code[1]
    name, _, argument = rest.partition(" ")
    return f"{start}get_ipython().run_line_magic({name!r}, {argument.strip()!r})"
