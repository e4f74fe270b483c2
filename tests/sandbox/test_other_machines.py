"""Paths from the student's own machine, and Google Colab."""

import os
import uuid

import pytest

from grader.core.code_errors import Obstacle
from grader.sandbox.host import Sandbox
from tests.sandbox.submissions import notebook, obstacles, saved

FILES = {"train/data.csv": b"a\n65\n", "test/data.csv": b"a\n1\n", "notes.txt": b"65"}
IMPORTS = "import glob, os, pathlib, shutil, numpy as np, pandas as pd"


@pytest.mark.parametrize(
    "code",
    [
        "pd.read_csv('/content/drive/MyDrive/hw/train/data.csv').a.sum()",
        r"pd.read_csv(r'C:\Users\one\TRAIN\Data.csv').a.sum()",
        r"pd.read_csv('train\\data.csv').a.sum()",
        "np.loadtxt('/home/one/train/data.csv', skiprows=1).sum()",
        "int(open('../input/notes.txt').read())",
        "int(open(shutil.copy('/Users/one/notes.txt', 'mine.txt')).read())",
        "sum(pd.read_csv(f).a.sum() for f in glob.glob('/content/drive/MyDrive/hw/train/*.csv'))",
        "sum(pd.read_csv(f).a.sum() for f in pathlib.Path('/Users/one/hw/train').glob('*.csv'))",
        r"64 + len(glob.glob('C:\\Users\\one\\train\\*.csv'))",
        "64 + (pathlib.Path.home() / 'Downloads/notes.txt').exists()",
        "pd.DataFrame([65]).to_csv('/home/one/out/a.csv') or pd.read_csv('/home/one/out/a.csv')['0'][0]",
        "pathlib.Path('results/a.txt').write_text('a') + 64",
        "64 + len(os.listdir('D:/uni/train'))",
        "64 + sum(len(files) for _, _, files in os.walk('../train'))",
        "64 + os.path.isfile('/home/one/notes.txt')",
        "os.chdir('/content/drive/MyDrive/hw') or int(open('notes.txt').read())",
        "os.chdir('/home/one/hw/train') or pd.read_csv('data.csv').a.sum()",
    ],
)
def test_finds_what_was_handed_in(sandbox, code):
    outcome = sandbox.run(notebook(IMPORTS, f"x = {code}", files=FILES))
    assert (outcome.values, outcome.errors, outcome.encounters) == ({"x": 65}, (), ())


def test_a_tie_is_reported_and_not_guessed(sandbox):
    outcome = sandbox.run(notebook("x = open('/home/one/data.csv').read()", files=FILES))
    assert (outcome.values, outcome.failures["x"].obstacle) == ({}, Obstacle("path", "/home/one/data.csv"))


def test_equal_files_are_no_tie_and_the_nearest_wins(sandbox):
    files = {"a/same.txt": b"1", "b/same.txt": b"1", "near.txt": b"2", "old/near.txt": b"3"}
    outcome = sandbox.run(
        notebook("x = open('/u/same.txt').read() + open('/u/near.txt').read()", files=files)
    )
    assert outcome.values == {"x": "12"}


def test_training_data_is_never_silently_test_data(sandbox):
    source = "x = open('/home/one/train/data.csv').read()"
    assert not sandbox.run(notebook(source, files={"test/data.csv": b"1", "train/other.csv": b"2"})).values
    assert obstacles(sandbox.run(notebook(source, files={"test/data.csv": b"1"}))) != []


def test_a_listing_of_a_folder_that_was_not_handed_in_is_recorded(sandbox):
    outcome = sandbox.run(notebook("import glob\nx = glob.glob('/content/drive/MyDrive/images/*.png')"))
    assert (outcome.values, obstacles(outcome)) == ({"x": []}, [("path", "/content/drive/MyDrive/images")])


def test_whether_a_file_of_ones_own_exists_yet(sandbox):
    assert sandbox.run(notebook("import os\nx = os.path.exists('out/notes.txt')", files=FILES)).values == {
        "x": False
    }


@pytest.mark.parametrize("folder", ["/tmp", "/content", "/content/drive/MyDrive/out", "C:/Users/one", ".."])
def test_writing_anywhere_is_private(sandbox, folder):
    path = f"{folder}/{uuid.uuid4().hex}"
    cells = (
        f"{IMPORTS}, sqlite3\nx = os.path.exists('{path}')\nos.makedirs('{path}', exist_ok=True)",
        f"np.save('{path}/a.npy', [65])\nos.rename('{path}/a.npy', '{path}/b.npy')",
        f"sqlite3.connect('{path}/c.db').execute('create table t(a)')",
        f"y = np.load('{path}/b.npy')[0], sorted(os.listdir('{path}'))",
        f"shutil.rmtree('{path}')\nos.mkdir('{path}')",
    )
    for _ in range(2):
        outcome = sandbox.run(notebook(*cells))
        assert (outcome.values, outcome.errors) == ({"x": False, "y": (65, ["b.npy", "c.db"])}, ())
    assert not os.path.exists(path)  # noqa: PTH110


def test_a_module_in_the_private_tmp_can_be_imported(sandbox):
    cells = "%%writefile /tmp/made.py\nx = 65", "import sys\nsys.path.append('/tmp')\nfrom made import x"
    assert sandbox.run(notebook(*cells)).values == {"x": 65}


def test_a_shell_command_shares_the_private_tmp(sandbox):
    cells = "open('/tmp/a.txt', 'w').write('65')", "!cp /tmp/a.txt /content/b.txt", "x = open('b.txt').read()"
    assert sandbox.run(notebook(*cells, processes=2)).values == {"x": "65"}


@pytest.mark.parametrize("size", [2, 3 * 2**20])
@pytest.mark.parametrize("processes", [0, 2])
def test_course_data_can_be_overwritten_at_any_size(size, processes):
    cells = (
        "import os\nx = [len(open(f'data/{name}').read()) for name in 'ab']",
        "open('data/a', 'a').write('c')\nopen('data/b', 'w').write('d')",
        "y = [os.path.getsize(f'data/{name}') for name in 'ab']",
    )
    with Sandbox(data={"data/a": b"a" * size, "data/b": b"b" * size}, unconfined=True) as sandbox:
        for _ in range(2):
            outcome = sandbox.run(notebook(*cells, disk_mb=1, processes=processes))
            assert outcome.values == {"x": [size, size], "y": [size + 1, 1]}


@pytest.mark.parametrize(
    "source",
    [
        "try:\n    import google.colab\n    x = True\nexcept ImportError:\n    x = False",
        "def g():\n    from google.colab import drive\n    return True\ntry: x = g()\nexcept: x = False",
        "import sys\nx = 'google.colab' in sys.modules",
        "x = 'google.colab' in str(get_ipython())",
        "import importlib.util as util\nx = util.find_spec('google.colab') is not None",
        "import os\nx = os.path.isdir('/content')",
    ],
)
@pytest.mark.parametrize("from_colab", [False, True])
def test_asking_for_colab_takes_the_students_branch(sandbox, source, from_colab):
    assert sandbox.run(saved(notebook(source), from_colab=from_colab)).values == {"x": from_colab}


def test_an_unguarded_import_of_colab(sandbox):
    cells = (
        "from google.colab import drive, files\ndrive.mount('/content/drive', force_remount=True)",
        "x = files.upload()['data.csv'].decode()\nfiles.download('data.csv')",
        "%cd /content/drive/MyDrive\ny = open('/content/drive/MyDrive/ML/data.csv').read()",
        "from google.colab import userdata\nz = userdata.get('KEY')",
    )
    outcome = sandbox.run(notebook(*cells, files={"data.csv": b"1,2"}))
    assert (outcome.values, obstacles(outcome)) == ({"x": "1,2", "y": "1,2"}, [("input", "KEY")])
