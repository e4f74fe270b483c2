"""A student's value as short Python text, for reports."""

from collections.abc import Iterator
from fractions import Fraction

from grader.core.given import Frame, Given, Opaque

LENGTH = 1000


def shown(given: Given, length: int = LENGTH) -> str:
    text = ""
    for piece in _pieces(given):
        text += piece
        if len(text) > length:
            return text[: length - 1] + "…"
    return text


def _pieces(given: Given) -> Iterator[str]:
    if isinstance(given, Frame):
        yield "DataFrame("
        yield from _pieces([list(line) for line in given.cells])
        for name, labels in (("index", given.rows), ("columns", given.columns)):
            yield f", {name}="
            yield from _pieces(list(labels))
        yield ")"
    elif isinstance(given, dict | list | tuple | frozenset) and given:
        opening, closing = "[]" if isinstance(given, list) else "()" if isinstance(given, tuple) else "{}"
        for index, item in enumerate(sorted(given, key=shown) if isinstance(given, frozenset) else given):
            yield ", " if index else opening
            yield from _pieces(item)
            if isinstance(given, dict):
                yield ": "
                yield from _pieces(given[item])
        yield "," * (isinstance(given, tuple) and len(given) == 1) + closing
    elif isinstance(given, set):
        yield from _pieces(frozenset(given))
    else:
        yield _scalar(given)


def _scalar(given: Given) -> str:
    if isinstance(given, Opaque):
        return f"<{given.type}>"
    if isinstance(given, int | Fraction) and max(abs(given.numerator), given.denominator).bit_length() > 3000:
        return "<a very long number>"
    if isinstance(given, Fraction):
        return str(given)
    if isinstance(given, float):
        return repr(float(f"{given:.15g}"))
    return "..." if given is ... else "set()" if given == frozenset() else repr(given)
