"""What a student made of a step's starter code."""

import ast
import re
from collections.abc import Iterable, Iterator

from grader.answers.reading import is_blank
from grader.exercise.spec.text import Text
from grader.exercise.variants.model import Variant
from grader.sandbox.protocol import Cell, Program
from grader.steps.protocol import Attempt, Step
from grader.steps.sheet_code import parsed, sheet_code, without_magics

_NEXT_ON_SHEET = re.compile(r"# (\d+\.\d+ \(|=====)")


def is_untouched(step: Step, variant: Variant, attempt: Attempt, sheet: Iterable[Step], earns: bool) -> bool:
    """Whether the starter stands as it was issued, and no other code does its work. If in doubt, no."""
    if (program := attempt.program) is None or attempt.figures or not (step.starter or step.tests):
        return False
    if step.starter:
        codes = {sheet_code(step.starter, variant, language) for language in step.starter.sources}
        alike = sum(
            other.starter is not None and other.starter.sources == step.starter.sources for other in sheet
        )
    else:  # tests cannot tell a stub from a wrong answer, as cases can
        codes, alike = {step.question(variant).stub}, 1
    name = variant.name(step)
    for starter in filter(str.strip, codes | set(map(without_magics, codes))):
        signs = _signs_of_work(starter)
        if name not in signs and (earns or not is_blank(attempt.given)):
            continue
        if (
            _stands(starter, signs.values(), program)
            if signs
            else _stands_alone(starter, name, alike, program)
        ):
            return True
    return False


def _stands(starter: str, signs: Iterable[str], program: Program) -> bool:
    work = re.compile("|".join([*signs, "%run "]))
    for cell, before, after in _places(starter, program):
        others = (line for other in program.cells if other is not cell for line in _lines(other.source))
        code = (line for line in (*before, *after, *others) if not line.startswith("#"))
        return not (after and after[0][0].isspace()) and not any(map(work.search, code))
    return False


def _stands_alone(starter: str, name: str, alike: int, program: Program) -> bool:
    """For one that defines nothing: whatever is next to it may be the answer, and `alike` steps have it."""
    if program.kind == "module":
        return any(
            before and before[-1].startswith(f"# {name}: ") and (not after or _NEXT_ON_SHEET.match(after[0]))
            for _, before, after in _places(starter, program)
        )
    filled = {cell.number for cell in program.cells if cell.source.strip()}
    alone = (cell for cell, before, after in _places(starter, program) if not before and not after)
    return sum(filled.isdisjoint((cell.number - 1, cell.number + 1)) for cell in alone) >= alike


def _places(starter: str, program: Program) -> Iterator[tuple[Cell, list[str], list[str]]]:
    """Each cell that holds the starter, with the lines before and after it."""
    wanted = _lines(starter)
    for cell in program.cells:
        lines = _lines(cell.source)
        for start, line in enumerate(lines):
            if line == wanted[0] and lines[start : start + len(wanted)] == wanted:
                yield cell, lines[:start], lines[start + len(wanted) :]


def completed(starter: Text, program: Program) -> str:
    """The notebook's cell that is most like the starter."""
    wanted = set(_lines("\n".join(starter.sources.values())))
    shared = {cell.source: len(wanted.intersection(_lines(cell.source))) for cell in program.cells}
    best = max(shared, key=shared.__getitem__, default="")
    return best if program.kind == "notebook" and shared.get(best) else ""


def _lines(source: str) -> list[str]:
    return [line.rstrip() for line in source.splitlines() if line.strip()]


def _signs_of_work(starter: str) -> dict[str, str]:
    """By the starter's names: a pattern for code that defines the function anew, or touches the variable."""
    signs = {}
    for statement in tree.body if (tree := parsed(starter)) else ():
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            name = statement.name
            signs[name] = (
                rf"\b(def|class|import.*)\s+({name}\b|\*)|\b{name}(\.\w+)?\s*=(?!=)|[(,]\s*{name}\s*,"
            )
        else:
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            signs |= {node.id: rf"\b{node.id}\b" for node in names if isinstance(node.ctx, ast.Store)}
    return signs
