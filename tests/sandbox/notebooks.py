"""Small notebooks that do what students do. Each sets `x`, and gets `FILES` beside it."""

FILES = {
    "count.py": b"import sys\nx = int(sys.argv[1]) + int(sys.argv[2])\n",
    "counts.txt": b"50\n15\n",
    "data/one.csv": b"a,b\n50,1\n15,2\n",
    "other.ipynb": b'{"cells": [{"cell_type": "code", "source": "%precision 2\\nx = 4", "metadata": {}, '
    b'"outputs": [], "execution_count": 1}], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}',
}

NOTEBOOKS = {
    "line magics": ["%load_ext autoreload\n%autoreload 2\n%precision 3\n%autosave 60\nx = 1"],
    "magic in a block": ["for i in range(2):\n    %time x = i + 1"],
    "magic in a function": ["def g(a):\n    b = %time a * 2\n    return b\nx = g(4)"],
    "time as a value": ["x = %time 3 * 4"],
    "timeit keeps its names": ["x = 1", "%timeit -n1 -r1 x = 2", "%%timeit -n1 -r1\nx = 3"],
    "timeit's result": ["t = %timeit -o -q -n 1 -r 2 1 + 1", "x = len(t.timings)"],
    "cell time": ["%%time\na = 2\nx = a * 3"],
    "prun": ["%%prun -q\nx = sum(range(9))"],
    "stacked cell magics": ["%%capture out\n%%time\nx = 4", "out.show()"],
    "captured output": ["%%capture shown\nprint(65)", "x = int(shown.stdout)"],
    "captured display": ["%%capture shown\ndisplay([6, 5])", "x = shown.outputs[0].data['text/plain']"],
    "other language": ["x = 1", "%%html\nx = 2", "%%markdown\nx = 3", "%%latex\n$x$", "%%javascript\nx = 4"],
    "shell line": ["!echo it is \\\n  fine\nx = 5"],
    "listing the folder": ["ls", "!ls -l\n!pwd\n!head counts.txt", "pwd", "x = 1"],
    "help": ["len?\n?len\nx = 6"],
    "percent operator": ["%precision 2\nx = (7\n% 4)"],
    "magic within a string": ['%precision 2\nx = """\n%time a\n!ls\n"""'],
    "indented cell": ["   a = 1\n   x = a + 1"],
    "prompts": [">>> def g():\n...     return 8\n>>> x = g()"],
    "a function with a magic's name": ["def run(a):\n    global x\n    x = a", "run (3)"],
    "exported magic": ["get_ipython().run_cell_magic('time', '', 'x = 9\\n')"],
    "the shell's name": ["from IPython import get_ipython\nx = type(get_ipython()).__name__"],
    "the shell's variables": ["get_ipython().user_ns['a'] = 2\nx = a"],
    "a cell run by the shell": ["get_ipython().run_cell('x = 3')"],
    "own magic": ["get_ipython().register_magic_function(lambda s: s * 2, 'line', 'two')", "x = %two ab"],
    "own magic by decorator": [
        "from IPython.core.magic import register_cell_magic",
        "@register_cell_magic\ndef skip(line, cell): pass",
        "x = 1",
        "%%skip\nx = 2",
    ],
    "env": ["%env LEVEL=3\nimport os\nx = os.environ['LEVEL']"],
    "env read back": ["%env TOTAL=65", "x = %env TOTAL"],
    "variables in a magic": ["n = 7\n%env COUNT={n + 1}$n", "x = %env COUNT"],
    "who": ["a = b = 1", "x = %who_ls int"],
    "store": ["x = 5\n%store x", "del x", "%store -r x"],
    "config": ["%config InlineBackend.figure_format = 'retina'\n%xmode Plain\nx = 1"],
    "display": ["display(1, 'a')\nx = 10"],
    "rich display": ["from IPython.display import Math, HTML\ndisplay(HTML('a'))\nx = Math('a^2').data"],
    "pretty printer": ["from IPython.lib.pretty import pretty\nx = pretty({2, 1})"],
    "widget": ["import ipywidgets as w\nslider = w.IntSlider(65)\nslider", "x = slider.value"],
    "interact": ["from ipywidgets import interact\nx = []", "@interact(n=(0, 10))\ndef g(n=4): x[:] = [n]"],
    "underscore": ["3 + 4", "5", "x = [_, __, Out[1], _2]"],
    "plain underscore": ["3 + 4", "x = _"],
    "own underscore": ["_ = 'mine'", "5", "x = _"],
    "input history": ["a = 1", "x = [In.count('a = 1'), In[1], _i]"],
    "await": ["import asyncio\nasync def g(): return 11", "await asyncio.sleep(0)\nx = await g()"],
    "task": ["import asyncio\nasync def g(): return 11\nt = asyncio.create_task(g())", "x = await t"],
    "recorded warning": [
        "import warnings\nwith warnings.catch_warnings(record=True) as w: warnings.warn('a')",
        "x = len(w)",
    ],
    "is this IPython": ["x = __IPYTHON__"],
    "history by its name": ["a = 1", "x = len(In )"],
    "name": ["if __name__ == '__main__':\n    x = 12"],
    "pickle": [
        "import pickle\nfrom dataclasses import dataclass\n@dataclass\nclass A:\n    n: 'int'",
        "x = pickle.loads(pickle.dumps(A(13))).n",
    ],
    "writefile": [
        "%%writefile written.py\nn = 15",
        "%%writefile -a written.py\nn += 1",
        "from written import n as x",
    ],
    "autoreload": [
        "%load_ext autoreload\n%autoreload 2",
        "%%writefile sizes.py\ndef total():\n    return 1",
        "import sizes, time\ntime.sleep(0.05)",
        "%%writefile sizes.py\ndef total():\n    return 50 + 15",
        "x = sizes.total()",
    ],
    "run": ["%%writefile script.py\nif __name__ == '__main__':\n    x = 17", "%run script.py"],
    "run with arguments": ["%run count.py 50 15"],
    "run with names": ["a = 9", "%%writefile uses.py\nx = a * 2", "%run -i uses"],
    "run a notebook": ["%run ./other.ipynb"],
    "cd": ["!mkdir sub\n%cd sub\nimport os\nx = os.path.basename(os.getcwd())"],
    "cd without its sign": ["cd data", "import os\nx = os.listdir()"],
    "reset": ["a = 1", "%reset -f", "x = 'a' in dir()"],
    "warning": ["import warnings\nwarnings.warn('mind')\nx = 19"],
    "source": ["import inspect\ndef g():\n    return 20\nx = inspect.getsource(g)"],
    "threads": [
        "from concurrent.futures import ThreadPoolExecutor as E",
        "x = sum(E(4).map(abs, range(-9, 0)))",
    ],
    "thread pool": [
        "from multiprocessing.pool import ThreadPool",
        "with ThreadPool(2) as p: x = p.map(abs, [-1])",
    ],
    "joblib": ["from joblib import Parallel, delayed", "x = Parallel(2, 'threading')([delayed(abs)(-3)])"],
    "own files": [
        "import pathlib, shutil, sqlite3, tempfile",
        "pathlib.Path('a').write_text('22')\nshutil.copy2('a', 'b')",
        "sqlite3.connect('db').execute('create table t(a)')\ntempfile.TemporaryDirectory().cleanup()\n"
        "pathlib.Path('c').touch()\nx = open('b').read() + open('c').read()",
    ],
    "archives": [
        "import shutil\nshutil.unpack_archive(shutil.make_archive('all', 'gztar', 'data'), 'again')",
        "shutil.copytree('again', 'copy')\nshutil.rmtree('again')\nx = open('copy/one.csv').read()",
    ],
    "a cache file": ["import os\nx = os.path.exists('cache.txt')\nopen('cache.txt', 'w').close()"],
    "am I in Colab": ["try:\n    import google.colab\n    x = 1\nexcept ImportError:\n    x = 2"],
    "is Colab loaded": ["import sys\nx = 'google.colab' in sys.modules, 'colab' in str(get_ipython())"],
    "the grader": ["try:\n    import grader.no_such_part\nexcept Exception:\n    pass\nx = 1"],
    "counting lines": [
        "import sys\nx = []\ndef g(): pass\ndef trace(frame, *_): x.extend({frame.f_code.co_name} & {'g'})",
        "sys.settrace(trace)\ng()\nsys.settrace(None)",
    ],
    # These change the kernel for all that follow.
    "future": ["from __future__ import annotations", "def g(a: Unknown): return a\nx = g(14)"],
}

WITH_ERRORS = {
    "error keeps the value": ["x = 21", "print(undefined)\nx = 0"],
    "error in a timed cell": ["x = 1", "%%time\nx = 2\n1 / 0\nx = 3"],
    "error in a captured cell": ["%%capture\nx = 2\n1 / 0\nx = 3"],
    "error in a script": ["%%writefile fails.py\nx = 2\n1 / 0", "%run -i fails.py"],
}

WITH_PROCESSES = {
    "process pool": ["import multiprocessing as mp\nwith mp.Pool(2) as p:\n    x = p.map(abs, [-50, 15])"],
    "process executor": [
        "from concurrent.futures import ProcessPoolExecutor\ndef g(n): return n * n",
        "with ProcessPoolExecutor() as pool:\n    x = list(pool.map(g, range(4)))",
    ],
    "shared value": [
        "import multiprocessing as mp\nv, q = mp.Value('i', 1), mp.Queue()\ndef g(): v.value += 1; q.put(5)",
        "p = mp.Process(target=g)\np.start()\np.join()\nx = v.value, q.get_nowait()",
    ],
    "shell output": ["lines = !cat counts.txt | sort | head -1", "x = list(lines)"],
    "shell makes a file": ["name = 'copy'\n!cp counts.txt {name}.txt", "x = open('copy.txt').read()"],
    "shell tools": [
        "!tar czf all.tgz data && mkdir out && tar xzf all.tgz -C out && sed -i s/50/7/ out/data/one.csv",
        "x = open('out/data/one.csv').read(), _exit_code",
    ],
    "bash cell": ["%%bash\necho 65 > n.txt", "x = int(open('n.txt').read())"],
    "bash cell's output": ["%%bash --out x\necho $((50 + 15))"],
    "another Python": [
        "import subprocess, sys\ncode = 'import yaml; print(yaml.safe_load(\"[6, 5]\"))'",
        "x = subprocess.check_output([sys.executable, '-c', code], text=True)",
    ],
    "os.system": ["import os\nos.system('wc -l < counts.txt > n.txt')\nx = int(open('n.txt').read())"],
}
