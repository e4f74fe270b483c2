"""What was issued to whom: one file for each student or team."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.core.storage import read_text, write
from grader.core.values import Value
from grader.exercise.variants.storing import decode, encode

FORMAT = 1


@dataclass(frozen=True)
class Issued:
    """One exercise of a record."""

    seed: str
    drawn: Mapping[str, Value]
    shown: Mapping[str, str]
    """A digest of each derived value on the sheet, to notice a spec edited under the students' feet."""


def read_record(path: Path) -> dict[str, Issued]:
    text = read_text(path)
    try:
        data = json.loads(text)
        if data["format"] != FORMAT:
            raise GraderError(f"this record has format {data['format']}; use a newer grader", Place(path))
        return {
            key: Issued(
                str(part["seed"]), {n: decode(v) for n, v in part["drawn"].items()}, dict(part["shown"])
            )
            for key, part in data["exercises"].items()
        }
    except json.JSONDecodeError as error:
        raise GraderError(
            f"the record is damaged ({error.msg}); restore it", Place(path, error.lineno)
        ) from None
    except (KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError, RecursionError) as error:
        raise GraderError(f"the record is damaged ({error!r}); restore it", Place(path)) from None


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
