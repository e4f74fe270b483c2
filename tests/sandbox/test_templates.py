from pathlib import Path

import pytest

from grader.sandbox import host, packages
from grader.sandbox.host import Sandbox
from tests.sandbox.submissions import notebook


@pytest.mark.parametrize(
    ("source", "preloaded"),
    [
        ("import math\n# import pandas", ()),
        ("for _ in range(3): pass  # In short?", ()),
        ("%time x = 1", ("standard", "IPython")),
        ("import os, numpy as np", ("standard", "numpy")),
        ("try: from pandas.io import x", ("standard", "numpy", "pandas")),
        ("import pandas\nframe.plot()", ("standard", "numpy", "pandas", "matplotlib")),
    ],
)
def test_what_is_preloaded_depends_on_the_submission_alone(source, preloaded):
    assert packages.to_preload(notebook(source).program) == preloaded


def test_a_template_in_use_is_not_displaced(confined, monkeypatch):
    monkeypatch.setattr(host, "MAX_TEMPLATES", 1)
    with Sandbox(unconfined=True) as sandbox, sandbox.open(notebook("import os\nx = os.getpid()")) as session:
        assert sandbox.run(notebook("import csv\nx = 2")).values == {"x": 2}
        assert Path(f"/proc/{session.outcome.values['x']}").exists()


def test_the_fingerprint_notices_a_new_version(tmp_path, monkeypatch):
    metadata = tmp_path / "site-packages/sample-1.0.dist-info"
    metadata.mkdir(parents=True)
    monkeypatch.syspath_prepend(metadata.parent)
    before = packages.fingerprint()
    metadata.rename(metadata.with_name("sample-1.1.dist-info"))
    assert packages.fingerprint() != before
    assert packages.installed()["sample"] == "1.1"
