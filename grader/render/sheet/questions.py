"""The self-check's questions, read back from a sheet that a student has worked on."""

import ast
import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from grader.core.errors import GraderError, Place
from grader.render.sheet.selfcheck import FORMAT, MESSAGES
from grader.sandbox.protocol import Program

_LITERAL = re.compile(r"^_SELF_CHECK_QUESTIONS\s*=\s*r('''|\"\"\")(.*?)\1", re.M | re.S)
_REMEDY = "pass the sheet as you got it with --sheet FILE"


def _python(source: str) -> str:
    try:
        ast.literal_eval(source)
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError from error
    return source


def _arguments(source: str) -> str:
    if not isinstance(ast.literal_eval(_python(source)), tuple):
        raise ValueError
    return source


def _complete(messages: dict[str, str]) -> dict[str, str]:
    if not messages.keys() >= set(MESSAGES):
        raise ValueError
    return messages


class _Shape(BaseModel):
    kind: str
    item: "_Shape | None" = None
    options: list[str] | None = None
    keys: list[list[str]] | None = None


class Question(BaseModel):
    name: str
    expected: str
    shape: _Shape
    digits: int = Field(3, ge=1, le=30)
    examples: list[
        tuple[Annotated[str, AfterValidator(_arguments)], Annotated[str, AfterValidator(_python)]]
    ] = []

    def for_checker(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class Questions(BaseModel):
    language: str = Field(pattern=r"^[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8})*$")
    cell_seconds: float = Field(gt=0, le=86_400)
    memory_mb: int = Field(gt=0, le=2**20)
    say: Annotated[dict[str, str], AfterValidator(_complete)]
    steps: list[Question] = Field(min_length=1)


def questions_in(program: Program, place: Place) -> Questions:
    found = next(filter(None, (_LITERAL.search(cell.source) for cell in program.cells)), None)
    if not found:
        raise GraderError(f"the self-check at the end of the sheet is gone; {_REMEDY}", place)
    try:
        data = json.loads(found[2], strict=False)
        if data["format"] > FORMAT:
            raise GraderError(
                "this sheet was made by a newer grader; upgrade exercise-grader to check it", place
            )
        return Questions.model_validate(data)
    except (ValidationError, ValueError, TypeError, KeyError, RecursionError):
        raise GraderError(f"the self-check at the end of the sheet was changed; {_REMEDY}", place) from None
