"""A piece of LaTeX, and when it needs brackets."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Binding(IntEnum):
    """How tightly a term holds together. One that binds less than its place needs gets brackets."""

    LOGIC = 0
    RELATION = 1
    SUM = 2
    NEGATIVE = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


class Term(NamedTuple):
    tex: str
    binding: Binding = Binding.ATOM

    def within(self, needed: Binding) -> str:
        return self.tex if self.binding >= needed else rf"\left({self.tex}\right)"


_OPEN_BEFORE = re.compile(r"(^|[{(\[|,;+=]|\\mid|\\l(floor|ceil|vert))\s*$")
_OPEN_AFTER = re.compile(r"\s*($|[})\]|,;+=-]|\\right|\\mid|\\r(floor|ceil|vert))")


@lru_cache(maxsize=1024)
def needed_between(before: str, after: str) -> Binding:
    """What an argument must bind between these parts of a function's LaTeX."""
    if re.match(r"\s*[_^!]", after) or (before.endswith("{") and after.startswith("}^")):
        return Binding.ATOM
    if _OPEN_BEFORE.search(before) and _OPEN_AFTER.match(after) and not before.rstrip().endswith("+"):
        return Binding.LOGIC
    return Binding.PRODUCT


@lru_cache(maxsize=4096)
def classified(tex: str) -> Term:
    """LaTeX from an author, with the binding of what stands outside all its brackets."""
    outside, count = re.sub("\ue000[^\ue001]*\ue001", "x", tex), 1
    while count:
        outside, count = re.subn(r"\{[^{}]*\}|\([^()]*\)|\[[^][]*\]|\|[^|]*\|", "x", outside)
    if re.search(r"[-+]|\\(cup|cap|setminus|sum|prod)(?![a-z])", outside):
        return Term(tex, Binding.SUM)
    if re.search(r"\\(cdot|times|,)|/|\\top\s*\S", outside):
        return Term(tex, Binding.PRODUCT)
    return Term(tex, Binding.POWER if re.search(r"\^|\\(frac|log|ln)", outside) else Binding.ATOM)
