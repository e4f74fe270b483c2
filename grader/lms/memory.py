"""What `grade` keeps in `records/SHEET/lms/` for later runs and for the way back into the LMS."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.course.model import Course, Sheet
from grader.lms.model import Table
from grader.lms.tables import read_table

_FORMAT = 1
_TABLE_NAMES = ("table.csv", "table.xlsx")


@dataclass
class Memory:
    table: str = ""
    """The file name of the table's copy."""
    ilias_top_folder: str = ""
    ilias_folders: dict[str, str] = field(default_factory=dict)
    """By user id."""
    canvas_attachments: dict[str, str] = field(default_factory=dict)
    """By user id."""
    canvas_assignment: str = ""
    """The gradebook column of the last export."""
    moodle_contents: dict[str, str] = field(default_factory=dict)
    """A checksum of each hand-in's names and sizes when the table came, to notice an outdated time."""


def _folder(course: Course, sheet: Sheet) -> Path:
    return course.records(sheet) / "lms"


def load_memory(course: Course, sheet: Sheet) -> Memory:
    path = _folder(course, sheet) / "seen.json"
    if not path.exists():
        return Memory()
    damaged = GraderError(
        "is damaged; restore it, or delete it and grade again with --lms-table", Place(path)
    )
    try:
        stored = json.loads(storage.read_text(path))
        if stored["format"] > _FORMAT:
            raise GraderError(
                f"is format {stored['format']}, from a newer grader; upgrade this one", Place(path)
            )
        memory = Memory(**{name: stored[name] for name in asdict(Memory()) if name in stored})
    except (ValueError, TypeError, KeyError, RecursionError):
        raise damaged from None
    for name, blank in asdict(Memory()).items():
        value = getattr(memory, name)
        texts = value.values() if isinstance(value, dict) else [value]
        if type(value) is not type(blank) or not all(isinstance(text, str) for text in texts):
            raise damaged
    if memory.table not in ("", *_TABLE_NAMES):
        raise damaged
    return memory


def remembered_table(course: Course, sheet: Sheet, memory: Memory) -> Table | None:
    path = _folder(course, sheet) / memory.table
    return read_table(path) if path.is_file() else None


def save_memory(course: Course, sheet: Sheet, memory: Memory, table: Table | None = None) -> None:
    folder = _folder(course, sheet)
    if table and table.spreadsheet:
        memory.table = _TABLE_NAMES[table.spreadsheet.worksheet is not None]
        _write_if_changed(folder / memory.table, table.data)
    if memory != Memory():
        stored = {"format": _FORMAT} | {name: value for name, value in vars(memory).items() if value}
        _write_if_changed(
            folder / "seen.json", (json.dumps(stored, indent=1, sort_keys=True) + "\n").encode()
        )
    for name in _TABLE_NAMES if table else ():
        if name != memory.table:
            (folder / name).unlink(missing_ok=True)


def _write_if_changed(path: Path, data: bytes) -> None:
    if not path.exists() or path.read_bytes() != data:
        storage.write(path, data, durable=True)
