"""Numbers and words inside LaTeX, fenced off so that they are never read as LaTeX.

Taking the atoms out of a formula leaves a skeleton that all students share, so it is parsed once.
"""

import re
from typing import Literal, TypeAlias

from grader.exercise.spec.macros import closing_brace

Kind: TypeAlias = Literal["n", "t", "r"]
"""A number, text, or red text."""

SLOT = re.compile("[\U000f0000-\U000ffffd]")
"""Private-use characters that stand for the first, second, ... value put in."""
FIRST_SLOT = 0xF0000

_ATOM = re.compile("\ue000(.)([^\ue001]*)\ue001")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ue000\ue001\ufffe\uffff"
    "\U000f0000-\U000ffffd]"
)
_TEXT_COMMAND = re.compile(r"\\(?:text(?:rm|it|bf|tt|sf|normal)?|mbox)\s*\{")
_TEXT_PARTS = re.compile(f"({SLOT.pattern}|(?<!\\\\)\\$[^$]*\\$)")
# Escapes inside \text differ between MathJax and KaTeX; these math symbols work in both.
_SPECIAL = {
    "_": r"\_", "%": r"\%", "#": r"\#", "&": r"\&", "{": r"\{", "}": r"\}", "$": r"\$", "\\": r"\backslash",
    "^": r"\wedge", "~": r"\sim", "<": r"\lt", ">": r"\gt", "|": r"\vert", "`": r"\prime", "*": r"\ast",
    "[": r"\lbrack", "]": r"\rbrack",
}  # fmt: skip
_COMMANDS = {"<": r"\lt ", r"\|": r"\Vert ", "|": r"\vert "}
# The bars between an array's columns must stay.
_TAKEN_FOR_MARKUP = re.compile(r"\{array\}\s*\{[lcr| ]*\}|\\\\|\\\||[<|]")
_SPECIAL_OR_RUN = re.compile("[{0}]|[^{0}]+".format(re.escape("".join(_SPECIAL))))


def printable(text: str) -> str:
    """`text` without control characters and without the marks that this module relies on."""
    return text if text.isprintable() else _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return text if text.isprintable() else printable(re.sub(r"[\t\n\r]+", " ", text))


def atom(kind: Kind, text: str) -> str:
    return f"\ue000{kind}{one_line(text)}\ue001"


def slot(index: int) -> str:
    return chr(FIRST_SLOT + index)


def split(tex: str) -> tuple[tuple[str, ...], list[tuple[str, str]]]:
    """The LaTeX between the atoms, and each atom's kind and text."""
    parts = _ATOM.split(tex)
    return tuple(parts[::3]), list(zip(parts[1::3], parts[2::3], strict=True))


def with_text_atoms(tex: str) -> str:
    r"""`tex` with each `\text{...}` turned into atoms. Slots and `$math$` inside it move out."""
    done = []
    while found := _TEXT_COMMAND.search(tex):
        end = closing_brace(tex, found.end())
        done += [tex[: found.start()], _text_atoms(tex[found.end() : end])]
        tex = tex[end + 1 :]
    return "".join([*done, tex])


def _text_atoms(content: str) -> str:
    parts = _TEXT_PARTS.split(content)
    if len(parts) > 1:
        # Jinja needs the spaces in `\text{ {{ word }} }`; the author does not mean them.
        parts[0], parts[-1] = (part if part.strip() else "" for part in (parts[0], parts[-1]))
    pieces = [
        part.strip("$") if index % 2 else atom("t", _unescaped(part))
        for index, part in enumerate(parts)
        if part
    ]
    return pieces[0] if len(parts) == 1 and pieces else "{" + "".join(pieces) + "}"


def _unescaped(text: str) -> str:
    spaces = {"~": " ", r"\,": " ", r"\;": " ", "{": "", "}": ""}
    return re.sub(r"\\[ ,;_%#&${}]|[~{}]", lambda found: spaces.get(found[0], found[0][-1]), text)


def portable(tex: str) -> str:
    """Ordinary LaTeX on one line, for the notebook's own renderer."""
    tex = re.sub(r"\\(argmax|argmin)(?![a-zA-Z])", r"\\operatorname*{\1}", " ".join(tex.split("\n")))
    # A bare `<` or `|` would be taken for HTML or for the edge of a table cell.
    tex = _ATOM.sub(lambda found: _portable_atom(found[1], found[2]), tex)
    return _TAKEN_FOR_MARKUP.sub(lambda found: _COMMANDS.get(found[0], found[0]), tex).strip()


def _portable_atom(kind: str, text: str) -> str:
    if kind == "n":
        return "{" + text.replace(",", "{,}").replace("…", r"{\ldots}") + "}"
    runs = [
        f"{{{_SPECIAL[run]}}}" if run in _SPECIAL else rf"\text{{{run}}}"
        for run in _SPECIAL_OR_RUN.findall(text)
    ]
    return "{" + "".join(runs) + "}"
