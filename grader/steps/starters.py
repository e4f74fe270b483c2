"""What a student made of a step's starter code."""

import ast
import re
from collections.abc import Sequence

from grader.exercise.spec.text import Text
from grader.exercise.variants.model import Variant
from grader.sandbox.protocol import Cell, Program
from grader.steps.protocol import Step
from grader.steps.sheet_code import parsed, sheet_code, without_magics

_NEXT_ON_SHEET = re.compile(r"# (\d+\.\d+ \(|=====)")


def is_untouched(step: Step, variant: Variant, program: Program) -> bool:
    if step.starter:
        starters = {sheet_code(step.starter, variant, language) for language in step.starter.sources}
        return any(_stands(form, program) for code in starters for form in {code, without_magics(code)})
    # Tests cannot tell a stub from a wrong answer, as cases can.
    return bool(step.tests) and _stands(step.question(variant).stub, program)


def _stands(starter: str, program: Program) -> bool:
    """Whether it stands as it was issued, and no other code does its work. If in doubt, it is not."""
    wanted = _lines(starter)
    for cell in program.cells if wanted else ():
        lines = _lines(cell.source)
        for start in range(len(lines) - len(wanted) + 1):
            if lines[start] == wanted[0] and lines[start : start + len(wanted)] == wanted:
                after = lines[start + len(wanted) :]
                others = [
                    line for other in program.cells if other is not cell for line in _lines(other.source)
                ]
                if not (marks := _signs_of_work(starter)):
                    return _nothing_follows(cell, after, program.cells)
                continued = bool(after) and after[0][0].isspace()
                code = (line for line in (*lines[:start], *after, *others) if not line.startswith("#"))
                return not continued and not any(map(re.compile("|".join(marks)).search, code))
    return False


def completed(starter: Text, program: Program) -> str:
    """The notebook's cell that is most like the starter."""
    wanted = set(_lines("\n".join(starter.sources.values())))
    shared = {cell.source: len(wanted.intersection(_lines(cell.source))) for cell in program.cells}
    best = max(shared, key=shared.__getitem__, default="")
    return best if program.kind == "notebook" and shared.get(best) else ""


def _lines(source: str) -> list[str]:
    return [line.rstrip() for line in source.splitlines() if line.strip()]


def _signs_of_work(starter: str) -> list[str]:
    """Patterns for code that defines one of the starter's functions anew, or touches one of its variables."""
    signs = []
    for statement in tree.body if (tree := parsed(starter)) else ():
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            name = statement.name
            signs.append(
                rf"\b(def|class|import.*)\s+({name}\b|\*)|\b{name}(\.\w+)?\s*=(?!=)|[(,]\s*{name}\s*,"
            )
        else:
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            signs += [rf"\b{node.id}\b" for node in names if isinstance(node.ctx, ast.Store)]
    return signs


def _nothing_follows(cell: Cell, after: Sequence[str], cells: Sequence[Cell]) -> bool:
    if after:
        return bool(_NEXT_ON_SHEET.match(after[0]))
    return not any(other.number == cell.number + 1 and other.source.strip() for other in cells)
