import subprocess
import sys

NOTEBOOK = """
import sys
from grader.sandbox.worker.displays import WithoutIPython
sys.meta_path.insert(0, WithoutIPython())  # The tests have a real one installed.

import IPython
from IPython.display import *
from IPython.core.interactiveshell import InteractiveShell
InteractiveShell.ast_node_interactivity = "all"
import matplotlib, pandas, sympy
matplotlib.use("Agg")
sympy.init_printing()
pandas.Series([1, 2]).plot()
IPython.display.YouTubeVideo("x")
text = Markdown("shown")
display(text, display_id=True).update(text)
clear_output(wait=True)
print(text.data, hasattr(IPython, "__file__"))
"""


def test_what_notebooks_import_to_show_things():
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "shown False\n"), done.stderr
