"""What the sandbox finds out for `forbid` and for `figure`."""

import io
from dataclasses import replace

import pytest

from tests.sandbox.submissions import module, notebook

HELPER = {
    "tools.py": b"from statistics import mean as m\ndef average(a): return m(a)\ndef first(a): return a[0]"
}


def forbidding(sandbox, entry, *cells):
    job = notebook(*cells, calls=[([1, 3],)], files=HELPER)
    return sandbox.run(replace(job, forbidden=dict.fromkeys("xyf", (entry,)))).forbidden


@pytest.mark.parametrize("entry", ["statistics", "statistics.mean"])
@pytest.mark.parametrize(
    ("first", "use"),
    [
        ("import statistics", "statistics.mean"),
        ("import statistics as s", "getattr(s, 'me' + 'an')"),
        ("from statistics import mean as m", "m"),
        ("from statistics import *", "mean"),
        ("import importlib", "importlib.import_module('statistics').mean"),
        ("", "eval('__import__(\"statistics\").mean')"),
        ("def g(a):\n    from statistics import mean\n    return mean(a)", "g"),
        ("from tools import first, average", "average"),
        ("import tools", "tools.average"),
    ],
)
def test_however_it_is_imported(sandbox, entry, first, use):
    cells = first, f"a = {use}([1, 3])\nx = a + 1", "y = 2  # statistics.mean", f"def f(a): return {use}(a)"
    assert forbidding(sandbox, entry, *cells) == {"x": entry, "f": entry}


@pytest.mark.parametrize(
    ("entry", "source", "steps"),
    [
        ("sorted", "x = sorted([1])\ny = 'sorted'\ndef f(a): return max(a)", "x"),
        ("sorted", "def sorted(a): return a\nx = sorted([1])", ""),
        ("math", "from math import pi\nx = 2 * pi", "x"),
        ("numpy.mean", "import numpy as np\nx = np.mean([1])\ny = np.ones(2).mean() + np.median([1])", "x"),
        ("numpy.mean", "import numpy as np\nx = np.mean([1])\nx = 1\nassert x == np.mean([1])", ""),
        (
            "pandas.DataFrame.mean",
            "import pandas as pd\nd = pd.DataFrame([1])\nx = d.mean()\ny = d.sum()",
            "x",
        ),
        ("statistics", "from tools import first\nimport statistics\nx = first([1])", ""),
        ("json.decoder", "import json\nx = json.loads('1')\ny = json.decoder.JSONDecoder()", "y"),
    ],
)
def test_only_what_depends_on_it(sandbox, entry, source, steps):
    assert forbidding(sandbox, entry, source) == dict.fromkeys(steps, entry)


def widths(sandbox, job):
    from matplotlib.image import imread

    figures = sandbox.run(replace(job, figures=("x", "y"))).figures
    return {name: [imread(io.BytesIO(png)).shape[1] for png in pngs] for name, pngs in figures.items()}


def drawing(inches):
    return f"plt.figure(figsize=({inches}, 1))\nplt.plot([1, 2])\nplt.show()\n"


@pytest.mark.parametrize("join", [lambda cells: notebook(*cells), lambda cells: module("\n".join(cells))])
def test_each_step_gets_the_figures_of_its_own_code(sandbox, join):
    cells = "import matplotlib.pyplot as plt", drawing(1) + drawing(2) + "x = ''", drawing(30) + "y = ''"
    assert widths(sandbox, join(cells)) == {"x": [100, 200], "y": [1000]}


def test_a_figure_in_a_cell_of_its_own_is_not_lost(sandbox):
    cells = (
        "import matplotlib.pyplot as plt",
        "x = plt.subplots(figsize=(1, 1))[1]",
        drawing(2),
        "plt.figure()",
    )
    assert widths(sandbox, notebook(*cells)) == {"x": [100], "y": [200]}
