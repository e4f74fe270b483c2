"""Strict YAML: every scalar is text, no key comes twice, and every part knows its line."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from grader.core.errors import GraderError, Place
from grader.core.storage import read_text

MAX_MB = 2
_MAX_DEPTH = 40
_MAX_PARTS = 200_000
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_REFUSED = (
    (yaml.reader.Reader.NON_PRINTABLE, "this is not plain text: it holds a control character"),
    (
        re.compile(r"(?m)^(<{7}|={7}|>{7}|\|{7})( |$)"),
        "an unresolved git conflict: keep one of the two versions and delete the marker lines",
    ),
)


class Scalar(str):
    line: int
    quoted: bool


class Items(list[Any]):
    line: int
    source: str | None = None
    """The text between and with the brackets, if it was written as `[...]`."""


class Keys(dict[Any, Any]):
    line = 1
    source: str | None = None


Node: TypeAlias = Scalar | Items | Keys | None


def load(path: Path, error: type[GraderError] = GraderError, *, may_be_empty: bool = False) -> Keys:
    try:
        keys = parse(read_text(path, MAX_MB).rstrip("\x1a"), path)
    except GraderError as fault:
        raise error(fault.cause, fault.place) from None
    if not keys and not may_be_empty:
        raise error("the file is empty", Place(path, 1))
    return keys


def parse(text: str, path: Path) -> Keys:
    reader = _Reader(text, path)
    for pattern, cause in _REFUSED:
        if found := pattern.search(text):
            raise reader.fail(cause, text.count("\n", 0, found.start()) + 1)
    try:
        root = reader.document()
    except yaml.MarkedYAMLError as fault:
        raise reader.explained(fault) from None
    if not isinstance(root, Keys | None):
        raise reader.fail("the file must consist of lines like `key: value`", 1)
    return root or Keys()


def events(text: str) -> Iterator[Any]:
    return iter(yaml.parse(text, _Loader))


def line_of(node: Any, path: tuple[str | int, ...], *, key: bool = False) -> int:
    """The line of what `path` leads to, or of the last thing on the way that exists."""
    line: int = node.line
    for step in path:
        if isinstance(node, Keys) and step in node:
            name = next(name for name in node if name == step)
            node, line = node[name], name.line
        elif isinstance(node, Items) and isinstance(step, int) and step < len(node):
            node = node[step]
            line = getattr(node, "line", line)
    return node.line if isinstance(node, Scalar) and not key else line


class _Reader:
    def __init__(self, text: str, path: Path) -> None:
        self.lines = re.split("[\n\x85\u2028\u2029]", text)
        self.path = path
        self.events = events(text)
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.parts = 0

    def fail(self, cause: str, line: int) -> GraderError:
        return GraderError(cause, Place(self.path, line))

    def document(self) -> Node:
        root = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 0)
                if root is not None and node is not None:
                    raise self.fail("a second document starts here; remove the `---`", node.line)
                root = root if node is None else node
        return root

    def node(self, event: Any, depth: int) -> Node:
        line, before = event.start_mark.line + 1, self.parts
        self.parts += 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fail(f"*{event.anchor} names no anchor; quote a text that starts with *", line)
            node, size = self.anchors[event.anchor]
            self.parts += size
        if depth > _MAX_DEPTH or self.parts > _MAX_PARTS:
            raise self.fail(f"more than {_MAX_DEPTH} levels or {_MAX_PARTS:,} entries", line)
        if isinstance(event, yaml.AliasEvent):
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.fail("YAML tags are not allowed; quote a text that starts with !", line)
        node = _scalar(event) if isinstance(event, yaml.ScalarEvent) else self.collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.parts - before)
        return node

    def collection(self, start: Any, depth: int) -> Items | Keys:
        children = []
        while not isinstance(end := next(self.events), yaml.CollectionEndEvent):
            children.append(self.node(end, depth + 1))
        line, flow = start.start_mark.line + 1, bool(start.flow_style)
        node = (
            Items(children) if isinstance(start, yaml.SequenceStartEvent) else self.keys(children, flow, line)
        )
        node.line = line
        if flow:
            node.source = self.between(start.start_mark, end.end_mark)
        return node

    def keys(self, children: list[Node], flow: bool, line: int) -> Keys:
        result = Keys()
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise self.fail("a key must be a word; quote a text or expression that starts with {", line)
            # In `{a: f(x, k), b: g(y, k)}`, which is meant as an expression, YAML sees the key `k)` twice.
            if key in result and not (flow and re.search(r"[()]", key)):
                first = next(other.line for other in result if other == key)
                cause = f"duplicate key '{key[:40]}'; the first is on line {first}"
                raise self.fail(cause, key.line)
            result[key] = value
        return result

    def between(self, start: Any, end: Any) -> str:
        lines = self.lines[start.line : end.line + 1]
        lines[-1] = lines[-1][: end.column]
        lines[0] = lines[0][start.column :]
        return "\n".join(lines)

    def explained(self, fault: yaml.MarkedYAMLError) -> GraderError:
        mark = fault.problem_mark
        if fault.context_mark and re.search("flow|quoted|simple key", fault.context or ""):
            mark = fault.context_mark
        number = min(mark.line if mark else 0, len(self.lines) - 1)
        text, problem = self.lines[number], fault.problem or ""
        if "nesting depth" in problem:
            return self.fail(f"more than {_MAX_DEPTH} levels", number + 1)
        if re.match(r" *\t", text):
            hint = "indent with spaces, not tabs"
        elif text.startswith("```"):
            hint = "remove the lines with ```, which belong to Markdown"
        elif spaced := [n for n in (number, number - 1) if n >= 0 and "\xa0" in self.lines[n]]:
            number = spaced[0]
            hint = "the line holds a no-break space; type an ordinary one"
        elif "escape" in problem:
            hint = "use single quotes around text with a backslash"
        elif "mapping values" in problem:
            hint = "quote a text that holds ': ', and check the indentation"
        elif re.search(r"[:-] +[\[{*&`%@\"']", text):
            hint = "put the whole value in quotes if it starts with a bracket, a quote or another sign"
        else:
            hint = "check the indentation and the colons"
        return self.fail(f"this is not valid YAML ({problem}); {hint}", number + 1)


def _scalar(event: Any) -> Scalar | None:
    if not event.style and not event.value:
        return None
    scalar = Scalar(event.value)
    scalar.quoted = event.style in ("'", '"')
    scalar.line = event.start_mark.line + 1 + (event.style in ("|", ">"))
    return scalar
