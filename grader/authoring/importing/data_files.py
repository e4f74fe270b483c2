"""The files beside a source notebook: those that students get, and those that only its tests need."""

from pathlib import Path

from grader.authoring.importing.flow import Flow
from grader.authoring.importing.model import Assignment, Check, Prose
from grader.core.storage import read_bytes
from grader.exercise.spec.files import FILE_MB
from grader.steps.tests.files import mentions, named_in


def handed_out(assignment: Assignment, folder: Path) -> dict[str, bytes]:
    """What the notebook lists, and what is named by anything but a hidden test."""
    statements = Flow(assignment).statements
    code = "\n".join(s.text for s in statements if not isinstance(s.owner, Check) or s.owner.public)
    prose = "\n".join(item.text for item in assignment.items if isinstance(item, Prose))
    files = named_in(code, folder)
    files |= {path for path in folder.iterdir() if path.is_file() and f"`{path.name}`" in prose}
    hidden = "\n".join(check.source for check in assignment.checks() if not check.public)
    came_with_a_folder = {f for f in files if f.parent != folder and not mentions(f"{code}\n{prose}", f)}
    files -= {file for file in came_with_a_folder if mentions(hidden, file)}
    for entry, cell in assignment.files.items():
        path = folder / entry
        if ".." in Path(entry).parts or Path(entry).is_absolute() or not path.exists():
            assignment.omit(cell, f"the file {entry} is not in the notebook's folder")
        else:
            files |= {file for file in [path, *path.rglob("[!.]*")] if file.is_file()}
    return _contents(files, folder)


def for_tests(assignment: Assignment, folder: Path) -> dict[str, bytes]:
    source = "\n".join(check.source for check in assignment.checks())
    return _contents(named_in(source, folder), folder)


def _contents(files: set[Path], folder: Path) -> dict[str, bytes]:
    """Never a notebook, which may be a solved one."""
    kept = sorted(file for file in files if file.suffix != ".ipynb")
    return {file.relative_to(folder).as_posix(): read_bytes(file, FILE_MB) for file in kept}
