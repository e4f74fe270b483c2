"""The keys of an exercise file. The descriptions are what editors show."""

from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from grader.exercise.spec.fields import FORMAT, Amount, Name, Section, Share, Source, Wording

Digits = Annotated[int, Field(ge=1, le=12)]


class MistakeKeys(Section):
    value: Source = Field(description="The expression that a student who makes this mistake computes.")
    say: Wording = Field(description="The feedback. It is shown even where answers are hidden.")
    credit: Share = Field(default=Fraction(0), description="The share of the step's points that it earns.")
    when: Source | None = Field(
        default=None, description="A condition: the variants in which it can be made."
    )


class _StepKeys(Section):
    ask: Wording = Field(description="The question.")
    points: Amount = Field(default=Fraction(1), description="What the step is worth.")
    explain: Wording | None = Field(default=None, description="Text under the worked solution.")


class ValueKeys(_StepKeys):
    value: Source = Field(description="The answer, as an expression. Write it in terms of earlier steps.")
    digits: Digits | None = Field(default=None, description="Significant digits, if not the course's.")
    routes: list[Source] = Field(
        default=[], description="Other expressions for the same answer, from other earlier steps."
    )
    mistakes: dict[str, MistakeKeys] = Field(default={}, description="Named wrong answers.")
    options: Source | None = Field(
        default=None, description="The labels to choose from; the sheet lists them."
    )
    symbol: Wording | None = Field(default=None, description="LaTeX for this step in worked solutions.")
    formula: Wording | None = Field(default=None, description="LaTeX that replaces the typeset expression.")
    working: Wording | None = Field(
        default=None, description="LaTeX that replaces the expression with numbers put in."
    )
    probability: bool | None = Field(
        default=None,
        description="false for a value in 0..1 that is no probability, so that others are carried forward.",
    )


class CodeKeys(_StepKeys):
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


class RubricKeys(_StepKeys):
    rubric: Wording = Field(description="What earns the points. Tutors see it; the sheet does not.")
    answer: Wording | None = Field(default=None, description="A model answer for the solved sheet.")


def _kind(step: Any) -> str | None:
    kinds = [kind for kind in ("value", "solution", "rubric") if isinstance(step, dict) and kind in step]
    # With none, the keys of a value step give the most useful message: a misspelt `value`, say.
    return None if len(kinds) > 1 else f"<{kinds[0] if kinds else 'value'}>"


StepKeys = Annotated[
    Annotated[ValueKeys, Tag("<value>")]
    | Annotated[CodeKeys, Tag("<solution>")]
    | Annotated[RubricKeys, Tag("<rubric>")],
    Discriminator(
        _kind,
        custom_error_type="kind",
        custom_error_message="a step has only one of value, solution and rubric",
    ),
]


class ExerciseKeys(Section):
    """An exercise for grader."""

    format: int = Field(default=FORMAT, description="The version of this file format.")
    title: Wording | None = Field(default=None, description="The heading; without it, the file's name.")
    topic: str = Field(default="", description="Groups exercises in `grader list` and `grader practice`.")
    notation: Literal["fractions", "decimals"] = Field(
        default="fractions", description="How exact numbers are shown."
    )
    words: dict[str, Wording] = Field(default={}, description="How labels are shown in each language.")
    symbols: dict[Name, Wording] = Field(default={}, description="LaTeX for names in worked solutions.")
    given: list[Name] = Field(
        default=[], description="Names that the notebook and module define as Python data."
    )
    draw: dict[Name, Source] = Field(default={}, description="Each student's random values.")
    let: dict[Name, Source] = Field(default={}, description="Derived values.")
    require: list[Source] = Field(
        default=[], description="Conditions. A variant that breaks one is drawn again."
    )
    text: Wording | None = Field(
        default=None, description="The setting: Markdown with $math$ and {{ values }}."
    )
    conventions: Wording | None = Field(default=None, description="Conventions that the sheet states.")
    steps: dict[Name, StepKeys] = Field(min_length=1, description="The questions, by the student's variable.")
