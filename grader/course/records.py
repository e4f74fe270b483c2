"""What was issued to whom: one file for each student or team."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.core.storage import FORMAT, stored_json, write
from grader.core.values import Value
from grader.exercise.variants.storing import decode, encode


@dataclass(frozen=True)
class Issued:
    """One exercise of a record."""

    seed: str
    drawn: Mapping[str, Value]
    shown: Mapping[str, str]
    """A digest of each derived value on the sheet, to notice a spec edited under the students' feet."""


def read_record(path: Path) -> dict[str, Issued]:
    with stored_json(path, "restore it") as data:
        return {
            key: Issued(
                str(part["seed"]), {n: decode(v) for n, v in part["drawn"].items()}, dict(part["shown"])
            )
            for key, part in data["exercises"].items()
        }


def write_record(path: Path, record: Mapping[str, Issued]) -> None:
    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    # One value to a line keeps a diff readable.
    parts = [
        f'  {line(key)}: {{"seed": {line(part.seed)}, "shown": {line(part.shown)}, "drawn": {{'
        + ",".join(f"\n    {line(name)}: {line(encode(value))}" for name, value in part.drawn.items())
        + "\n  }}"
        for key, part in record.items()
    ]
    write(path, f'{{"format": {FORMAT}, "exercises": {{\n' + ",\n".join(parts) + "\n}}\n", durable=True)
