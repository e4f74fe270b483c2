"""The self-check at the end of a sheet: the questions that it asks, and the code that carries them."""

import ast
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from grader.core.literals import literal
from grader.core.values import Value, plain
from grader.intake.self_check import ENDING
from grader.render.sheet.answers import as_written
from grader.render.sheet.content import Content, Part, Task, choices, described
from grader.render.sheet.shapes import Shape, forms

FORMAT = 1
MESSAGES = ("undefined", "blank", "kind", "comma", "no_result", "example", "error", "amiss", "fine")

# Both parts are strings. So their names cannot meet the student's, and grading need not compile them.
_CELL = """\
_SELF_CHECK_QUESTIONS = r'''{questions}'''
_SELF_CHECK_CODE = r'''
{checker}'''"""


def source(content: Content) -> str:
    steps = [_step(part, task) for part in content.parts for task in part.tasks]
    head = {
        "format": FORMAT,
        "language": content.language.code,
        "cell_seconds": content.limits.cell_seconds,
        "memory_mb": content.limits.memory_mb,
        "say": {key: content.language.say(f"sheet.check_{key}") for key in MESSAGES},
    }
    lines = ",\n ".join(json.dumps(step, ensure_ascii=False) for step in steps)
    questions = f'{json.dumps(head, ensure_ascii=False)[:-1]}, "steps": [\n {lines}]}}'
    return _CELL.format(questions=questions.replace("'", r"\u0027"), checker=_checker()) + ENDING


@cache
def _checker() -> str:
    return Path(__file__).with_name("checker.py").read_text("utf-8")


def _step(part: Part, task: Task) -> dict[str, Any]:
    language = part.prose.language
    expected = described(language, task.shape)
    if options := choices(part.prose, task.shape):
        expected += f" ({language.say('sheet.options')} {', '.join(options)})"
    step: dict[str, Any] = {"name": task.name, "expected": expected, "shape": _shape(part, task.shape)}
    if task.shape.kind == "function":
        pairs = [[_readable(case.args), _readable(case.expected)] for case in task.cases]
        step |= {"digits": task.digits, "examples": [pair for pair in pairs if all(pair)]}
    return step


def _readable(value: Value) -> str:
    """Source for `ast.literal_eval`, or nothing if there is none."""
    code = re.sub(r'float\("(-?)inf"\)', r"\g<1>1e999", literal(value))
    try:
        return code if ast.literal_eval(code) == value else ""
    except ValueError:
        return ""


def _shape(part: Part, shape: Shape) -> dict[str, Any]:
    words = part.prose.variant.exercise.words
    data: dict[str, Any] = {"kind": shape.kind}
    if shape.options:
        data["options"] = [form for option in shape.options for form in forms(option, words)]
    if shape.keys:
        written = ((key, as_written(part.prose, key)) for key in shape.keys)
        data["keys"] = [[*dict.fromkeys([*forms(key, words), str(plain(shown))])] for key, shown in written]
    if shape.item:
        data["item"] = _shape(part, shape.item)
    if shape.kind == "table":
        data["item"]["kind"] = "row"  # unlike a mapping, it may be a list
    return data
