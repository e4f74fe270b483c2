"""What gives a value in the student's own notebook gives it here."""

import ast
import json
import os
import subprocess
import sys

import pytest

from tests.sandbox.submissions import module, notebook, why

# Each of these sets `x`. The expected value comes from running the same cells in IPython.
NOTEBOOKS = {
    "line magics": ["%load_ext autoreload\n%autoreload 2\n%precision 3\nx = 1"],
    "magic in a block": ["for i in range(2):\n    %time x = i + 1"],
    "time as a value": ["x = %time 3 * 4"],
    "timeit keeps its names": ["x = 1", "%timeit -n1 -r1 x = 2", "%%timeit -n1 -r1\nx = 3"],
    "cell time": ["%%time\na = 2\nx = a * 3"],
    "stacked cell magics": ["%%capture out\n%%time\nx = 4", "out.show()"],
    "other language": ["x = 1", "%%html\nx = 2", "%%markdown\nx = 3"],
    "shell line": ["!echo it's \\\n  fine\nx = 5"],
    "help": ["len?\n?len\nx = 6"],
    "percent operator": ["%precision 2\nx = (7\n% 4)"],
    "magic within a string": ['%precision 2\nx = """\n%time a\n!ls\n"""'],
    "indented cell": ["   a = 1\n   x = a + 1"],
    "prompts": [">>> def g():\n...     return 8\n>>> x = g()"],
    "exported magic": ["get_ipython().run_cell_magic('time', '', 'x = 9\\n')"],
    "own magic": ["get_ipython().register_magic_function(lambda s: s * 2, 'line', 'two')", "x = %two ab"],
    "env": ["%env LEVEL=3\nimport os\nx = os.environ['LEVEL']"],
    "display": ["display(1, 'a')\nx = 10"],
    "underscore": ["3 + 4", "5", "x = [_, __, Out[1], _2]"],
    "own underscore": ["_ = 'mine'", "5", "x = _"],
    "await": ["import asyncio\nasync def g(): return 11", "await asyncio.sleep(0)\nx = await g()"],
    "name": ["if __name__ == '__main__':\n    x = 12"],
    "pickle": [
        "import pickle\nfrom dataclasses import dataclass\n@dataclass\nclass A:\n    n: 'int'",
        "x = pickle.loads(pickle.dumps(A(13))).n",
    ],
    "future": ["from __future__ import annotations", "def g(a: Unknown): return a\nx = g(14)"],
    "writefile": [
        "%%writefile written.py\nn = 15",
        "%%writefile -a written.py\nn += 1",
        "from written import n as x",
    ],
    "run": ["%%writefile script.py\nif __name__ == '__main__':\n    x = 17", "%run script.py"],
    "run with names": ["a = 9", "%%writefile uses.py\nx = a * 2", "%run -i uses"],
    "cd": ["!mkdir sub\n%cd sub\nimport os\nx = os.path.basename(os.getcwd())"],
    "reset": ["a = 1", "%reset -f", "x = 'a' in dir()"],
    "warning": ["import warnings\nwarnings.warn('mind')\nx = 19"],
    "source": ["import inspect\ndef g():\n    return 20\nx = inspect.getsource(g)"],
    "error keeps the value": ["x = 21", "print(undefined)\nx = 0"],
    "threads": [
        "from concurrent.futures import ThreadPoolExecutor as E",
        "x = sum(E(4).map(abs, range(-9, 0)))",
    ],
    "own files": [
        "import pathlib, shutil, sqlite3, tempfile",
        "pathlib.Path('a').write_text('22')\nshutil.copy2('a', 'b')",
        "sqlite3.connect('db').execute('create table t(a)')\ntempfile.TemporaryDirectory().cleanup()\n"
        "pathlib.Path('b').touch()\nx = open('b').read()",
    ],
}

IN_IPYTHON = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
shell, found = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False})), {}
sys.path.insert(0, sys.argv[1])
for name, cells in json.load(sys.stdin).items():
    shell.reset()
    shell.displayhook._ = shell.displayhook.__ = shell.displayhook.___ = ""
    shell.run_line_magic("cd", sys.argv[1])
    for cell in cells:
        shell.run_cell(cell, store_history=True)
    found[name] = shell.user_ns["x"]
open(sys.argv[1] + "/found", "w").write(repr(found))
"""


@pytest.fixture(scope="module")
def in_ipython(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipython")
    command = [sys.executable, "-B", "-c", IN_IPYTHON, str(folder)]
    environment = {**os.environ, "IPYTHONDIR": str(folder)}
    subprocess.run(command, input=json.dumps(NOTEBOOKS), text=True, env=environment, cwd=folder, check=True)
    return ast.literal_eval((folder / "found").read_text())


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_agrees_with_ipython(sandbox, in_ipython, name):
    outcome = sandbox.run(notebook(*NOTEBOOKS[name]))
    assert outcome.values["x"] == in_ipython[name]
    assert len(outcome.errors) == (name == "error keeps the value")


def test_installing_and_plotting_magics_do_nothing(sandbox):
    cells = (
        "!pip install -q numpy>=1\n%pip install a\n%matplotlib inline\nx = 1",
        "pip install numpy",
        "y = 2",
    )
    outcome = sandbox.run(notebook(*cells))
    assert (outcome.values, outcome.errors, outcome.notes) == ({"x": 1, "y": 2}, (), ())


def test_other_shell_commands_are_named(sandbox):
    outcome = sandbox.run(notebook("!wget uni.example/a.csv\nx = 1", "y = !ls"))
    assert outcome.notes[0].params == {"commands": "wget uni.example/a.csv"}
    assert why(outcome.failures["y"]) == "shell"


def test_colab(sandbox):
    cells = (
        "from google.colab import drive, files\ndrive.mount('/content/drive', force_remount=True)",
        "x = files.upload()['data.csv'].decode()\nfiles.download('data.csv')",
        "%cd /content/drive/MyDrive\ny = open('/content/drive/MyDrive/ML/data.csv').read()",
        "from google.colab import userdata\nz = userdata.get('KEY')",
        "import google.colab.unheard_of",
    )
    outcome = sandbox.run(notebook(*cells, files={"data.csv": b"1,2"}))
    assert outcome.values == {"x": "1,2", "y": "1,2"}
    assert [why(error) for error in outcome.errors] == ["colab", "colab"]
    assert outcome.missing_packages == ()


def test_a_path_on_the_students_computer_finds_the_file_handed_in(sandbox):
    cells = (
        "import numpy as np, pandas as pd, os",
        r"x = pd.read_csv(r'C:\Users\one\data.csv')['a'].sum()",
        "y = np.loadtxt('/home/one/data.csv', skiprows=1).sum()",
        "z = os.path.exists('out/data.csv')",
    )
    outcome = sandbox.run(notebook(*cells, files={"data.csv": b"a\n1\n2\n"}))
    assert outcome.values == {"x": 3, "y": 3, "z": False}


def test_helper_modules(sandbox):
    files = {
        "work/helper.py": b"n = 1",
        "work/statistics.py": b"n = 2",
        "elsewhere/far.py": b"n = 3",
        "../outside.py": b"",
        "work/helper.py/clash": b"",
    }
    cells = "from helper import n as x", "from statistics import n as y", "from far import n as z"
    outcome = sandbox.run(notebook(*cells, files=files, file="work/sheet.ipynb"))
    assert outcome.values == {"x": 1, "y": 2, "z": 3}


def test_running_another_notebook(sandbox):
    other = json.dumps({"cells": [{"cell_type": "code", "source": ["%precision 2\n", "x = 4"]}]}).encode()
    assert sandbox.run(notebook("%run ./other.ipynb", files={"other.ipynb": other})).values == {"x": 4}


def test_plots_and_ipythons_display(sandbox):
    cells = (
        "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt",
        "from IPython import get_ipython\nfrom IPython.display import Markdown, display, clear_output",
        "get_ipython().run_line_magic('matplotlib', 'inline')\ndisplay(Markdown('a'))\nclear_output()",
        "plt.plot([1, 2])\nplt.title('$x^2$')\nplt.savefig('a.png')\nplt.show()\nx = plt.get_fignums()",
        "plt.plot([1, 2])",
        "y = plt.get_fignums()",
    )
    outcome = sandbox.run(notebook(*cells))
    assert (outcome.values, outcome.errors) == ({"x": [], "y": []}, ())


def test_scikit_learn_works_within_a_small_memory_limit(sandbox):
    source = (
        "from sklearn.model_selection import cross_val_score\n"
        "from sklearn.neighbors import KNeighborsClassifier\n"
        "x = cross_val_score(KNeighborsClassifier(1), [[0], [9]] * 4, [0, 1] * 4, cv=2, n_jobs=-1).mean()"
    )
    clusters = (
        "from sklearn.cluster import KMeans\ny = sorted(KMeans(2).fit([[0], [9]]).cluster_centers_.ravel())"
    )
    outcome = sandbox.run(notebook(source, clusters, memory_mb=100))
    assert (outcome.values, outcome.errors) == ({"x": 1, "y": [0, 9]}, ())


def test_input_fails_and_the_cell_goes_on(sandbox):
    outcome = sandbox.run(notebook("x = 1", "y = float(input('p? '))\nx = 2"))
    assert outcome.values == {"x": 2}
    assert why(outcome.failures["y"]) == "input"


def test_a_module_runs_as_a_script(sandbox):
    source = (
        "import sys\nx = open(__file__).read(6)\nif __name__ == '__main__':\n    y = 1\n    sys.exit(0)\n"
    )
    outcome = sandbox.run(module(source))
    assert (outcome.values, outcome.errors) == ({"x": "import", "y": 1}, ())


def test_the_self_check_can_tell_that_it_is_graded(sandbox):
    outcome = sandbox.run(notebook("x = '__grading__' in globals()\nP_brown = 1"))
    assert (outcome.values, outcome.defined) == ({"x": True}, ("x", "P_brown"))


@pytest.mark.parametrize("numpy", ["import numpy as np", "np = __import__('numpy')"])
def test_chance_repeats_for_a_seed(sandbox, numpy):
    cells = (
        f"import random\n{numpy}",
        "x = [random.random(), random.Random().random(), np.random.rand(), np.random.default_rng().random()]",
        "y = list(set('abcdefghij'))",
        "random.seed(3)\nz = random.random()",
    )
    first, again, other = (sandbox.run(notebook(*cells, seed=seed)).values for seed in (1, 1, 2))
    assert first == again
    assert not set(first["x"]) & set(other["x"])
    assert first["z"] == __import__("random").Random(3).random()


def test_nothing_is_left_for_the_next_student(sandbox):
    sandbox.run(
        notebook(
            "import math, os\nmath.pi = 3\nos.makedirs('a/b')\nos.symlink('/', 'c')\nos.environ['A'] = ''"
        )
    )
    outcome = sandbox.run(notebook("import math, os\nx = math.pi > 3, os.listdir(), 'A' in os.environ"))
    assert outcome.values["x"] == (True, [], False)
