"""Writes the reference module: the solutions, and as much of the given code as they and the tests need."""

import re
from collections.abc import Sequence
from itertools import groupby

from grader.authoring.importing.flow import Flow
from grader.authoring.importing.model import Answer, Assignment
from grader.authoring.importing.questions import Question
from grader.steps.sheet_code import without_magics

_DRAWS = re.compile(r"(?m)^\s*plt\.")
_HEAD = '"""The solutions. A cell `# %% STEP` is what the solved sheet shows; the others are given code."""'


def reference_module(assignment: Assignment, questions: Sequence[Question]) -> str:
    flow = Flow(assignment, tests=False)
    solutions = [statement for statement in flow.statements if isinstance(statement.owner, Answer)]
    end = len(flow.statements)
    uses = [(name, end if s.is_definition else s.at) for s in solutions for name in s.uses]
    uses += [
        (name, end) for question in questions for test in question.tests for name in test.fetched.values()
    ]
    given = flow.needed(uses).difference(solutions)
    cells = [
        (statement.owner.cell, "", statement.text) for statement in flow.statements if statement in given
    ]
    for question in questions:
        if isinstance(answer := question.item, Answer):
            cells.append((answer.cell, question.name, without_magics(answer.solution).strip("\n") or "pass"))
    # A notebook starts a new figure in each cell.
    cells += [
        (cell, "", 'plt.close("all")') for cell in {cell for cell, _, text in cells if _DRAWS.search(text)}
    ]
    parts = [_HEAD]
    if any("display" in statement.reads for statement in (*solutions, *given)):
        parts.append("from IPython.display import display")
    for name, same in groupby(sorted(cells, key=lambda cell: (cell[0], not cell[1])), lambda cell: cell[1]):
        parts.append("\n".join([f"# %% {name}".rstrip(), *(text for _, _, text in same)]))
    return "\n\n\n".join(parts) + "\n"
