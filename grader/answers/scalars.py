"""Reading one number, truth value, label or card, in the ways that people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction

from grader.answers.agreement import folded, number_agrees
from grader.core.given import Frame, Given, Opaque
from grader.core.notes import Note, note
from grader.core.values import RANKS, SUITS, Card, Number, is_number


class InvalidError(Exception):
    """The answer cannot be read as the kind asked for."""

    def __init__(self, reason: Note) -> None:
        super().__init__(reason)
        self.reason = reason


def invalid(given: Given, wanted: str) -> InvalidError:
    if isinstance(given, Opaque) and given.reason != "object":
        return InvalidError(note(f"marking.{given.reason}"))
    return InvalidError(note(f"marking.not_{wanted}"))


def unwrapped(given: Given) -> Given:
    """The one item of a one-element array."""
    while isinstance(given, list | tuple) and len(given) == 1:
        given = given[0]
    return given


def single(given: Given) -> Given:
    """The one item of any collection of one, such as the Series that a filter leaves."""
    while isinstance(given, list | tuple | frozenset | dict | Frame):
        items = given.cells if isinstance(given, Frame) else given
        if len(items) != 1:
            break
        (given,) = items.values() if isinstance(items, dict) else items
    return given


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
    number: Number = given
    return number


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


_TRUTHS = dict.fromkeys(("true", "yes", "wahr", "ja", "richtig"), True) | dict.fromkeys(
    ("false", "no", "falsch", "nein"), False
)


def read_bool(given: Given) -> bool:
    given = single(given)
    given = _TRUTHS.get(folded(given).rstrip(".!"), given) if isinstance(given, str) else given
    if not isinstance(given, bool):
        raise invalid(given, "bool")
    return given


def read_label(given: Given, words: Mapping[str, Mapping[str, str]], known: Iterable[str]) -> str:
    """The first of `known` that `given` stands for; otherwise `given` itself."""
    given, known = single(given), list(known)
    if isinstance(given, bool):
        meant = (label for label in known if _TRUTHS.get(folded(label)) is given or label == str(int(given)))
        return next(meant, str(given))
    if isinstance(given, float) and given.is_integer():  # a label that passed through NumPy
        given = int(given)
    if isinstance(given, int) and abs(given) < 10**20:
        given = str(given)
    if not isinstance(given, str):
        raise invalid(given, "label")
    text = folded(unicodedata.normalize("NFC", given))
    labels = [*known, *words]
    for label in labels:
        if text == folded(unicodedata.normalize("NFC", label)):
            return label
    for label in labels:
        if any(text == folded(form) for form in words.get(label, {}).values()):
            return label
    if text in ("−", "–") and "-" in labels:
        return "-"
    bare = text.rstrip(".").strip("\"'„“”‘’")
    if dressed := next((label for label in known if bare and bare == folded(label)), None):
        return dressed
    suit = _SUITS.get(text.strip("\ufe0e\ufe0f"))
    return suit if suit and suit in known else given.strip()


_SUIT_NAMES = (
    "♧ c club clubs kreuz treff",
    "♤ s spade spades pik",
    "♡ ❤ h heart hearts herz",
    "♢ d diamond diamonds karo",
)
_RANK_NAMES = (
    "two zwei", "three drei", "four vier", "five fünf", "six sechs", "seven sieben", "eight acht",
    "nine neun", "t ten zehn", "b jack bube 11", "d queen dame 12", "king könig koenig 13",
    "ace ass as 14",
)  # fmt: skip
_SUITS = {
    name: suit for suit, names in zip(SUITS, _SUIT_NAMES, strict=True) for name in (suit, *names.split())
}
_RANKS = {
    name: rank
    for rank, names in zip(RANKS, _RANK_NAMES, strict=True)
    for name in (rank.lower(), *names.split())
}


_CARD_FILLERS = r"\b(?:of|the)\b|[\s,()'\":/\ufe0e\ufe0f-]"
_SHORT_RANK, _SHORT_SUIT = "(?:10|[2-9TJQKABD])", "[♣♠♥♦♧♤♡♢❤CSHD]"


def read_cards(given: Given) -> list[Card]:
    """One card, or several in one string: a forgotten comma between two strings joins them."""
    try:
        return [read_card(given)]
    except InvalidError:
        if not isinstance(given, str):
            raise
        text = re.sub(rf"{_CARD_FILLERS}|[;\[\]{{}}]|\b(?:and|und)\b", "", given.lower()).upper()
        for card in (_SHORT_RANK + _SHORT_SUIT, _SHORT_SUIT + _SHORT_RANK):
            if text and "".join(found := re.findall(card, text)) == text:
                return [read_card(part) for part in found]
        parts = re.split(r"[,;\n]|\b(?:and|und)\b", given)
        if len(parts) == 1:
            raise
    return [read_card(part) for part in parts if part.strip()]


def read_card(given: Given) -> Card:
    given = single(given)
    if isinstance(given, dict | frozenset):  # rank and suit
        given = list(given.values()) if isinstance(given, dict) else sorted(given, key=repr)
    if isinstance(given, list | tuple) and len(given) == 2 and all(map(_short, given)):
        given = f"{given[0]} {given[1]}"
    if isinstance(given, str) and len(given) < 60:
        text = given.strip()
        if len(text) == 1:  # Unicode has a character for each card.
            text = unicodedata.name(text, "").removeprefix("PLAYING CARD ")
        text = re.sub(_CARD_FILLERS, "", unicodedata.normalize("NFC", text.replace("_", " ")).lower())
        splits = [(text[:cut], text[cut:]) for cut in range(1, len(text))]
        # Rank first is the usual order, so "DH" is the queen (Dame) of hearts.
        for rank, suit in (*splits, *((rank, suit) for suit, rank in splits)):
            if rank in _RANKS and suit in _SUITS:
                return Card(_RANKS[rank], _SUITS[suit])
        raise InvalidError(note("marking.unknown_card", text=given))
    raise invalid(given, "card")


def _short(part: Given) -> bool:
    return isinstance(part, str) or (isinstance(part, int) and 0 < part < 20)
