"""The same twelve questions in nbgrader and otter-grader. Only grading is timed; neither writes reports."""

import csv
import json
import shutil
import textwrap

from workloads import FIRST_CELLS, POINTS, answer_cells, cell, filled, save, slips

VALUES = {
    "p_brown": "61/240",
    "p_late_given_brown": "17/61",
    "p_ace": "5/48",
    "p_two_aces": "5/564",
    "prior": "23/90",
    "likelihood": "11/430",
    "smoothed": "12/475",
    "precision": "31/44",
    "recall": "31/52",
    "f1": "31/48",
}
CHECKS = {name: f"assert abs({name} - {value}) < 1e-5" for name, value in VALUES.items()} | {
    "f1_score": "assert abs(f1_score(31, 13, 21) - 31/48) < 1e-9\nassert f1_score(0, 0, 3) == 0",
    "nb_predict": (
        "table = {'+': {'fun': 0.3, 'dull': 0.1}, '-': {'fun': 0.1, 'dull': 0.35}}\n"
        "assert nb_predict({'+': 0.43, '-': 0.57}, table, ['fun', 'fun', 'dull']) == '+'\n"
        "assert nb_predict({'+': 0.43, '-': 0.57}, table, ['fun', 'dull', 'dull']) == '-'"
    ),
}
ANSWERS = answer_cells(VALUES, 0)


class Peer:
    def __init__(self, environment, folder, workload):
        self.environment, self.folder = environment, folder
        shutil.rmtree(folder, ignore_errors=True)
        self.blank = json.loads(self.author(cell("code", FIRST_CELLS[workload])).read_text())["cells"]

    def seconds(self, count, processes):
        """To grade `count` notebooks, shared out evenly."""
        for stale in ("submitted", "autograded"):
            shutil.rmtree(self.folder / stale, ignore_errors=True)
        shares = [{f"p{at}_{n}": n for n in range(at, count, processes)} for at in range(processes)]
        numbers = {id: number for share in shares for id, number in share.items()}
        for id, number in numbers.items():
            save(
                self.folder / f"submitted/{id}/hw/hw.ipynb", filled(self.blank, answer_cells(VALUES, number))
            )
        seconds = self.environment.run(*map(self.command, range(processes)), cwd=self.folder)
        scores = self.scores()
        if wrong := [id for id, number in numbers.items() if scores.get(id) != POINTS - slips(number)]:
            raise SystemExit(f"{self.name} gave unexpected marks to {wrong}")
        return seconds


class Nbgrader(Peer):
    name, requirement = "nbgrader", "nbgrader==0.9.6"

    def author(self, first):
        cells = [first]
        for name, check in CHECKS.items():
            common = {"schema_version": 3, "task": False, "locked": False}
            answer = {**common, "grade_id": name, "solution": True, "grade": False}
            test = {**common, "grade_id": f"check_{name}", "solution": False, "grade": True, "points": 1}
            solution = f"# {name}\n### BEGIN SOLUTION\n{ANSWERS[name]}\n### END SOLUTION"
            cells += [
                cell("markdown", f"Give `{name}`."),
                cell("code", solution, nbgrader=answer),
                cell("code", f"### BEGIN HIDDEN TESTS\n{check}\n### END HIDDEN TESTS", nbgrader=test),
            ]
        save(self.folder / "source/hw/hw.ipynb", cells)
        self.environment.run(["nbgrader", "generate_assignment", "hw"], cwd=self.folder)
        return self.folder / "release/hw/hw.ipynb"

    def command(self, process):
        return ["nbgrader", "autograde", "hw", "--student", f"p{process}_*"]

    def scores(self):
        self.environment.run(["nbgrader", "export"], cwd=self.folder)
        with (self.folder / "grades.csv").open() as table:
            return {row["student_id"]: float(row["score"]) for row in csv.DictReader(table)}


_OTTER_LOOP = """
import pathlib, sys, otter.api
(bundle,) = pathlib.Path("dist/autograder").glob("*.zip")
for path in pathlib.Path("submitted").glob(sys.argv[1] + "/hw/hw.ipynb"):
    result = otter.api.grade_submission(str(path), str(bundle), quiet=True)
    path.with_name("score").write_text(str(result.total))
"""


class Otter(Peer):
    """Through its Python API, which is faster than `otter run` and needs no container."""

    name, requirement = "otter", "otter-grader==7.0.0"

    def author(self, first):
        cells = [cell("raw", "# ASSIGNMENT CONFIG\nexport_cell: false\ntests:\n  ok_format: false"), first]
        for name, check in CHECKS.items():
            cells += [
                cell("raw", f"# BEGIN QUESTION\nname: {name}"),
                cell("markdown", f"Give `{name}`."),
                cell("raw", "# BEGIN SOLUTION"),
                cell("code", f"{ANSWERS[name]} # SOLUTION"),
                cell("raw", "# END SOLUTION"),
                cell("raw", "# BEGIN TESTS"),
                cell("code", f"# HIDDEN\ndef test_it({name}):\n{textwrap.indent(check, '    ')}"),
                cell("raw", "# END TESTS"),
                cell("raw", "# END QUESTION"),
            ]
        save(self.folder / "hw.ipynb", cells)
        self.environment.run(["otter", "assign", "hw.ipynb", "dist", "--no-pdfs"], cwd=self.folder)
        return self.folder / "dist/student/hw.ipynb"

    def command(self, process):
        return ["python", "-c", _OTTER_LOOP, f"p{process}_*"]

    def scores(self):
        paths = self.folder.glob("submitted/*/hw/score")
        return {path.parents[1].name: float(path.read_text()) for path in paths}


PEERS = (Nbgrader, Otter)
