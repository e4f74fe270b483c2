"""A number. One that is an `int` is a count, and must be exact."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from grader.answers.digits import exact, number_agrees
from grader.answers.kinds.protocol import Comparison, InvalidError, Kind, Outline, Reader, invalid
from grader.answers.kinds.wrapping import single
from grader.core.given import Given
from grader.core.notes import note
from grader.core.values import Number, Value, is_number


class NumberKind(Kind[Number]):
    name = "number"
    types = (int, Fraction, float)

    def read(self, given: Given, like: Number, reader: Reader) -> Number:
        number = read_number(given, count=isinstance(like, int))
        return (
            round(number)
            if isinstance(like, int) and number_agrees(number, round(number), 1)
            else exact(number)
        )

    def same(self, left: Number, right: Number, comparison: Comparison) -> bool:
        return comparison.numbers(left, right)

    def outline(self, value: Number, outline: Outline, context: Iterable[Value]) -> Outline:
        return replace(outline, kind="count") if isinstance(value, int) else outline


_SIGNS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–×·⋅÷⁄％", "0123456789-+--***//%")
_DECIMAL = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)"
_TERM = rf"({_DECIMAL})(?:(?:[eE]| ?[*x] ?10 ?(?:\^|\*\*) ?)[({{]?([+-]?[0-9]{{1,3}})[)}}]?)?"
_WRITTEN = re.compile(rf"{_TERM}(?: ?/ ?{_TERM})? ?(%)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([., '][0-9]{3})+")
_DRESSING = r"(?i)^(?:ca\.?|about|approx\.?|etwa) ?| ?\b(?:bits?|nats?)$|\$|\\(?=%)|(?:\.\.\.|…)$"


def read_number(given: Given, count: bool = False) -> Number:
    given = single(given)
    if isinstance(given, str) and len(given) < 2000:
        try:
            return _written_number(given, count)
        except InvalidError:
            return _worked_number(given, count)
    if isinstance(given, tuple) and len(given) == 2 and all(map(is_number, given)):
        raise InvalidError(note("marking.comma"))
    if isinstance(given, float) and not math.isfinite(given):
        raise InvalidError(note("marking.not_finite"))
    if isinstance(given, bool):
        raise InvalidError(note("marking.bool_for_number"))
    if not is_number(given):
        raise invalid(given, "number")
    return given


def _worked_number(text: str, count: bool) -> Number:
    """As on paper: with a unit, or with the way to it, as in `p = 2/3 ≈ 0.67`. Only one number counts."""
    *way, result = (_undressed(part) for part in re.split("[=≈]", text))
    last, earlier = _written_number(result, count), []
    for part in way:
        with suppress(InvalidError):
            earlier.append(_written_number(part, count))
    if not all(number_agrees(last, number, 2) for number in earlier):
        raise InvalidError(note("marking.not_number"))
    return earlier[0] if earlier and "/" in "".join(way) else last


def _undressed(text: str) -> str:
    text = re.sub(_DRESSING, "", " ".join(text.split()))
    return re.sub(r"^\((.*)\)$", r"\1", re.sub("(?i)(?:per ?cent|prozent)$", "%", text))


def _written_number(text: str, count: bool) -> Number:
    text = re.sub("(?<=10)(?=[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺])", "^", " ".join(text.split()).lstrip("≈~= "))
    if re.search("(?<![\\^⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺])[⁰¹²³⁴⁵⁶⁷⁸⁹]", text):
        raise InvalidError(note("marking.not_number"))
    if len(text) == 1 and "FRACTION" in unicodedata.name(text, ""):
        text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"^\$?\\[dt]?frac\{([^{}]+)\}\{([^{}]+)\}\$?$", r"\1/\2", text.translate(_SIGNS))
    # Nobody writes a count with three decimals.
    if count and _GROUPED.fullmatch(text):
        return int(re.sub("[^0-9]", "", text))
    found = _WRITTEN.fullmatch(text)
    if not found:
        raise InvalidError(note("marking.not_number"))
    top, bottom = (_term(*found.group(n, n + 1)) if found[n] else Fraction(1) for n in (1, 3))
    if not bottom:
        raise InvalidError(note("marking.not_finite"))
    return top / bottom / (100 if found[5] else 1)


def _term(mantissa: str, exponent: str | None) -> Fraction:
    return Fraction(mantissa.replace(",", ".")) * Fraction(10) ** int(exponent or 0)
