"""Makes a step of each answer cell."""

import re
from dataclasses import dataclass
from fractions import Fraction
from keyword import iskeyword

from grader.authoring.importing.bindings import Binder, Bound
from grader.authoring.importing.flow import Flow
from grader.authoring.importing.model import Answer, Assignment, Code, Item, Manual


@dataclass
class Question:
    item: Answer | Manual
    name: str
    subject: str = ""
    """The student's name that holds the answer."""
    tests: tuple[Bound, ...] = ()

    @property
    def working(self) -> list[Bound]:
        return [test for test in self.tests if not test.check.failure]

    @property
    def points(self) -> Fraction:
        if isinstance(self.item, Manual):
            return self.item.points
        return sum((test.check.points for test in self.working), Fraction(0))


def join_answers(assignment: Assignment) -> None:
    """A step has one cell to complete. One with no test and no name to look for is only handed out."""
    items: list[Item] = []
    for item in assignment.items:
        if isinstance(item, Answer) and items and isinstance(last := items[-1], Answer) and not last.checks:
            item.starter = f"{last.starter}\n\n{item.starter}"
            item.solution = f"{last.solution}\n\n{item.solution}"
            items.pop()
        items.append(item)
    assignment.items = items
    flow = Flow(assignment)
    for index, item in enumerate(items):
        if isinstance(item, Answer) and not item.checks and not _changed_by(item, flow):
            assignment.omit(item.cell, "nothing is tested or defined here, so its solution was left out")
            items[index] = Code(item.cell, item.starter)


def questions_of(assignment: Assignment, binder: Binder) -> list[Question]:
    flow, questions = Flow(assignment), list[Question]()
    variables = {name for statement in flow.statements for name in statement.binds}
    for item in list(assignment.items):
        taken = {question.name for question in questions}
        if isinstance(item, Manual):
            name = item.name if not re.fullmatch(r"(cell-)?[0-9a-f]{8,}|", item.name) else "answer"
            questions.append(Question(item, _free(name, taken | variables)))
        elif isinstance(item, Answer):
            tests = tuple(map(binder.bind, item.checks))
            fetched = {
                name.removeprefix("submission."): kept
                for test in tests
                for name, kept in test.fetched.items()
            }
            changed = _changed_by(item, flow)
            subjects = [fetched[name] for name in changed if name in fetched] or [*changed, *fetched.values()]
            subject = next((name for name in subjects if name not in taken), subjects[0] if subjects else "")
            others = variables - {subject}
            questions.append(Question(item, _free(subject or "answer", taken | others), subject, tests))
    _tell_starters_apart(questions)
    return questions


def _tell_starters_apart(questions: list[Question]) -> None:
    """Grading looks for a starter that was left as it is, and must not find another step's."""
    starters = [question.item.starter or "" for question in questions]
    for question, starter in zip(questions, starters, strict=True):
        if question.item.starter is not None and sum(starter.strip() in other for other in starters) > 1:
            question.item.starter = f"# {question.name}\n{starter}"


def _changed_by(answer: Answer, flow: Flow) -> list[str]:
    """Those of the solution's own lines first, and the last of them before all."""
    own = sorted(flow.of(answer), key=lambda statement: (statement.text in answer.starter, -statement.at))
    libraries = {name for statement in flow.statements if statement.is_import for name in statement.binds}
    return [name for statement in own for name in sorted(statement.changes - libraries)]


def _free(wish: str, taken: set[str]) -> str:
    name = re.sub(r"\W+", "_", wish).strip("_")
    name = name if name.isidentifier() and not iskeyword(name) else f"answer_{name}"
    return next(new for n in range(1, 10**6) if (new := name if n == 1 else f"{name}_{n}") not in taken)
