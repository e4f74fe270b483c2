r"""A course's LaTeX macros, which `macros.tex` beside its exercises defines with `\newcommand`.

They are expanded here because a notebook's math is set by Jupyter, Colab or VS Code, which share no way
to define one.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from grader.core.errors import Place, SpecError
from grader.core.storage import read_text

FILE = "macros.tex"
_MAX_EXPANSIONS = 2000
_MAX_LENGTH = 100_000
_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)")
_DEFINITION = re.compile(
    r"\\(?P<how>(?:new|renew|provide)command|DeclareMathOperator|def)(?P<star>\*?)\s*"
    r"\{?\s*(?P<name>\\[a-zA-Z]+)\s*\}?\s*"
    r"(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<parameters>(?:#\d)*))\s*(?=\{)"
)


class Macro(NamedTuple):
    name: str
    arguments: int
    default: str | None
    """For the first argument, which is then optional and stands in square brackets."""
    body: str


Macros: TypeAlias = tuple[Macro, ...]


def load_macros(folder: Path) -> Macros:
    path = folder / FILE
    return _defined(read_text(path, 1), path) if path.is_file() else ()


@lru_cache(maxsize=4)
def _defined(source: str, path: Path) -> Macros:
    source = re.sub(r"(?<!\\)%.*", "", source)
    macros, at = [], 0
    while (at := _after_space(source, at)) < len(source):
        place = Place(path, source.count("\n", 0, at) + 1)
        found = _DEFINITION.match(source, at)
        if not found:
            raise SpecError(r"expected a definition such as \newcommand{\R}{\mathbb{R}}", place)
        body, at = _argument(source, found.end())
        if at > len(source):
            raise SpecError(f"a brace in the definition of {found['name']} is never closed", place)
        if found["how"] == "DeclareMathOperator":
            body = rf"\operatorname{found['star']}{{{body}}}"
        body = re.sub(r"\\(ensuremath|xspace)\b", " ", body)  # They mean nothing inside a formula.
        count = int(found["count"] or found["parameters"].count("#"))
        macros.append(Macro(found["name"], count, found["default"], " ".join(body.split())))
    return tuple(macros)


def expanded(tex: str, macros: Macros) -> str:
    """Raises ValueError if the macros never end."""
    by_name, start = {macro.name: macro for macro in macros}, 0
    for _ in range(_MAX_EXPANSIONS):
        found = next((found for found in _COMMAND.finditer(tex, start) if found[0] in by_name), None)
        if not found:
            return tex
        start = found.start()
        body, end = _applied(by_name[found[0]], tex, found.end())
        # TeX takes a macro after ^ or _ as a whole.
        body = f"{{{body}}}" if tex[:start].rstrip().endswith(("^", "_")) else body
        tex = _joined(tex[:start], body, tex[end:])
        if len(tex) > _MAX_LENGTH:
            break
    raise ValueError(f"the macro {found and found[0]} never ends; does it use itself?")


def closing_brace(tex: str, start: int) -> int:
    """Where the group that is open at `start` ends."""
    depth = 1
    for found in re.compile(r"\\.|[{}]").finditer(tex, start):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.start()
    return len(tex)


def _applied(macro: Macro, tex: str, at: int) -> tuple[str, int]:
    arguments = []
    if macro.default is not None:
        optional = re.compile(r"\s*\[([^\]]*)\]").match(tex, at)
        arguments.append(optional[1] if optional else macro.default)
        at = optional.end() if optional else at
    while len(arguments) < macro.arguments:
        argument, at = _argument(tex, at)
        arguments.append(argument)
    values = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    return _joined(*(values.get(part, part) for part in re.split(r"(#\d)", macro.body))), at


def _argument(tex: str, at: int) -> tuple[str, int]:
    """A group, a command or a character, and where it ends."""
    at = _after_space(tex, at)
    if tex.startswith("{", at):
        end = closing_brace(tex, at + 1)
        return tex[at + 1 : end], end + 1
    token = found[0] if (found := _COMMAND.match(tex, at)) else tex[at : at + 1]
    return token, at + len(token)


def _joined(*parts: str) -> str:
    """With a space where a command would run into the next letter."""
    tex = ""
    for part in parts:
        tex += " " * bool(part[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", tex[-40:])) + part
    return tex


def _after_space(tex: str, at: int) -> int:
    return found.start() if (found := re.compile(r"\S").search(tex, at)) else len(tex)
