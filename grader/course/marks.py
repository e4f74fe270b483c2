"""Tutors' marks: `records/SHEET/marks/STEP/OWNER.yaml`.

With a file for each mark, git merges the work of any number of tutors, and reports a conflict
exactly where two of them marked the same answer.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.course.handwritten import FORMAT, Field, quoted, read_fields
from grader.course.model import Course, Sheet
from grader.course.times import times_path

_KEYS = ("student", "step", "points", "comment", "by", "at", "out_of", "automatic", "submission")
_WITHDRAWN = "withdrawn"
_POINTS = re.compile(r"[0-9]{1,9}([.,][0-9]{0,20})?|[.,][0-9]{1,20}|[0-9]{1,9}/[1-9][0-9]{0,9}")


@dataclass(frozen=True)
class Mark:
    points: Fraction
    comment: str
    by: str
    at: str
    submission: str | None = None
    """The digest of what the tutor saw. A mark written by hand may lack this and the next two."""
    out_of: Fraction | None = None
    automatic: Fraction | None = None
    """The automatic points that the tutor replaced."""


def read_points(text: str) -> Fraction | None:
    """`1.5`, `1,5` or `3/2`."""
    text = text.strip()
    return Fraction(text.replace(",", ".")) if _POINTS.fullmatch(text) else None


def write_points(points: Fraction) -> str:
    decimal = f"{float(points):.6f}".rstrip("0").rstrip(".")
    return decimal if Fraction(decimal) == points else str(points)


def mark_path(course: Course, sheet: Sheet, owner: str, step: str) -> Path:
    return course.records(sheet) / "marks" / step / f"{owner}.yaml"


def load_marks(course: Course, sheet: Sheet) -> Mapping[str, Mapping[str, Mark]]:
    """By owner id, then by step."""
    marks: dict[str, dict[str, Mark]] = {}
    for path in _files(course, sheet):
        owner, step, mark = _read(path)
        if mark:
            marks.setdefault(owner, {})[step] = mark
    return marks


def load_mark(course: Course, sheet: Sheet, owner: str, step: str) -> Mark | None:
    path = mark_path(course, sheet, owner, step)
    if not path.exists():
        return None
    its_owner, its_step, mark = _read(path)
    if (its_owner, its_step) != (owner, step):
        cause = f"this file system cannot tell the steps {step} and {its_step} apart; rename one of them"
        raise GraderError(cause, Place(path))
    return mark


def save_mark(course: Course, sheet: Sheet, owner: str, step: str, mark: Mark) -> None:
    lines = {
        "points": write_points(mark.points),
        "comment": quoted(mark.comment),
        "by": quoted(mark.by),
        "at": quoted(mark.at),
        "out_of": None if mark.out_of is None else write_points(mark.out_of),
        "automatic": None if mark.automatic is None else write_points(mark.automatic),
        "submission": mark.submission and quoted(mark.submission),
    }
    _write(course, sheet, owner, step, lines)


def withdraw_mark(course: Course, sheet: Sheet, owner: str, step: str, by: str, at: str) -> None:
    """The file stays. Were it deleted, git could take a new mark that looks alike for this one renamed,
    and merge another tutor's change into the wrong student's file."""
    _write(course, sheet, owner, step, {"points": _WITHDRAWN, "by": quoted(by), "at": quoted(at)})


def marks_digest(course: Course, sheet: Sheet) -> str:
    """Changes with any tutor's mark and any recorded time."""
    digest = hashlib.sha256()
    times = times_path(course, sheet)
    for path in [*_files(course, sheet), *([times] if times.exists() else [])]:
        digest.update(repr((path.parent.name, path.name, storage.read_text(path, limit_mb=2))).encode())
    return digest.hexdigest()


def _write(course: Course, sheet: Sheet, owner: str, step: str, lines: Mapping[str, str | None]) -> None:
    load_mark(course, sheet, owner, step)  # Never write over a conflict or a hand edit gone wrong.
    head = {"format": str(FORMAT), "student": quoted(owner), "step": quoted(step)}
    text = "".join(f"{key}: {value}\n" for key, value in {**head, **lines}.items() if value)
    storage.write(mark_path(course, sheet, owner, step), text, durable=True)


def _files(course: Course, sheet: Sheet) -> Iterator[Path]:
    root = course.records(sheet) / "marks"
    for path in sorted(root.rglob("*"), key=str):
        # What editors, merge tools and file managers leave behind.
        if path.name.startswith((".", "#")) or path.name.endswith(("~", ".orig", ".bak", ".db", ".ini")):
            continue
        if path.is_dir():
            continue
        if path.suffix != ".yaml" or path.parent.parent != root:
            raise GraderError(
                "a mark's file must be marks/STEP/ID.yaml; rename or remove this one", Place(path)
            )
        yield path


def _read(path: Path) -> tuple[str, str, Mark | None]:
    fields = read_fields(path, _KEYS)
    for key in ("student", "step", "points", "by"):
        if key not in fields or not fields[key].text.strip():
            raise GraderError(
                f"the mark lacks `{key}`", fields[key].place if key in fields else Place(path, 1)
            )
    for key, name in (("student", path.stem), ("step", path.parent.name)):
        if _as_a_file_name(fields[key].text) != _as_a_file_name(name):
            cause = f"the {key} is {fields[key].text[:60]} here, but {name} in the file's path"
            raise GraderError(cause, fields[key].place)
    owner, step = fields["student"].text, fields["step"].text
    if fields["points"].text == _WITHDRAWN:
        return owner, step, None
    texts = {key: field.text for key, field in fields.items()}
    mark = Mark(
        points=_points(fields["points"]),
        comment=texts.get("comment", ""),
        by=texts["by"],
        at=texts.get("at", ""),
        submission=texts.get("submission") or None,
        out_of=_points(fields["out_of"]) if "out_of" in fields else None,
        automatic=_points(fields["automatic"]) if "automatic" in fields else None,
    )
    return owner, step, mark


def _points(field: Field) -> Fraction:
    points = read_points(field.text)
    if points is None:
        cause = f"{field.key} must be a number from 0 up, such as 1.5, not {field.text[:40]!r}"
        raise GraderError(cause, field.place)
    return points


def _as_a_file_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
