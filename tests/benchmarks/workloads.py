"""What every grader's notebooks contain."""

import json

POINTS = 12
FIRST_CELLS = {
    "plain": "import math",
    "pandas": "import math\nimport numpy as np\nimport pandas as pd",
    "figure": (
        "import math\nimport numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\n"
        "plt.plot(np.arange(10), np.arange(10) ** 2)\nplt.title('Squares')\nplt.show()"
    ),
}
FUNCTIONS = {
    "f1_score": "def f1_score(tp, fp, fn):\n    return 2 * tp / (2 * tp + fp + fn) if tp else 0.0",
    "nb_predict": (
        "def nb_predict(priors, likelihoods, words):\n"
        "    return max(priors, key=lambda c: priors[c] * math.prod(likelihoods[c][w] for w in words))"
    ),
}


def slips(number):
    """One student in ten gets a value wrong."""
    return number % 10 == 9


def answer_cells(values, number):
    """By name. `values` are Python expressions."""
    values = values | {"likelihood": "0.987"} if slips(number) else values
    return {name: f"{name} = {value}" for name, value in values.items()} | FUNCTIONS


def cell(kind, source, **metadata):
    code = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **code}


def save(path, cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [{**each, "id": f"cell-{at}"} for at, each in enumerate(cells)]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1))


def filled(cells, answers):
    """The cells of a blank sheet, with each answer in the place of the code cell that first names it."""
    cells, waiting = list(cells), dict(answers)
    for at, each in enumerate(cells):
        words = "".join(each["source"]).replace("(", " ").split()[:2]
        if each["cell_type"] == "code" and (name := next((word for word in words if word in waiting), None)):
            cells[at] = {**each, "source": waiting.pop(name)}
    if waiting:
        raise SystemExit(f"the sheet has no cell for {', '.join(waiting)}")
    return cells
