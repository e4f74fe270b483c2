"""The self-check that ends a sheet does nothing during grading, but is most of the code there is to parse."""

import re
from dataclasses import replace

from grader.sandbox.protocol import Program

OPENING = "_SELF_CHECK_QUESTIONS = "
ENDING = """
if __name__ == "__main__" and "__grading__" not in globals():
    _self_check = {}
    exec(_SELF_CHECK_CODE, _self_check)
    _self_check_passed = _self_check["report"](_SELF_CHECK_QUESTIONS, globals())"""
_STRINGS = re.compile(
    r"_SELF_CHECK_QUESTIONS = r'''[^']*+'''\n_SELF_CHECK_CODE = r'''(?:[^']++|'(?!''))*+'''"
)


def without_self_check(program: Program) -> Program:
    """If the student has put anything into or after it, it stays."""
    source = program.cells[-1].source.rstrip() if program.cells else ""
    start = source.rfind("\n" + OPENING) + 1
    if not (source.endswith(ENDING) and _STRINGS.fullmatch(source, start, len(source) - len(ENDING))):
        return program
    return replace(program, cells=(*program.cells[:-1], replace(program.cells[-1], source=source[:start])))
