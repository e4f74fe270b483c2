"""`results.json`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from grader.core.errors import GraderError, Place
from grader.core.flags import stored_flag
from grader.core.results import SheetResults, StudentResult
from grader.core.storage import read_bytes, write

FORMAT = 1
_MAX_MB = 2000


class DamagedResultsError(GraderError):
    pass


@cache
def _students() -> TypeAdapter[StudentResult]:
    return TypeAdapter(StudentResult)


@cache
def _sheets() -> TypeAdapter[SheetResults]:
    return TypeAdapter(SheetResults)


def _student_data(student: StudentResult) -> dict[str, Any]:
    data: dict[str, Any] = _students().dump_python(student, exclude_defaults=True, warnings=False)
    if "cause" in data:
        data["cause_note"] = data["cause"]
    data["cause"] = data.pop("cause_text", None)
    data["flags"] = list(map(str, student.flags))
    data["steps"] = data.pop("steps", {})
    for error in _errors(data):
        if error.get("obstacle", {}).get("kind") == "package":
            error["missing_package"] = error["obstacle"].get("subject")
    return data


def _student(data: dict[str, Any]) -> StudentResult:
    data["cause_text"], data["cause"] = data.get("cause") or "", data.pop("cause_note", None)
    data["flags"] = list(map(stored_flag, data["flags"]))
    # The first release knew only this obstacle.
    for step in data.get("steps", {}).values():
        if step["points"] is None and (package := (step.get("error") or {}).get("missing_package")):
            step.setdefault("obstacles", [{"kind": "package", "subject": package}])
    for error in _errors(data):
        if error.get("missing_package"):
            error.setdefault("obstacle", {"kind": "package", "subject": error["missing_package"]})
    return _students().validate_python(data)


def _errors(student: dict[str, Any]) -> list[dict[str, Any]]:
    of_steps = (step.get("error") for step in student.get("steps", {}).values())
    return [*student.get("errors", ()), *filter(None, of_steps)]


def _lines(results: SheetResults, extra: dict[str, Any]) -> Iterator[str]:
    head = _sheets().dump_python(replace(results, students=()), exclude={"students"}, warnings=False)
    yield json.dumps({"format": FORMAT, **head, **extra}, ensure_ascii=False)[:-1] + ', "students": ['
    # One student to a line: easy to grep and to compare.
    for number, student in enumerate(results.students, 1):
        yield json.dumps(_student_data(student), ensure_ascii=False) + "," * (number < len(results.students))
    yield "]}\n"


def save_results(path: Path, results: SheetResults, **extra: Any) -> None:
    write(path, b"\n".join(line.encode("utf-8", "replace") for line in _lines(results, extra)))


def load_results(path: Path) -> SheetResults:
    return load_with_extras(path)[0]


def load_with_extras(path: Path) -> tuple[SheetResults, dict[str, Any]]:
    def early(data: dict[str, Any]) -> Any:
        # Converting while parsing halves the memory that a large class takes.
        return _student(data) if isinstance(data.get("status"), str) and "flags" in data else data

    try:
        content = read_bytes(path, _MAX_MB)
        if b'"format": 1,' not in content[:40] and (version := json.loads(content)["format"]) != FORMAT:
            raise GraderError(f"these results have format {version}; use a newer grader", Place(path))
        data = json.loads(content, object_hook=early)
        return _sheets().validate_python(data), data
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        place = Place(path, getattr(error, "lineno", None))
        raise DamagedResultsError("these results are damaged; run `grader grade` again", place) from None
