"""Nobody types while a submission is graded."""

import builtins
import linecache
import re
import site
import sys
from itertools import count
from typing import NoReturn

from grader.sandbox.worker import current, obstacles, wire

_MAX_PROMPTS = 200
_prompts = count(1)


def install() -> None:
    site.sethelper()
    vars(builtins).update(input=_input, exit=leave, quit=leave)
    sys.breakpointhook = lambda *args, **kwargs: None


def leave(code: object = None, **options: object) -> NoReturn:
    raise SystemExit(code)


def _input(prompt: object = "", /) -> str:
    caller = sys._getframe(1)
    is_pause = re.match(r"\s*input\(", linecache.getline(caller.f_code.co_filename, caller.f_lineno))
    if not is_pause:
        obstacles.record("input")
    if next(_prompts) > _MAX_PROMPTS:
        current.line.give_up(wire.NO_INPUT)
    if is_pause:  # "Press Enter to go on"
        return ""
    raise EOFError("nobody can type while a submission is graded")
