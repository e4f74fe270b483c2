"""Whatever grading refuses or lacks is recorded, also if the student's code catches it."""

import zipfile

import pytest

from grader.core.code_errors import Obstacle
from grader.sandbox.host import Sandbox
from tests.sandbox.submissions import module, notebook, obstacles, saved, why

pytestmark = pytest.mark.usefixtures("confined")

URL = "https://data.example/survey.csv"
REFUSED = {
    f"__import__('urllib.request').request.urlopen('{URL}')": ("network", URL),
    f"__import__('requests').get('{URL}')": ("network", URL),
    "__import__('socket').create_connection(('data.example', 80))": ("network", "data.example"),
    f"get_ipython().system('wget -q {URL}')": ("network", URL),
    "__import__('subprocess').run(['true'])": ("process", ""),
    "__import__('os').system('sort a > b')": ("process", ""),
    "__import__('absent_one')": ("package", "absent_one"),
    "__import__('my_helpers')": ("path", "my_helpers.py"),
    "open('absent.csv')": ("path", "absent.csv"),
    "open('C:/Users/one/absent.csv')": ("path", "C:/Users/one/absent.csv"),
    "__import__('nltk').data.find('corpora/absent_corpus')": ("package_data", "nltk:absent_corpus"),
    "input()": ("input", ""),
}


@pytest.mark.parametrize("code", REFUSED)
def test_an_obstacle_is_recorded_whether_or_not_it_is_caught(sandbox, code):
    obstacle, imports = Obstacle(*REFUSED[code]), "import nltk" * ("nltk" in code)
    raised = sandbox.run(notebook(imports, "z = 1", f"x = {code}", "y = x + 1"))
    assert {name: error.obstacle for name, error in raised.failures.items()} == {"x": obstacle, "y": obstacle}
    caught = sandbox.run(notebook(imports, "z = 1", f"try:\n    x = {code}\nexcept Exception:\n    y = 0"))
    assert (caught.values, caught.failures["x"].obstacle) == ({"y": 0, "z": 1}, obstacle)
    assert [(met.obstacle, met.cell, met.names) for met in caught.encounters] == [(obstacle, 3, ("x", "y"))]


def test_the_names_after_an_obstacle(sandbox):
    cells = "x = 1\ndef f(): return 1", "!sort a > b", "y = 2", "z = ..."
    assert sandbox.run(notebook(*cells)).encounters[0].names == ("y", "f")


def test_an_obstacle_in_a_call_touches_that_function_alone(sandbox):
    source = "def f():\n    try: return open('absent.csv')\n    except OSError: return 0\nx = 1"
    outcome = sandbox.run(module(source, calls=[()]))
    assert (outcome.returns, [met.names for met in outcome.encounters]) == ((0,), [("f",)])


def test_a_file_that_a_refused_command_would_have_made(sandbox):
    outcome = sandbox.run(notebook("!unzip all.zip", "x = open('all/a.txt').read()"))
    assert (outcome.failures["x"].obstacle, obstacles(outcome)) == (Obstacle("process"), [("process", "")])


def test_a_download_that_is_tried_until_the_time_is_up(sandbox):
    source = f"import urllib.request\nwhile True:\n  try: x = urllib.request.urlopen('{URL}')\n  except: pass"
    error = sandbox.run(notebook(source, cell_seconds=0.5)).failures["x"]
    assert (error.type, error.obstacle) == ("Timeout", Obstacle("network", URL))


def test_an_unknown_magic_may_have_made_any_name(sandbox):
    outcome = sandbox.run(notebook("%load_ext absent_sql", "%%sql rows <<\nSELECT 65", "x = rows[0][0]"))
    assert outcome.failures["x"].obstacle == Obstacle("extension", "%%sql")
    assert obstacles(outcome) == [("extension", "%%sql"), ("package", "absent_sql")]


def test_a_missing_package_in_a_timed_cell(sandbox):
    outcome = sandbox.run(notebook("%%time\nimport absent_one\nx = absent_one.n", "y = x"))
    assert [outcome.failures[name].obstacle for name in "xy"] == [Obstacle("package", "absent_one")] * 2


def test_what_a_library_tries_on_import_is_no_obstacle(sandbox):
    outcome = sandbox.run(notebook("import requests, joblib, uuid, platform\nx = 1"))
    assert (outcome.values, outcome.encounters) == ({"x": 1}, ())


@pytest.mark.parametrize(
    ("code", "library"),
    [
        ("x = pd.DataFrame().append([1])", "pandas"),
        ("from numpy import float_ as x", "numpy"),
        ("x = pd.DataFrame({'a': ['b']}).mean()", "pandas"),
    ],
)
def test_what_ran_at_home_and_fails_in_a_library(sandbox, code, library):
    outcome = sandbox.run(saved(notebook("import pandas as pd", code)))
    assert outcome.failures["x"].obstacle == Obstacle("version", library)


def test_without_a_saved_run_a_slip_is_as_likely_as_another_version(sandbox):
    outcome = sandbox.run(module("import numpy as np\nx = np.maen([1])\ny = np.float_(1)"))
    assert [outcome.failures[name].obstacle for name in "xy"] == [None, Obstacle("version", "numpy")]
    assert outcome.encounters[0].names == ("x", "y")


def test_a_deleted_cell_is_recorded_but_is_not_the_machines_doing(sandbox):
    outcome = sandbox.run(saved(notebook("x = deleted")))
    assert (outcome.failures["x"].obstacle, obstacles(outcome)) == (None, [("unexplained", "")])


def test_a_change_in_place_that_an_older_pandas_made(sandbox):
    cells = (
        "import pandas as pd, warnings\nwarnings.filterwarnings('ignore')",
        "df = pd.DataFrame({'a': [50, None]})",
        "df['a'].fillna(15, inplace=True)\nx = int(df['a'].sum())",
    )
    outcome = sandbox.run(notebook(*cells))
    assert outcome.values["x"] == 65 or obstacles(outcome) == [("version", "pandas")]


def test_a_package_that_does_not_fit_the_limits_is_not_the_students_doing(sandbox):
    job = notebook(
        "import distributed as x",
        "import slow as y",
        files={"slow.py": b"while True: pass"},
        cell_seconds=0.02,
    )
    assert [sandbox.run(job).failures[name].obstacle for name in "xy"] == [Obstacle("unexplained"), None]


def test_a_pinned_version(sandbox):
    assert obstacles(sandbox.run(notebook("!pip install pyyaml==3.1"))) == [("version", "pyyaml")]


def test_one_name_that_is_gone_does_not_take_the_others(sandbox):
    outcome = sandbox.run(
        notebook("x = 0", "from numpy import array, gone, ones\nx = (array([2]) * ones(1))[0]")
    )
    assert (outcome.values, len(outcome.errors)) == ({"x": 2}, 1)


@pytest.mark.parametrize(
    "source",
    [
        f"import pandas as pd\nx = pd.read_csv('{URL}').a.sum()",
        f"import requests\nx = int(requests.get('{URL}').text.split()[1])",
        f"from urllib.request import urlretrieve\nx = int(open(urlretrieve('{URL}')[0]).read()[2:])",
        f"import numpy as np\nx = np.loadtxt('{URL.replace('https', 'http')}', skiprows=1).sum()",
        f"!wget -q {URL} -O /content/mine.csv\nx = int(open('mine.csv').read()[2:])",
        f"!curl -LO {URL}\nx = int(open('survey.csv').read()[2:])",
    ],
)
def test_a_url_that_is_paired_with_a_file(paired, source):
    outcome = paired.run(notebook(source))
    assert (outcome.values, outcome.errors, outcome.encounters) == ({"x": 65}, (), ())


@pytest.fixture(scope="module")
def paired():
    with Sandbox(data={"data/answers.csv": b"a\n65\n"}, urls={URL: "data/answers.csv"}) as sandbox:
        yield sandbox


def test_nltk_finds_the_instructors_data(tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora/stopwords.zip", "w") as archive:
        archive.writestr("stopwords/", "")
        archive.writestr("stopwords/english", "the\n")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    source = "import nltk\nx = nltk.download('stopwords')\ny = nltk.corpus.stopwords.words('english')"
    with Sandbox() as sandbox:
        outcome = sandbox.run(notebook(source, "z = nltk.download('absent_corpus')"))
    assert outcome.values == {"x": True, "y": ["the"], "z": False}
    assert obstacles(outcome) == [("package_data", "nltk:absent_corpus")]


@pytest.mark.parametrize(
    "source",
    [
        "import sys\nsys.path = None\ntry:\n    import no_such_helper\nexcept Exception:\n    pass",
        "import sys\ndef trace(*args): raise ValueError\nsys.settrace(trace)",
        "import sys\ndef trace(*args): raise ValueError\nsys.setprofile(trace)",
        "import sys\nsys.modules.clear()\nsys.meta_path.clear()",
        "import ast, json, linecache\nast.Module = json.dumps = linecache.getline = None",
        "import os\nfor n in range(3, 30):\n try: os.write(n, b'{\"fault\": 1}\\n')\n except OSError: pass",
        "import errno\nraise OSError(errno.ENOSPC, 'made up')",
        "import resource\nresource.setrlimit(resource.RLIMIT_CPU, (0, 0))\nwhile True: pass",
    ],
)
def test_student_code_is_never_a_fault_of_the_sandbox(sandbox, source):
    outcome = sandbox.run(notebook("x = 65", source, "y = 1", disk_mb=1))
    assert outcome.values["x"] == 65
    assert outcome.values.get("y") == 1 or outcome.failures["y"].obstacle


def test_errors_from_one_obstacle_are_listed_together(sandbox):
    outcome = sandbox.run(notebook("import numpy as np", *["x = np.genfromtxt('data/absent.txt')"] * 2))
    assert ([len(error.followed) for error in outcome.errors], obstacles(outcome)) == (
        [1],
        [("path", "data/absent.txt")],
    )


def test_causes_come_first_with_their_cell(sandbox):
    outcome = sandbox.run(notebook("a = 1\nb = 1 / 0\nc = 2", "x = b", "y = x", "z = gone", "print(gone)"))
    first, second = outcome.errors
    assert (first.line, first.listing) == (2, ((1, "a = 1"), (2, "b = 1 / 0"), (3, "c = 2")))
    assert [[error.cell for error in cause.followed] for cause in (first, second)] == [[2, 3], [5]]
    assert why(first) is None
