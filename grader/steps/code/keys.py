"""The spec keys of a coding step."""

from pathlib import Path

from pydantic import Field

from grader.core.errors import Place, SpecError
from grader.core.storage import read_text
from grader.exercise.spec.compiler import Compiler
from grader.exercise.spec.fields import Source
from grader.steps.code.reference import Reference
from grader.steps.code.step import CodeStep
from grader.steps.keys import Digits, StepKeys


class CodeKeys(StepKeys):
    solution: str = Field(description="A module in solutions/ that defines a function of the step's name.")
    examples: list[Source] = Field(
        default=[], description="Argument tuples shown on the sheet with their results."
    )
    cases: dict[str, Source] = Field(
        default={}, description="Named groups of hidden argument tuples; may be random."
    )
    repeats: int = Field(default=5, ge=1, le=100, description="How often each group of cases is drawn.")
    digits: Digits | None = Field(default=None, description="Significant digits, if not the course's.")
    tests: str | None = Field(
        default=None, description="A pytest file in solutions/ that uses the `student` fixture."
    )

    def step(self, name: str, spec: Compiler) -> CodeStep:
        if not self.cases and not self.tests:
            raise SpecError(f"the coding step '{name}' needs 'cases' or 'tests'", spec.place)
        return CodeStep(
            **self.common(name, spec),
            reference=self._reference(name, spec.at("solution")),
            digits=self.digits,
            examples=spec.at("examples").expressions(self.examples),
            cases=spec.at("cases").named_expressions(self.cases, random=True),
            repeats=self.repeats,
            tests=_test_file(self.tests, spec.at("tests")) if self.tests else None,
        )

    def _reference(self, name: str, spec: Compiler) -> Reference:
        path = spec.solutions / self.solution
        if not path.is_file():
            raise SpecError(f"there is no module {Place(path)}", spec.place)
        reference = Reference(path, name, read_text(path))
        if not callable(reference.call) or reference.definition is None:
            raise SpecError(f"{Place(path)} does not define a function '{name}'", spec.place)
        return reference


def _test_file(name: str, spec: Compiler) -> Path:
    for folder in (spec.solutions, spec.solutions.parent, spec.solutions.parent / "tests"):
        if (folder / name).is_file():
            return folder / name
    raise SpecError(f"there is no test file {Place(spec.solutions / name)}", spec.place)
