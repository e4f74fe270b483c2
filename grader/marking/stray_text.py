"""A free-text answer that stands in a Markdown cell or a comment, and not in its variable."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from grader.intake import self_check

_MIN_WORDS = 3
_WORD = re.compile(r"[^\W\d]{2,}")
_EDITORS_COMMENT = re.compile(r"%%|@title|In\[|!/|-\*-")

Line = tuple[str, bool]
"""Its text, and whether it is prose."""


def lines_of(text: str) -> list[Line]:
    """Of a notebook or a module."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        cells = [("code", text)]
    return [line for kind, source in cells for line in _lines(source, kind != "code")]


def _lines(source: str, prose: bool) -> Iterator[Line]:
    for line in source.partition(self_check.OPENING)[0].splitlines():
        code, _, comment = ("", "", line) if prose else line.partition("#")
        if code.strip():
            yield code.strip(), False
        if (comment := comment.strip("# \t")) and not _EDITORS_COMMENT.match(comment):
            yield comment, True


def stray_text(name: str, steps: Sequence[str], handed_in: Sequence[Line], issued: Iterable[Line]) -> str:
    """The student's own prose between this step's question and the next one."""
    theirs = {text for text, _ in issued}
    own = [text not in theirs for text, _ in handed_in]
    assigns = re.compile(rf"(?:def )?({'|'.join(map(re.escape, steps))})\s*[=(:]")
    assigned = [found[1] if (found := assigns.match(text)) else None for text, _ in handed_in]
    if name not in assigned:
        return ""

    def belongs(at: int) -> bool:
        return 0 <= at < len(own) and assigned[at] in (None, name) and (own[at] or not handed_in[at][1])

    first = last = assigned.index(name)
    while belongs(first - 1):
        first -= 1
    while belongs(last + 1):
        last += 1
    text = "\n".join(handed_in[at][0] for at in range(first, last + 1) if own[at] and handed_in[at][1])
    return text if len(_WORD.findall(text)) >= _MIN_WORDS else ""
