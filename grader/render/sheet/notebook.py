"""A sheet as a Jupyter notebook, format 4.5."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from grader.render.sheet import selfcheck
from grader.render.sheet.content import Content, Part
from grader.render.text import document
from grader.render.text.document import Blocks, Node
from grader.render.writers import markdown

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(content: Content) -> str:
    cells = [_text("title", _opening(content))]
    for part in content.parts:
        cells += _exercise(content, part)
    cells += _self_check(content)
    data = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(data, ensure_ascii=False, indent=1) + "\n"


def _opening(content: Content) -> Blocks:
    facts = document.paragraph(" · ".join(filter(None, [content.course, content.owner, content.facts])))
    blocks = (document.heading(1, content.title), facts)
    if content.solved:
        return blocks
    return (
        *blocks,
        document.paragraph(document.with_code(content.language.say("sheet.in_notebook"))),
        *content.rules,
    )


def _exercise(content: Content, part: Part) -> Iterator[dict[str, Any]]:
    heading = document.heading(2, part.heading, f" ({part.points})")
    yield _text(f"exercise-{part.key}", (heading, *part.text, *part.conventions))
    if part.given:
        yield _code(f"given-{part.key}", f"# {content.language.say('sheet.given_run')}\n{part.given}")
    for task in part.tasks:
        blocks = (document.heading(3, f"{task.number} ({task.points})"), *task.ask)
        if not content.solved:
            blocks += (document.paragraph(task.expected),)
        worked = task.calculation * (task.shape.kind != "text") + task.explanation
        yield _text(f"ask-{task.name}", blocks + worked)
        yield _code(f"answer-{task.name}", task.code)


def _self_check(content: Content) -> Iterator[dict[str, Any]]:
    title, text = content.language.say("sheet.check_title"), content.language.say("sheet.check_in_notebook")
    yield _text("self-check-text", (document.heading(2, title), document.paragraph(document.with_code(text))))
    # Folded away: the first line and `cellView` are for Colab, `source_hidden` for Jupyter and VS Code.
    metadata = {"cellView": "form", "jupyter": {"source_hidden": True}}
    yield _code("self-check", f"# @title {title}\n{selfcheck.source(content)}") | {"metadata": metadata}


def _text(name: str, blocks: tuple[Node, ...]) -> dict[str, Any]:
    return {
        "cell_type": "markdown",
        "id": _id(name),
        "metadata": {},
        "source": _lines(markdown.write(blocks)),
    }


def _code(name: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": "code", "execution_count": None, "id": _id(name)}
    return {**cell, "metadata": {}, "outputs": [], "source": _lines(source)}


def _lines(source: str) -> list[str]:
    return source.splitlines(keepends=True)


def _id(name: str) -> str:
    """The same for every student and every run."""
    if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        return name
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:55] + "-" + hashlib.sha256(name.encode()).hexdigest()[:8]
