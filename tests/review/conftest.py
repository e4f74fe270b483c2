import json
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from grader.course.loader import load_course
from grader.review.opening import open_review
from grader.review.server import ReviewServer

EXERCISE = """
title: A fair die
text: A die has six sides.
steps:
  p_six: {ask: "What is $p(6)$?", value: 1 / 6}
  why: {ask: "Why?", rubric: Two points for symmetry., points: 2}
"""
COURSE = """
title: Sample course
sheets:
  dice: {title: Dice, exercises: [die], teams: {Owls: [7770003, 7770004]}}
"""
ROSTER = """id,name,email
7770001,Sämple Alpha,alpha@uni.example
7770002,Sample Beta,beta@uni.example
7770003,Sample Gamma,
7770004,Sample Delta,
7770005,Sample Absent,
7770006,Sample Broken,
"""
MARKUP = "</pre><img src=x onerror='document.title=1'><script>document.title=1</script>"
HAND_INS = {
    "7770001/Alpha.py": (
        "# Saemple ALPHA, 7770001, alpha@uni.example, with Sample Beta\np_six = 1/6\nwhy = 'Symmetry.'"
    ),
    "7770002/sheet.py": f"p_six = 0.2\nwhy = {json.dumps(MARKUP)}\nraise ValueError('Beta 7770002')",
    "Owls/sheet.py": "p_six = 1/6\nwhy = 'Gamma and Delta of the Owls say: six sides.'",
    "7770006/Broken_7770006.ipynb": '{"cells": [',
}


@pytest.fixture(scope="session")
def _graded_once(tmp_path_factory, run):
    root = tmp_path_factory.mktemp("review")
    files = {"course.yaml": COURSE, "roster.csv": ROSTER, "exercises/die.yaml": EXERCISE}
    for name, text in (files | {f"in/{name}": text for name, text in HAND_INS.items()}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    for command in (["generate", "dice"], ["grade", "dice", "in"]):
        done = run(*command, cwd=root)
        assert done.returncode == 0, done.stderr
    return root


@pytest.fixture
def graded(_graded_once, tmp_path) -> Path:
    """A graded sheet `dice`: two students, a team, an absentee and an unreadable hand-in."""
    return shutil.copytree(_graded_once, tmp_path / "course")


@pytest.fixture
def serve(graded):
    """Starts a review server. What it would print is in its `warnings`."""
    with ExitStack() as stack:

        def serve(hide_names=False, tutor="Tutor A"):
            course, warnings = load_course(graded), []
            review = open_review(course, course.sheets["dice"], tutor, hide_names, warnings.append)
            server = stack.enter_context(ReviewServer(review, 0, warnings.append))
            server.warnings = warnings
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield serve
