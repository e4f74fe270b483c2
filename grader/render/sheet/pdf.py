"""Sheets and worked solutions on paper, set by Typst."""

import importlib.util
import io
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.core.errors import GraderError, UnfinishedError
from grader.core.values import Table
from grader.course.model import Paper
from grader.render.math.typst import string
from grader.render.sheet.content import Content, Part, Task, content_of
from grader.render.text import document
from grader.render.text.document import Node
from grader.render.writers.typst import table, write

if TYPE_CHECKING:
    import typst

STEPS_AT_ONCE = 40
"""Typst keeps its last ten documents in memory, so a class is set in parts of this size."""

_ROOM_MM = {"function": 55, "text": 35, "sequence": 24, "mapping": 14, "table": 12, "bool": 14, "label": 14}
_USUAL_ROOM_MM = 18


def require_typst() -> None:
    if not all(map(importlib.util.find_spec, ("typst", "pypdf"))):
        raise GraderError('PDF files need Typst. Install it with: pip install "exercise-grader[pdf]"')


def pdf(papers: Sequence[Paper], solved: bool) -> bytes:
    """One file, in which each paper starts on a new page."""
    require_typst()
    size = max(1, STEPS_AT_ONCE // max(1, len(list(papers[0].steps())))) if papers else 1
    if len(papers) <= size:
        return _typeset(papers, solved, tagged=True)
    from pypdf import PdfReader, PdfWriter

    whole, file = PdfWriter(), io.BytesIO()
    for start in range(0, len(papers), size):
        part = _typeset(papers[start : start + size], solved, tagged=False)
        for page in PdfReader(io.BytesIO(part)).pages:
            whole.add_page(page)
    whole.write(file)
    return file.getvalue()


def _typeset(papers: Sequence[Paper], solved: bool, tagged: bool) -> bytes:
    """`tagged` adds the structure that screen readers use; it does not survive joining files."""
    import typst

    code = source(papers, solved).encode("utf-8", "replace")
    try:
        return typst.compile(code, font_paths=_fonts(), pdf_tags=tagged)
    except typst.TypstError as error:
        raise UnfinishedError(f"Typst could not set the sheet: {error}") from None


def source(papers: Sequence[Paper], solved: bool) -> str:
    contents = [content_of(paper, solved) for paper in papers]
    lines = [Path(__file__).parent.with_name("templates").joinpath("sheet.typ").read_text("utf-8")]
    for content in contents[:1]:
        code = content.language.code.replace("_", "-").split("-")[0].lower()
        lines += [f"#set document(title: {string(content.title)})"]
        lines += [f"#set text(lang: {string(code)})"] * (len(code) < 4)
    for content in contents:
        heading = ", ".join(map(string, (content.course, content.title, content.owner, content.facts)))
        lines += [f"#paper({heading}, {{", *_body(content), "})"]
    return "\n".join(lines)


@cache
def _fonts() -> "typst.Fonts":
    """Typst's own set the page. The machine's only fill gaps, such as a name in Chinese."""
    import typst

    return typst.Fonts()


def _body(content: Content) -> Iterator[str]:
    say = content.language.say
    if content.rules:
        rules = (document.paragraph(say("sheet.in_page")), *content.rules)
        yield f"rules({string(say('sheet.rules_title'))}, {write(rules)})"
    for part in content.parts:
        yield f"exercise({write((part.heading,))}, {string(part.points)})"
        conventions = f"#conventions({write(part.conventions)})" * bool(part.conventions)
        statement = f"[#{write(part.text)};{conventions}]"
        # Moving the first exercise on would leave the first page empty.
        yield statement if part is content.parts[0] else f"statement({statement})"
        if part.given:
            yield f"block(sticky: true, points({string(say('sheet.given'))}))"
            yield write((Node("fence", part.given),))
        for task in part.tasks:
            yield f"task({string(task.number)}, {string(task.points)}, {write(task.ask)})"
            yield _solution(task) if content.solved else _room(part, task)


def _solution(task: Task) -> str:
    code = (Node("fence", task.code),) * (task.shape.kind == "function")
    return f"solution({write(task.calculation + code + task.explanation)})"


def _room(part: Part, task: Task) -> str:
    height = _ROOM_MM.get(task.shape.kind, _USUAL_ROOM_MM)
    return f"room({height}mm, {write((task.expected,))}, {_outline(part, task)})"


def _outline(part: Part, task: Task) -> str:
    """An empty table to fill in, or a function's first line."""
    shape = task.shape
    if shape.kind == "function":
        return f"block(raw({string(task.code.splitlines()[0])}))"
    if not shape.keys or shape.item is None:
        return "none"
    notation = part.prose.notation
    if shape.item.keys:
        cells = (("",) * len(shape.item.keys),) * len(shape.keys)
        empty = Table(shape.keys, shape.item.keys, cells, shape.title, shape.item.title)
        return table(notation.table(empty), "blank-table")
    rows = (Node("row", "", (Node("header", "", (notation.node(key),)), Node("cell"))) for key in shape.keys)
    return table(Node("table", "", tuple(rows)), "blank-table")
