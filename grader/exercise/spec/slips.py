"""Slips that are valid YAML, but change a text behind its author's back."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from grader.core import strict_yaml
from grader.core.errors import Place
from grader.core.storage import read_text

# A line break before a word is meant, unless the two spell one of LaTeX's common commands.
_ESCAPED_COMMAND = re.compile(r"\\\\|(\\(?:[abefrtvLNP][a-zA-Z]+|n(?:u|eq?|ot|otin|abla|eg|mid)\b))")
# A comment that is meant stands two spaces or more after the value, or has a space after its #.
_CUT_OFF = re.compile(r" +#\S| #|[^\S\n]+#.*\$")
_EXPRESSION = re.compile(r"[(\[=*/+]")


def yaml_slips(path: Path) -> Iterator[tuple[Place, str]]:
    source = read_text(path)
    lines = source.split("\n")
    for event in strict_yaml.events(source):
        if not isinstance(event, yaml.ScalarEvent) or not (event.start_mark and event.end_mark):
            continue
        first, last = event.start_mark, event.end_mark
        if event.style == '"':
            for number in range(first.line, last.line + 1):
                line = lines[number][: last.column if number == last.line else None]
                written = line[first.column if number == first.line else 0 :]
                if command := next(filter(None, _ESCAPED_COMMAND.findall(written)), None):
                    cause = f"in double quotes, the {command[:2]} of {command} becomes a control character"
                    yield Place(path, number + 1), f"{cause}; use single quotes"
        elif not event.style and _is_text(event.value):
            rest = lines[last.line][last.column :]
            if _CUT_OFF.match(rest):
                cause = f"YAML drops `{rest.strip()[:40]}` as a comment; put the text in single quotes"
                yield Place(path, last.line + 1), f"{cause}, or two spaces before a comment that is meant"


def _is_text(value: str) -> bool:
    return "$" in value or "{{" in value or (value[:1].isupper() and not _EXPRESSION.search(value[:20]))
