"""Messages for students, kept as data until a page puts them into the course's language."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Note:
    key: str
    """`area.name`: the entry `name` in `render/translations/LANGUAGE/area.yaml`."""
    params: Mapping[str, str | int | float] = field(default_factory=dict)


def note(key: str, /, **params: str | int | float) -> Note:
    return Note(key, params)
