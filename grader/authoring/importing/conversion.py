"""From a source notebook to the files of a course."""

import warnings
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.authoring.importing import data_files, nbgrader, otter, spec
from grader.authoring.importing.bindings import Binder, keep_what_tests_define
from grader.authoring.importing.expectations import ask_the_solution
from grader.authoring.importing.model import Answer, Assignment, CellError, Manual, Omission
from grader.authoring.importing.prose import ProseConverter
from grader.authoring.importing.pytest_files import pytest_file
from grader.authoring.importing.questions import join_answers, questions_of
from grader.authoring.importing.reference import reference_module
from grader.authoring.json_schemas import EXERCISE_LINE
from grader.core.errors import GraderError, Place
from grader.core.listing import listed
from grader.core.storage import read_text
from grader.course.model import Course
from grader.render.language import language_for


class Conversion:
    def __init__(self, notebook: Path, name: str, course: Course) -> None:
        self.name, self._folder = name, notebook.parent
        self._cells = _cells(notebook)
        self._assignment = assignment = _read(self._cells, notebook)
        self._data = data_files.handed_out(assignment, self._folder)
        self._test_data = data_files.for_tests(assignment, self._folder)
        ask_the_solution(assignment, self._data | self._test_data, course.limits)
        join_answers(assignment)
        keep_what_tests_define(assignment)
        helpers = {Path(name).parts[0].removesuffix(".py") for name in self._data}
        remark = language_for(course.language, course.root).say("importing.kept")
        self.questions = questions_of(assignment, Binder(assignment, helpers, remark))
        if not self.questions:
            raise GraderError("this notebook has no question", Place(notebook))

    def files(self) -> dict[str, str | bytes]:
        """By their path in the course. The exercise comes last."""
        name, assignment = self.name, self._assignment
        prose = ProseConverter(assignment, self._cells, self._folder, name)
        keys = spec.spec_keys(name, assignment, self.questions, prose.converted)
        keys["files"] = sorted({f"data/{name}/{Path(file).parts[0]}" for file in self._data})
        self._note_unused_files(prose.sources)
        coding = [question for question in self.questions if isinstance(question.item, Answer)]
        return {
            **{f"data/{name}/{file}": data for file, data in self._data.items()},
            **{f"tests/{name}/{file}": data for file, data in self._test_data.items()},
            **{f"exercises/{file}": data for file, data in prose.pictures.items()},
            **{spec.tests_path(name, question): pytest_file(question) for question in coding},
            **({spec.reference_path(name): reference_module(assignment, coding)} if coding else {}),
            f"exercises/{name}.yaml": EXERCISE_LINE + spec.spec_file(keys, self.omissions()),
        }

    def omissions(self) -> list[Omission]:
        checks = [test.check for question in self.questions for test in question.tests if test.check.failure]
        skipped = {
            Omission(c.cell, f"this test, worth {float(c.points):g}, is skipped: {c.failure}") for c in checks
        }
        return sorted(skipped.union(self._assignment.omissions))

    def points(self) -> tuple[Fraction, Fraction, Fraction]:
        """The automatic points that were converted, those of the source, and those that tutors give."""
        manual = sum((q.points for q in self.questions if isinstance(q.item, Manual)), Fraction(0))
        return sum(question.points for question in self.questions) - manual, self._assignment.points, manual

    def _note_unused_files(self, pictures: set[Path]) -> None:
        used = {*pictures, *(self._folder / file for file in (*self._data, *self._test_data))}
        beside = (path for path in self._folder.glob("[!._]*") if path.suffix != ".ipynb" and path.is_file())
        if unused := sorted(path.name for path in beside if path not in used):
            self._assignment.omit(0, f"the notebook does not name these files beside it: {listed(unused)}")


def _cells(notebook: Path) -> list[Any]:
    import nbformat

    text = read_text(notebook)
    try:
        with warnings.catch_warnings(action="ignore"):
            document = nbformat.convert(nbformat.reader.reads(text), 4)
        language = str(document.metadata.get("kernelspec", {}).get("language", "python"))
        for cell in document.cells:
            cell.source = cell.source.replace("\r\n", "\n")
    except Exception as error:  # nbformat passes on whatever a damaged file makes it raise.
        raise GraderError(f"this is no whole Jupyter notebook ({str(error)[:80]})", Place(notebook)) from None
    if not language.lower().startswith("python"):
        raise GraderError(f"this is a notebook for {language}; only Python can be graded", Place(notebook))
    return list(document.cells)


def _read(cells: Sequence[Any], notebook: Path) -> Assignment:
    try:
        if otter.recognises(cells):
            return otter.read(cells)
        if nbgrader.recognises(cells):
            return nbgrader.read(cells)
    except CellError as error:
        raise GraderError(str(error), Place(notebook)) from None
    cause = "this is neither a source notebook of nbgrader nor a master notebook of `otter assign`"
    raise GraderError(f"{cause}: no cell is marked as an answer, a test or a question", Place(notebook))
