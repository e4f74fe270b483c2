"""A student's check of a hand-in: a fresh run, judged by the sheet's own self-check."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from grader.core import storage
from grader.core.code_errors import CodeError
from grader.core.errors import Place, UnfinishedError
from grader.core.given import Frame, Given, Opaque
from grader.intake.model import Unreadable
from grader.intake.reading import read_file
from grader.render.language import Language, language_for
from grader.render.sheet import checker
from grader.render.sheet.questions import Question, Questions, questions_in
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Call, Job, Limits, Outcome, Program, SandboxError

_MAX_LOOKED_AT = 5_000


@dataclass(frozen=True)
class Checked:
    passed: bool
    summary: str
    remarks: tuple[str, ...]


def selfcheck(path: Path, sheet: Path | None = None) -> Checked:
    """The questions come from `sheet` if it is given, and otherwise from the hand-in itself."""
    questions = questions_in(_program(sheet or path), Place(sheet or path))
    language = language_for(questions.language)
    names = tuple(step.name for step in questions.steps)
    program = _program(path, names)
    if path.is_file() and not program.files:
        program = replace(program, files=_named_beside(path, program))
    outcome = _run(program, names, questions)
    returns = iter(outcome.returns)
    problems = {
        step.name: _problem(step, list(islice(returns, len(step.examples))), outcome, program, questions)
        for step in questions.steps
    }
    remarks = tuple(_remarks(outcome, program, language))
    return Checked(not any(problems.values()), checker.summary(problems, questions.say), remarks)


def _program(path: Path, names: Sequence[str] = ()) -> Program:
    submission = read_file(path, names=names)
    if isinstance(submission, Unreadable):
        raise UnfinishedError(language_for("en").note(submission.cause), Place(path))
    return submission.program


def _named_beside(path: Path, program: Program) -> dict[str, bytes]:
    """The helper modules and data that the code names. The folder may be all of someone's downloads."""
    nearby = list(islice(_files_under(path.parent), _MAX_LOOKED_AT))
    texts = [re.sub(r"(?sm)^_SELF_CHECK_CODE = .*?^'''", "", cell.source) for cell in program.cells]
    files: dict[str, bytes] = {}
    for text in texts:
        for name in nearby:
            if name not in files and name != path.name and _is_named(name, text):
                files[name] = storage.read_bytes(path.parent / name)
                texts += [files[name].decode("utf-8", "replace")] * name.endswith(".py")
    return files


def _files_under(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        inner = Path(folder).relative_to(root)
        folders[:] = sorted(name for name in folders if name[0] not in "._" and len(inner.parts) < 2)
        yield from ((inner / name).as_posix() for name in sorted(files) if (root / inner / name).is_file())


def _is_named(file: str, code: str) -> bool:
    module = file.split("/")[0].removesuffix(".py")
    if module not in code:
        return False
    if file.endswith(".py") and re.search(rf"(?m)^\s*(from|import|%run)\b.*\b{re.escape(module)}\b", code):
        return True
    return bool(re.search(rf"[\"'/]{re.escape(file.rpartition('/')[2])}[\"']", code))


def _run(program: Program, names: tuple[str, ...], questions: Questions) -> Outcome:
    calls = tuple(
        Call(step.name, ast.literal_eval(arguments))
        for step in questions.steps
        for arguments, _ in step.examples
    )
    limits = Limits(cell_seconds=questions.cell_seconds, memory_mb=questions.memory_mb)
    try:
        # It is the student's own code on the student's own machine, so a lacking protection is no obstacle.
        with Sandbox(unconfined=True) as sandbox:
            return sandbox.run(Job(program, names, calls, 0, limits))
    except SandboxError as fault:
        raise UnfinishedError(f"the check could not run, through no fault of your file: {fault}") from None


def _problem(
    step: Question, returns: list[Given | CodeError], outcome: Outcome, program: Program, questions: Questions
) -> str:
    say = questions.say
    errors = (error for error in (outcome.failures.get(step.name), *returns) if isinstance(error, CodeError))
    value = outcome.values.get(step.name)
    function = isinstance(value, Opaque) and value.reason == "function" and step.shape.kind == "function"
    error = next(errors, None) if function else outcome.failures.get(step.name)
    if error:
        return checker.said(say["error"], error=_described(error, program, language_for(questions.language)))
    if step.name not in outcome.values:
        return say["undefined"]
    if not function:
        return checker.problem(step.for_checker(), _built_in(value), say)
    if not step.examples and _is_left_empty(step.name, program):
        return say["no_result"]
    return checker.problem(step.for_checker(), lambda *_: _built_in(returns.pop(0)), say)


def _is_left_empty(name: str, program: Program) -> bool:
    pattern = re.compile(rf"(?m)^def {re.escape(name)}\b(\(.*\):\s*\.\.\.\s*(?:\Z|^\S))?")
    definitions = [found for cell in program.cells for found in pattern.finditer(cell.source)]
    return bool(definitions and definitions[-1][1])


def _built_in(given: Given) -> Given:
    if not isinstance(given, Frame):
        return given
    try:
        return given.by_row()
    except TypeError:  # labels that cannot be keys
        return given


def _described(error: CodeError, program: Program, language: Language) -> str:
    parts = [f"{error.type}: {error.message}".removesuffix(": ")]
    if error.line:
        in_cell = program.kind == "notebook" and error.cell
        parts.append(
            language.say(
                "sheet.check_place" if in_cell else "sheet.check_line", cell=error.cell, line=error.line
            )
        )
    if error.explanation:
        parts.append(language.note(error.explanation))
    return " ".join(parts)


def _remarks(outcome: Outcome, program: Program, language: Language) -> Iterator[str]:
    yield from map(language.note, outcome.notes)
    for error in outcome.errors:
        if error not in outcome.failures.values():
            yield language.say("sheet.check_other_error", error=_described(error, program, language))
    if program.files:
        yield language.say("sheet.check_files", files=", ".join(list(program.files)[:10]))
