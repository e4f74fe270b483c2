"""The data and helper modules that come with a sheet."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.core.errors import Place, SpecError
from grader.exercise.spec.compiler import Compiler
from grader.exercise.spec.model import Exercise

FILE_MB = 200


def find_files(entries: Sequence[str], spec: Compiler) -> dict[str, Path]:
    """A file goes by its own name, and a folder's files by the folder's."""
    root, files = Path(os.path.normpath(spec.solutions.parent.absolute())), dict[str, Path]()
    for index, entry in enumerate(entries):
        place, path = spec.at(index).place, Path(os.path.normpath(root / entry.replace("\\", "/")))
        if root not in path.parents:
            raise SpecError(f"'{entry}' is not inside the course folder", place)
        found = [file for file in sorted(path.rglob("*")) or [path] if file.is_file()]
        if not found:
            raise SpecError(f"there is no file {Place(path)}; write paths from the course folder", place)
        for file in found:
            name = file.relative_to(path.parent).as_posix()
            if file.stat().st_size > FILE_MB * 2**20:
                raise SpecError(f"{Place(file)} is larger than {FILE_MB} MB", place)
            if not re.search(r"/(\.|__pycache__/)", name) and files.setdefault(name, file) != file:
                raise SpecError(f"two files would lie beside the sheet as '{name}'", place)
    return files


def files_of(exercises: Iterable[Exercise]) -> dict[str, Path]:
    """All of a sheet's, by the name under which each lies beside it."""
    files: dict[str, Path] = {}
    for exercise in exercises:
        for name, path in exercise.files.items():
            if (other := files.setdefault(name, path)) != path:
                cause = f"{Place(path)} and {Place(other)} would both lie beside the sheet as '{name}'"
                raise SpecError(cause, Place(exercise.path))
    return files
