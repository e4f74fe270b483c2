"""What is kept in `records/SHEET/lms/` for later runs and for the way back into the LMS."""

import json
from collections import defaultdict
from typing import Any

from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.course.model import Course, Sheet
from grader.lms.model import Table

_FORMAT = 1
_TABLE_NAMES = ("table.csv", "table.xlsx")


class Memory:
    """A system keeps texts and mappings of texts here, under keys that start with its name."""

    def __init__(self, course: Course, sheet: Sheet) -> None:
        self._path = course.records(sheet) / "lms" / "seen.json"
        try:
            stored: Any = (
                json.loads(storage.read_text(self._path)) if self._path.exists() else {"format": _FORMAT}
            )
            if (version := stored.pop("format")) > _FORMAT:
                raise GraderError(
                    f"is format {version}, from a newer grader; upgrade this one", Place(self._path)
                )
            self.texts = defaultdict(
                str, {key: text for key, text in stored.items() if isinstance(text, str)}
            )
            mappings = {key: value for key, value in stored.items() if key not in self.texts}
            sound = all(isinstance(text, str) for mapping in mappings.values() for text in mapping.values())
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            sound = False
        if not sound or self.texts["table"] not in ("", *_TABLE_NAMES):
            cause = "is damaged; restore it, or delete it and grade again with --lms-table"
            raise GraderError(cause, Place(self._path))
        self.mappings: dict[str, dict[str, str]] = defaultdict(dict, mappings)
        self.table_path = self._path.parent / self.texts["table"]

    def save(self, table: Table | None = None) -> None:
        files = {}
        if table and table.spreadsheet:
            self.texts["table"] = _TABLE_NAMES[table.spreadsheet.worksheet is not None]
            files[self.texts["table"]] = table.data
        if stored := {key: value for key, value in {**self.texts, **self.mappings}.items() if value}:
            text = json.dumps({"format": _FORMAT} | stored, indent=1, sort_keys=True)
            files[self._path.name] = (text + "\n").encode()
        for name, data in files.items():
            path = self._path.with_name(name)
            if not path.exists() or path.read_bytes() != data:
                storage.write(path, data, durable=True)
        for name in set(_TABLE_NAMES) - {self.texts["table"]}:
            self._path.with_name(name).unlink(missing_ok=True)
