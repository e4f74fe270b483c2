"""Canvas shows a returned file under the name of the student's own, so a report takes that file's format."""

import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grader.core.results import StudentResult
from grader.core.storage import read_bytes
from grader.core.zips import zipped
from grader.lms.summary import summary
from grader.render.language import Language

SUFFIXES = (".zip", ".html", ".ipynb", ".py", ".txt")
"""Best first."""


def report_as(suffix: str, files: Mapping[str, Path], result: StudentResult, language: Language) -> bytes:
    if suffix == ".zip":
        return zipped(files.items())
    if suffix == ".html":
        return read_bytes(next(iter(files.values())))
    parts = {language.say("lms.report"): "\n".join(summary(language, result))}
    for name, mark in result.steps.items():
        parts[name] = f"{name} = {mark.given}\n" * bool(mark.given) + mark.feedback
    parts = {heading: _wrapped(text) for heading, text in parts.items()}
    if suffix == ".ipynb":
        return _notebook(parts).encode()
    text = "\n\n".join(f"{heading}\n{'-' * len(heading)}\n{text}" for heading, text in parts.items())
    prefix = "# " * (suffix == ".py")
    return "".join(f"{prefix}{line}".rstrip() + "\n" for line in text.splitlines()).encode("utf-8", "replace")


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, 95, replace_whitespace=False) for line in text.splitlines())


def _notebook(parts: Mapping[str, str]) -> str:
    """Text cells only: Jupyter strips the styles and formulas from HTML that it did not make itself."""
    import nbformat

    v4: Any = nbformat.v4
    cells = []
    for number, (heading, text) in enumerate(parts.items()):
        fence = "``" + max(re.findall("`+", text), default="", key=len) + "`"
        title = f"## `{heading}`" if number else f"# {heading}"
        cells.append(v4.new_markdown_cell(f"{title}\n\n{fence}text\n{text}\n{fence}", id=f"part-{number}"))
    return str(v4.writes(v4.new_notebook(cells=cells), ensure_ascii=True))
