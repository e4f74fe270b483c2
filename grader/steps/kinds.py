"""The kinds of step, by the key that asks for each. Only loading needs this."""

from grader.steps.choice.keys import ChoiceKeys
from grader.steps.code.keys import CodeKeys
from grader.steps.formula.keys import FormulaKeys
from grader.steps.keys import StepKeys
from grader.steps.rubric.keys import RubricKeys
from grader.steps.value.keys import ValueKeys

KINDS: dict[str, type[StepKeys]] = {
    "value": ValueKeys,
    "solution": CodeKeys,
    "rubric": RubricKeys,
    "choices": ChoiceKeys,
    "variables": FormulaKeys,
}
