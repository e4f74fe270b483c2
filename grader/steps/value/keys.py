"""The spec keys of a value step."""

from pydantic import Field

from grader.exercise.spec.compiler import Compiler
from grader.exercise.spec.fields import Source, Wording
from grader.steps.keys import Digits, MistakeKeys, StepKeys, mistakes
from grader.steps.value.step import ValueStep


class ValueKeys(StepKeys):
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

    def step(self, name: str, spec: Compiler) -> ValueStep:
        words = spec.at("options").words(self.options)
        spec = spec.with_labels(words)
        return ValueStep(
            **self.common(name, spec),
            value=spec.at("value").expression(self.value),
            digits=self.digits,
            routes=spec.at("routes").expressions(self.routes),
            mistakes=mistakes(self.mistakes, spec.at("mistakes")),
            options=spec.at("options").optional_expression(repr(words) if words else self.options),
            symbol=spec.at("symbol").optional_text(self.symbol),
            formula=spec.at("formula").optional_text(self.formula),
            working=spec.at("working").optional_text(self.working),
            probability=self.probability,
        )
