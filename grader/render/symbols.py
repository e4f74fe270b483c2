"""The symbols of a worked solution, and a fair guess for a name that has none."""

import re
from functools import lru_cache

from grader.core.values import Value
from grader.render.math.atoms import atom
from grader.render.text.prose import Prose

_GREEK = frozenset(
    re.findall(
        r"\w+", "alpha beta gamma delta epsilon eta theta lambda mu pi rho sigma tau phi omega Omega Delta"
    )
)
_ABBREVIATIONS = frozenset({"tp", "fp", "fn", "tn"})


class Symbols:
    """The `Style` in which one variant's expressions are typeset."""

    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self.separator = "; " if prose.language.decimal_mark == "," else ", "

    def has(self, name: str) -> bool:
        return name in self._prose.variant.exercise.symbols

    def symbol(self, name: str) -> str:
        text = self._prose.variant.exercise.symbols.get(name)
        if text:
            return self._prose.tex(text)
        parts = tuple(part for part in name.split("_") if part)
        return _guessed(parts, tuple(map(self._prose.notation.word, parts)))

    def value(self, value: Value) -> str:
        return self._prose.notation.for_working(value).tex(value)

    def word(self, text: str) -> str:
        return atom("t", text)


@lru_cache(maxsize=4096)
def _guessed(parts: tuple[str, ...], words: tuple[str, ...]) -> str:
    """`p_late_given_brown` is p(late | brown), `n_spam` and `x1` get an index, all else is words."""
    if not parts:
        return r"\cdot "
    head = re.fullmatch(r"([A-Za-z]+?)(\d*)", parts[0])
    if not head or not (len(head[1]) == 1 or head[1] in _GREEK):
        shown = (part.upper() if part in _ABBREVIATIONS else part for part in parts)
        return atom("t", " ".join(shown))
    if parts[0] == "p" and parts[1:]:
        return f"p({_event(parts[1:], words[1:])})"
    letter = "F" if parts[0] == "f1" else head[1] if len(head[1]) == 1 else f"\\{head[1]} "
    index = ",".join([head[2]] * bool(head[2]) + [_phrase(words[1:])] * bool(words[1:]))
    return f"{letter}_{{{index}}}" if index else letter


def _event(parts: tuple[str, ...], words: tuple[str, ...]) -> str:
    for joint, sign in (("given", r" \mid "), ("or", r" \cup "), ("and", ", ")):
        if joint in parts[1:-1]:
            at = parts.index(joint, 1)
            return _event(parts[:at], words[:at]) + sign + _event(parts[at + 1 :], words[at + 1 :])
    return _phrase(words)


def _phrase(words: tuple[str, ...]) -> str:
    text = " ".join(words)
    return text if len(text) == 1 and text.isascii() and text.isalnum() else atom("t", text)
