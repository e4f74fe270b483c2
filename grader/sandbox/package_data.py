"""Where packages keep the data that the instructor has downloaded. Student code may read it there."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

_NLTK_IN_PYTHON = [f"{sys.prefix}/{folder}nltk_data" for folder in ("", "share/", "lib/")]
USUAL_FOLDERS = {
    "NLTK_DATA": ["~/nltk_data", *_NLTK_IN_PYTHON],
    "SCIKIT_LEARN_DATA": ["~/scikit_learn_data"],
    "SEABORN_DATA": ["~/.cache/seaborn"],
    "GENSIM_DATA_DIR": ["~/gensim-data"],
    "TORCH_HOME": ["~/.cache/torch"],
    "HF_HUB_CACHE": ["~/.cache/huggingface/hub"],
}
"""By the variable that tells the package of its folders."""


def folders(hidden: Sequence[Path] = ()) -> dict[str, list[Path]]:
    """Those that exist, and hold nothing that is hidden."""
    found = {}
    for variable, usual in USUAL_FOLDERS.items():
        names = filter(None, [*os.environ.get(variable, "").split(os.pathsep), *usual])
        existing = [path.resolve() for name in names if (path := Path(os.path.expanduser(name))).is_dir()]  # noqa: PTH111
        if kept := [path for path in existing if not any(other.is_relative_to(path) for other in hidden)]:
            found[variable] = kept if variable == "NLTK_DATA" else kept[:1]
    return found
