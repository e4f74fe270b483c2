"""What goes back into an LMS."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from grader.core import storage
from grader.core.listing import listed
from grader.lms.cells import points_text

Attachments: TypeAlias = Mapping[str, Mapping[str, Path]]
"""For each student's id, the files that they get, by name."""


@dataclass(frozen=True)
class Grades:
    points: Mapping[str, float]
    """By student id. Whoever has no points is not in it, and never gets a 0."""
    maximum: float
    excused: frozenset[str]
    reports: Attachments
    scale: bool = False
    force: bool = False


@dataclass
class Upload:
    files: dict[str, bytes] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    """What the instructor does with them, in order."""
    warnings: list[str] = field(default_factory=list)
    count: int = 0
    """Students who get a grade, or in a hand-out their sheet."""

    def warn(self, text: str, students: Iterable[str]) -> None:
        if students := list(students):
            self.warnings.append(f"{text}: {listed(students, 30)}")


def scale_factor(grades: Grades, lms_maximum: float, system: str, upload: Upload) -> float:
    if abs(lms_maximum - grades.maximum) < 0.005:
        return 1
    theirs, ours = points_text(lms_maximum), points_text(grades.maximum)
    differ = f"{system}'s maximum is {theirs} and the sheet's is {ours}"
    scaled = grades.scale and grades.maximum > 0 and lms_maximum > 0
    if scaled:
        upload.warnings.append(f"{differ}; the points are scaled to {theirs}")
        return lms_maximum / grades.maximum
    upload.warnings.append(f"{differ}; the points are not scaled. Set {system}'s to {ours}, or add --scale")
    return 1


def zip_of(entries: Sequence[tuple[str, Path | bytes]]) -> bytes:
    """The same bytes for the same entries."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in entries:
            entry = zipfile.ZipInfo(name, (2000, 1, 1, 0, 0, 0))
            entry.external_attr = 0o100644 << 16
            data = source if isinstance(source, bytes) else storage.read_bytes(source)
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def plain_name(name: str, otherwise: str) -> str:
    """For a part of a path: without underscores, on which the systems split, and not hidden."""
    return " ".join(re.sub(r"[^\w.\-]|_", " ", name).split())[:60].strip(". ") or otherwise
