"""The small YAML files in `records/` that people edit and merge. Every value is read as text."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from grader.core import storage
from grader.core.errors import GraderError, Place

FORMAT = 1
_CONFLICT = re.compile(r"(?m)^(<{7}|={7}|>{7}|\|{7})( |$)")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_DEEPEST = 2


@dataclass(frozen=True)
class Field:
    key: str
    value: "str | Mapping[str, Field]"
    place: Place

    @property
    def text(self) -> str:
        if not isinstance(self.value, str):
            raise GraderError(f"{self.key} must be a single value; put it in double quotes", self.place)
        return self.value

    @property
    def fields(self) -> "Mapping[str, Field]":
        if isinstance(self.value, str) and self.value:
            raise GraderError(f"expected indented `name: value` lines under {self.key}", self.place)
        return {} if isinstance(self.value, str) else self.value


def read_fields(path: Path, known: Collection[str]) -> Mapping[str, Field]:
    text = storage.read_text(path, limit_mb=2)
    if conflict := _CONFLICT.search(text):
        cause = "an unresolved git conflict: keep one of the two versions and delete the marker lines"
        raise GraderError(cause, Place(path, text.count("\n", 0, conflict.start()) + 1))
    fields = _parsed(text, path)
    if "format" not in fields:
        raise GraderError(f"the line `format: {FORMAT}` is missing", Place(path, 1))
    version = fields["format"]
    if version.text != str(FORMAT):
        cause = (
            f"this is format {version.text[:20]}, but this grader reads format {FORMAT}; upgrade the grader"
        )
        raise GraderError(cause, version.place)
    for key, field in fields.items():
        if key != "format" and key not in known:
            raise GraderError(f"unknown key {key[:40]!r}; expected one of {', '.join(known)}", field.place)
    return fields


def quoted(text: str) -> str:
    """A YAML scalar on one line, so that git merges it whole and no text can pose as a key or a marker."""
    written = json.dumps(text.encode("utf-8", "replace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in written)


def _parsed(text: str, path: Path) -> dict[str, Field]:
    """From the parser's events, as building nodes would follow any depth of nesting and any alias."""
    stack: list[dict[str, Field]] = []
    root: dict[str, Field] = {}
    key: tuple[str, Place] | None = None
    try:
        for event in yaml.parse(text, _LOADER):
            place = Place(path, event.start_mark.line + 1 if event.start_mark else None)
            if isinstance(event, yaml.MappingEndEvent):
                stack.pop()
            elif not isinstance(event, yaml.NodeEvent) or (not stack and getattr(event, "value", None) == ""):
                continue
            elif isinstance(event, yaml.MappingStartEvent) and not stack:
                stack.append(root)
            elif isinstance(event, yaml.MappingStartEvent) and key and len(stack) < _DEEPEST:
                inner: dict[str, Field] = {}
                stack[-1][key[0]] = Field(key[0], inner, key[1])
                stack.append(inner)
                key = None
            elif not isinstance(event, yaml.ScalarEvent) or not stack:
                raise GraderError("expected `key: value`; put a text in double quotes", place)
            elif key:
                stack[-1][key[0]] = Field(key[0], event.value, key[1])
                key = None
            elif event.value in stack[-1]:
                raise GraderError(f"{event.value[:40]} is given twice", place)
            else:
                key = event.value, place
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error, text, path) from None
    except yaml.YAMLError:
        raise GraderError("this is not a text file in YAML", Place(path, 1)) from None
    return root


def _not_yaml(error: yaml.MarkedYAMLError, text: str, path: Path) -> GraderError:
    # An open quote or a key without its colon is noticed only lines later.
    scanning = (error.context or "").startswith("while scanning")
    mark = error.context_mark if scanning else error.problem_mark
    line = min(mark.line, text.rstrip().count("\n")) + 1 if mark else None
    cause = (
        f"this is not valid YAML ({error.problem}); write `key: value`, indent with spaces and quote texts"
    )
    return GraderError(cause, Place(path, line))
