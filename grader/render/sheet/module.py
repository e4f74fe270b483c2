"""A sheet as a Python module, with its text in comments."""

from collections.abc import Iterator

from grader.render.literals import WIDTH
from grader.render.sheet import selfcheck
from grader.render.sheet.content import Content, Part
from grader.render.text import document
from grader.render.text.document import Node
from grader.render.writers import plain

_RULE = "# " + "=" * (WIDTH - 2)


def module(content: Content) -> str:
    say = content.language.say
    facts = " · ".join(filter(None, [content.course, content.owner, content.facts]))
    opening = [document.paragraph(content.title), document.paragraph(facts)]
    if not content.solved:
        opening += [document.paragraph(document.with_code(say("sheet.in_module"))), *content.rules]
    # Without this line, Python would take a title such as "Source coding: basics" for the encoding.
    sections = ["# -*- coding: utf-8 -*-\n" + _comment(*opening)]
    for part in content.parts:
        sections += _exercise(content, part)
    banner = _banner(document.text(say("sheet.check_title")))
    advice = _comment(document.paragraph(document.with_code(say("sheet.check_in_module"))))
    sections.append(f"{banner}\n{advice}\n{selfcheck.source(content)}")
    return "\n\n\n".join(sections) + "\n"


def _exercise(content: Content, part: Part) -> Iterator[str]:
    lines = [
        _banner(document.span(part.heading, f" ({part.points})")),
        _comment(*part.text, *part.conventions),
    ]
    if part.given:
        lines += ["", _comment(document.paragraph(content.language.say("sheet.given"))), part.given]
    yield "\n".join(lines).rstrip()
    for task in part.tasks:
        blocks = document.led_by(f"{task.number} ({task.points})", task.ask)
        if not content.solved:
            blocks += (document.paragraph(task.expected),)
        worked = task.calculation * (task.shape.kind != "text") + task.explanation
        yield f"{_comment(*blocks, *worked)}\n{task.code}"


def _banner(heading: Node) -> str:
    return f"{_RULE}\n{_comment(heading)}\n{_RULE}"


def _comment(*blocks: Node) -> str:
    return "\n".join(f"# {line}".rstrip() for line in plain.write(blocks, WIDTH - 2).splitlines())
