"""Adds a converted notebook to a course. It overwrites nothing."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.importing.conversion import Conversion
from grader.core.errors import GraderError, Place
from grader.core.storage import read_text, write
from grader.course.model import Course
from grader.exercise.spec.library import exercise_files


def name_for(notebook: Path, wish: str | None, course: Course) -> str:
    """Of the exercise and its sheet. Raises GraderError if it is taken."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", wish or notebook.stem).strip("_-")[:60]
    if not name or (wish and name != wish):
        raise GraderError(
            f"'{wish or notebook.stem}' cannot name a sheet; give --name with letters, digits, _ and -"
        )
    taken = [*course.sheets, *(path.stem for path in exercise_files(course.root / "exercises"))]
    if name.casefold() in map(str.casefold, taken):
        raise GraderError(f"the course has a sheet or exercise '{name}' already; choose another with --name")
    return name


def require_room(conversion: Conversion, course: Course) -> None:
    """A file that already holds the same is left from an import that was interrupted."""
    for name, content in conversion.files().items():
        data = content.encode() if isinstance(content, str) else content
        if (path := course.root / name).exists() and not (path.is_file() and path.read_bytes() == data):
            raise GraderError("this exists already; choose another name with --name", Place(path))


def add(conversion: Conversion, course: Course) -> list[str]:
    """Returns the paths written."""
    require_room(conversion, course)
    settings = _with_sheet(read_text(course.root / "course.yaml"), conversion.name)
    for name, content in (files := conversion.files()).items():
        write(course.root / name, content)
    write(course.root / "course.yaml", settings, durable=True)
    return list(files)


def _with_sheet(text: str, name: str) -> str:
    """The rest of the file stays as it is, comments and all."""
    text = text.rstrip("\n") + "\n"
    name = name if name[0].isalpha() else json.dumps(name)
    root: Any = yaml.compose(text, yaml.BaseLoader)
    sheets = next((value for key, value in root.value if key.value == "sheets"), None)
    if sheets is None:
        return f"{text}sheets:\n  {name}:\n    exercises: [{name}]\n"
    if not isinstance(sheets, yaml.MappingNode):
        at = sheets.end_mark.index
        return f"{text[:at]} {{{name}: {{exercises: [{name}]}}}}{text[at:]}"
    if sheets.flow_style:
        at = sheets.value[-1][1].end_mark.index if sheets.value else sheets.end_mark.index - 1
        return f"{text[:at]}{', ' * bool(sheets.value)}{name}: {{exercises: [{name}]}}{text[at:]}"
    # What ends the block is the next key. Comments before that are its own.
    before = text[: sheets.end_mark.index - sheets.end_mark.column]
    at, indent = len(re.sub(r"(?m)(^(#.*)?\n)*\Z", "", before)), " " * sheets.start_mark.column
    return f"{text[:at]}{indent}{name}:\n{indent}  exercises: [{name}]\n{text[at:]}"
