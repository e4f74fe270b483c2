"""Reading an answer as the kind of value that was asked for. Nothing here knows right from wrong."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from grader.answers.agreement import cells, exact, number_agrees
from grader.answers.layouts import by_label, flattened, is_pair
from grader.answers.scalars import (
    InvalidError,
    invalid,
    read_bool,
    read_card,
    read_cards,
    read_label,
    read_number,
    unwrapped,
)
from grader.core.given import Frame, Given
from grader.core.notes import note
from grader.core.values import Card, Table, Value, is_number, listed

__all__ = ["InvalidError", "is_blank", "read"]

_MARGINS = frozenset({"all", "total", "sum", "summe", "gesamt", "σ"})


def is_blank(given: Given) -> bool:
    """Nothing written, or a skeleton as the sheet gave it."""
    if isinstance(given, dict | list | tuple | frozenset):
        return bool(given) and all(map(is_blank, given.values() if isinstance(given, dict) else given))
    return given is None or given is ... or (isinstance(given, str) and not given.strip(" \t\n.…"))


def read(
    given: Given,
    like: Value,
    words: Mapping[str, Mapping[str, str]] | None = None,
    labels: Iterable[str] = (),
) -> Value:
    """`given` in the shape of `like`. A cell that is blank or cannot be read becomes None."""
    return _Reader(words or {}, list(labels)).value(given, like)


class _Reader:
    def __init__(self, words: Mapping[str, Mapping[str, str]], labels: list[str]) -> None:
        self.words = words
        self.labels = labels
        self.trouble: InvalidError | None = None
        self.cells_found = 0

    def value(self, given: Given, like: Value) -> Value:
        if isinstance(like, bool):
            return read_bool(given)
        if is_number(like):
            number = read_number(given, count=isinstance(like, int))
            if not isinstance(like, int):
                return exact(number)
            return round(number) if number_agrees(number, round(number), 1) else exact(number)
        if isinstance(like, str):
            return read_label(given, self.words, [like, *self.labels])
        if isinstance(like, Card):
            return read_card(given)
        if isinstance(like, frozenset):
            return self.set(given, like)
        build = (
            self.table
            if isinstance(like, Table)
            else self.mapping
            if isinstance(like, dict)
            else self.sequence
        )
        result = build(given, like)
        if self.trouble and result and all(cell is None for cell in cells(result).values()):
            raise self.trouble
        return result

    def cell(self, given: Given, like: Value) -> Value:
        try:
            return None if is_blank(given) else self.value(given, like)
        except InvalidError as error:
            self.trouble = self.trouble or error
            return None

    def guess(self, given: Given, likes: Sequence[Value]) -> Value:
        """`given` as the kind of one of `likes`, such as a set's items or a mapping's keys."""
        texts = [like for like in likes if isinstance(like, str)]
        kinds = list({type(like): like for like in likes if not isinstance(like, str)}.values())
        if texts:
            with suppress(InvalidError):
                label = read_label(given, self.words, [*texts, *self.labels])
                if label in texts or not kinds:
                    return label
        if isinstance(given, bool) and not texts and all(type(like) is int for like in likes):
            return int(given)  # as `crosstab` labels the classes 1 and 0 of a comparison
        for like in kinds[:-1]:
            with suppress(InvalidError):
                return self.value(given, like)
        if kinds and isinstance(kinds[-1], tuple):
            # Each place of a tuple has labels of its own.
            parts = self.items(given, len(kinds[-1]))
            shaped = [like for like in likes if isinstance(like, tuple) and len(like) == len(parts)] or [
                kinds[-1]
            ]
            return tuple(self.guess(part, [like[i] for like in shaped]) for i, part in enumerate(parts))
        return self.value(given, kinds[-1] if kinds else texts[0])

    def set(self, given: Given, like: frozenset[Value]) -> frozenset[Value]:
        likes = listed(like)
        of_cards = bool(likes) and all(isinstance(item, Card) for item in likes)
        if of_cards and isinstance(given, dict) and all(isinstance(key, str) for key in given):
            given = [(suit, rank) for suit, ranks in given.items() for rank in _members(ranks)]
        items = _members(given)
        if not like:
            return frozenset(map(self.any_item, items))
        try:
            if of_cards:
                return frozenset(card for item in items for card in read_cards(item))
            return frozenset(self.guess(item, likes) for item in items)
        except InvalidError as error:
            # One card in two parts, or several with only spaces between.
            with suppress(InvalidError):
                return frozenset({self.guess(given, likes)})
            if isinstance(given, str) and len(items) == 1:
                words = [word for word in items[0].split() if word not in ("and", "und")]
                return frozenset(self.guess(word, likes) for word in words)
            if isinstance(given, tuple) and len(items) == 1 and isinstance(items[0], list):
                return self.set(items[0], like)  # what `numpy.where` gives
            raise error from None

    def any_item(self, given: Given) -> Value:
        for like in (Card("A", "♠"), Fraction(1)):
            with suppress(InvalidError):
                return self.value(given, like)
        return given if isinstance(given, str) else repr(given)

    def items(self, given: Given, length: int | None = None) -> list[Given]:
        if isinstance(given, Frame) and 1 in (len(given.rows), len(given.columns)):
            given = [cell for line in given.cells for cell in line]
        if _is_series(given):
            given = list(given.values())
        if not isinstance(given, list | tuple):
            raise invalid(given, "sequence")
        if length is not None and len(given) != length:
            raise invalid(given, "sequence")
        return list(given)

    def sequence(self, given: Given, like: Sequence[Value]) -> Value:
        if isinstance(given, Frame) and like and isinstance(like[0], list | tuple):
            given = given.cells
        elif isinstance(given, str) and like and all(_is_word(item) for item in like):
            given = _words(given, like)
        elif len(like) > 1 and isinstance(text := unwrapped(given), str):
            given = _words(text, like) if all(map(_is_word, like)) else _numbers(text, like) or given
        elif len(like) == 1 and not isinstance(given, list | tuple | dict | Frame):
            given = [given]
        items = self.items(given)
        if (
            len(items) == 1 < len(like)
            and isinstance(items[0], list | tuple)
            and not isinstance(like[0], list | tuple)
        ):
            items = list(items[0])  # a matrix of one row
        if (
            len(items) == 2 * len(like) > 0
            and all(type(item) is int for item in items)
            and _has_decimals(like)
        ):
            raise InvalidError(note("marking.comma"))
        if not like:
            return type(like)(map(self.any_item, items))  # type: ignore[call-arg]
        return type(like)(self.cell(item, like[min(i, len(like) - 1)]) for i, item in enumerate(items))  # type: ignore[call-arg]

    def keyed(self, given: Mapping[Given, Given], keys: Sequence[Hashable]) -> dict[Hashable, Given]:
        """`given` under the keys that its own stand for; others stay as text."""
        result: dict[Hashable, Given] = {}
        for key, item in given.items():
            try:
                name = (
                    key
                    if isinstance(key, str) and key in keys
                    else self.guess(key, keys)
                    if keys
                    else repr(key)
                )
            except InvalidError:
                name = repr(key)
            if name in result:
                raise InvalidError(note("marking.key_twice", key=str(key)[:60]))
            if name in keys or str(name).casefold() not in _MARGINS:
                result[name] = item
        return result

    def label_test(self, keys: Iterable[Hashable]) -> Callable[[Given], bool]:
        """Only text can be told from the numbers in the cells."""
        texts = [key for key in keys if isinstance(key, str)]
        return lambda given: (
            isinstance(given, str)
            and (given.casefold() in _MARGINS or read_label(given, self.words, texts) in texts)
        )

    def mapping(self, given: Given, like: dict[Hashable, Value]) -> dict[Hashable, Value]:
        original = given
        if not isinstance(given, dict) and all(map(is_number, like.values())):
            given = sorted(given, key=repr) if isinstance(given, frozenset) else given
            given = unwrapped(by_label(given, self.label_test(like)))
            given = [given] if is_pair(given) and not is_pair(given[0]) else given
        if isinstance(given, Frame):
            nested = any(isinstance(item, dict) for item in like.values())
            rows = _by_row(given)
            if not nested and len(given.columns) == 1:
                given = {row: line[given.columns[0]] for row, line in rows.items()}
            else:
                given = rows if nested or len(rows) != 1 else rows[given.rows[0]]
        if isinstance(given, list | tuple) and all(
            isinstance(p, list | tuple) and len(p) == 2 for p in given
        ):
            with suppress(TypeError):
                given = dict(given)
        if not isinstance(given, dict):
            raise invalid(given, "mapping")
        entries = self.keyed(given, list(like))
        if like and not entries.keys() & like.keys():
            if table := _as_table(like):
                with suppress(InvalidError):
                    found = self.table(original, table)
                    return {row: found[row] for row in found.rows}
            raise InvalidError(note("marking.no_key_known"))
        result = {key: self.cell(entries.pop(key, _absent(item)), item) for key, item in like.items()}
        return result | {key: None for key, item in entries.items() if not _is_zero(item)}

    def table(self, given: Given, like: Table) -> Table:
        shape = InvalidError(note("marking.not_table", rows=len(like.rows), columns=len(like.columns)))
        if isinstance(given, Frame) and not any(map(is_pair, (like.rows[0], like.columns[0]))):
            given = flattened(given)
        if is_number(like.cells[0][0]):
            given = by_label(given, self.label_test((*like.rows, *like.columns)))
        if isinstance(given, Frame):
            given = _by_row(given)
        elif isinstance(given, dict) and all(map(is_pair, given)) and not is_pair(like.rows[0]):
            pairs, given = given, {}
            for (row, column), cell in pairs.items():
                given.setdefault(row, {})[column] = cell
        found_before = self.cells_found
        if self.is_turned(given, like):
            turned = Table(like.columns, like.rows, tuple(zip(*like.cells, strict=True)))
            lines = list(zip(*self.lines(given, turned, shape), strict=True))
        else:
            lines = self.lines(given, like, shape)
        if self.cells_found == found_before:  # `{}` must not earn the cells that are 0.
            raise shape
        return Table(like.rows, like.columns, tuple(lines), like.row_title, like.column_title)

    def is_turned(self, given: Given, like: Table) -> bool:
        """Labels say which way round a table is, unless rows and columns share them. Else its size may."""
        if (
            isinstance(given, list | tuple)
            and given
            and isinstance(given[0], dict)
            and not _is_numbered(given[0])
        ):
            across = self.keyed(given[0], (*like.rows, *like.columns)).keys()
            return not across.isdisjoint(like.rows) and across.isdisjoint(like.columns)
        if not isinstance(given, dict):
            return (
                isinstance(given, list | tuple)
                and len(given) == len(like.columns) != len(like.rows)
                and all(
                    isinstance(line, list | tuple | dict) and len(line) == len(like.rows) for line in given
                )
            )
        as_rows, as_columns = (
            len(self.keyed(given, keys).keys() & set(keys)) for keys in (like.rows, like.columns)
        )
        if as_rows or as_columns or not _is_numbered(given):
            return as_columns > 0 and as_rows == 0
        return self.is_turned(list(given.values()), like)

    def lines(self, given: Given, like: Table, shape: InvalidError) -> list[tuple[Value, ...]]:
        lines = []
        for line, true_line in zip(self.aligned(given, like.rows, shape), like.cells, strict=True):
            if line is not _LEFT_OUT and is_blank(line):
                line = [None] * len(true_line)
            entries = (
                [line] * len(true_line) if line is _LEFT_OUT else self.aligned(line, like.columns, shape)
            )
            self.cells_found += len(entries) - entries.count(_LEFT_OUT)
            pairs = zip(entries, true_line, strict=True)
            lines.append(
                tuple(self.cell(_absent(true) if cell is _LEFT_OUT else cell, true) for cell, true in pairs)
            )
        return lines

    def aligned(self, given: Given, labels: Sequence[Hashable], shape: InvalidError) -> list[Given]:
        if isinstance(given, dict):
            entries = self.keyed(given, labels)
            if entries.keys() <= set(labels):
                return [entries.get(label, _LEFT_OUT) for label in labels]
            if len(given) != len(labels) or not _is_numbered(given):
                # More than was asked for does no harm, and a misspelt heading costs only its own cells.
                if not entries.keys().isdisjoint(labels):
                    return [entries.get(label) for label in labels]
                unknown = next(key for key in entries if key not in labels)
                raise InvalidError(note("marking.unknown_heading", key=str(unknown)[:60]))
            given = list(given.values())  # a DataFrame without labels
        if len(labels) == 1 and not isinstance(given, list | tuple):
            return [given]
        if not isinstance(given, list | tuple) or len(given) != len(labels):
            raise shape
        return list(given)


_LEFT_OUT = object()


def _is_series(given: Given) -> bool:
    """Filtering and sorting leave a Series with any row numbers."""
    return isinstance(given, dict) and bool(given) and all(type(key) is int for key in given)


def _is_numbered(given: dict[Given, Given]) -> bool:
    return _is_series(given) and list(given) == list(range(len(given)))


def _has_decimals(like: Sequence[Value]) -> bool:
    return all(isinstance(item, Fraction | float) for item in like)


def _is_word(like: Value) -> bool:
    return isinstance(like, str) and " " not in like


def _words(text: str, like: Sequence[str]) -> list[str]:
    if not all(word.isalnum() for word in like):  # The signs below could be tokens.
        return text.replace(",", " ").split()
    if "<" in text:  # which way round is meant?
        raise invalid(text, "sequence")
    return re.sub(r"[-=]?>|[,;→\[\]()\"']", " ", text).split()


def _numbers(text: str, like: Sequence[Value]) -> list[str] | None:
    """A comma without a space may be a decimal comma, so it is the last resort."""
    for separator in (";", r",\s", r"\s+", ","):
        if len(parts := re.split(separator, text.strip("[]() \n"))) == len(like):
            return parts
    return None


def _as_table(like: dict[Hashable, Value]) -> Table | None:
    """`DataFrame` turns a dictionary of dictionaries round."""
    lines = list(like.values())
    if not all(isinstance(line, dict) and line and list(line) == list(lines[0]) for line in lines):
        return None
    return Table(tuple(like), tuple(lines[0]), tuple(tuple(line.values()) for line in lines))


def _absent(like: Value) -> Given:
    """A Counter or a cross table leaves out what it never saw."""
    return 0 if is_number(like) else None


def _is_zero(given: Given) -> bool:
    return is_number(given := unwrapped(given)) and given == 0


def _by_row(frame: Frame) -> dict[Given, dict[Given, Given]]:
    try:
        rows = frame.by_row()
    except (TypeError, ValueError):
        raise invalid(frame, "mapping") from None
    if len(rows) != len(frame.rows) or any(len(line) != len(frame.columns) for line in rows.values()):
        raise InvalidError(note("marking.key_twice", key="DataFrame"))
    return rows


def _members(given: Given) -> list[Given]:
    if isinstance(given, str):
        inner = given.strip().strip("{}[]∅")
        return [part.strip(" '\"") for part in re.split("[,;\n]", inner) if part.strip()]
    if isinstance(given, list | tuple | frozenset):
        return sorted(given, key=repr) if isinstance(given, frozenset) else list(given)
    if isinstance(given, dict) and not given:  # `{}` is how the empty set looks on paper
        return []
    if _is_series(given):
        return list(given.values())
    if isinstance(given, Frame):
        return list(given.cells)
    if is_number(given):
        return [given]
    raise invalid(given, "set")
