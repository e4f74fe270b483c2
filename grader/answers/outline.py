"""What a student may know of an answer before working it out: its kind, options and headings."""

from collections.abc import Collection, Iterable

from grader.answers.kinds.protocol import Axis, Outline, Words
from grader.answers.kinds.registry import kind_of
from grader.core.values import Value

__all__ = ["Axis", "Outline", "forms", "outline_of"]


def outline_of(value: Value, options: Iterable[Value] = (), context: Collection[Value] = ()) -> Outline:
    """`context` holds the exercise's other values."""
    options = tuple(options)
    if not (kind := kind_of(value)):
        return Outline("any")
    if (parts := kind.parts(value)) is None:
        return kind.outline(value, Outline(kind.name, options=options), context)
    items = {outline_of(part, options, context) for part in parts.values()}
    if len(items) != 1:
        items = {Outline("number" if {item.kind for item in items} == {"number", "count"} else "any")}
    return kind.outline(value, Outline(kind.name, items.pop()), context)


def forms(label: Value, words: Words) -> list[str]:
    """Each way to write `label`."""
    translations = words.get(label, {}) if isinstance(label, str) else {}
    return list(dict.fromkeys([str(label), *translations.values()]))
