"""Small edits of a cell's Python that keep the rest as it was written."""

import ast
from collections.abc import Iterable

from grader.steps.sheet_code import parsed


def statements(source: str) -> list[ast.stmt]:
    """None of them if it is not Python, even without its magics."""
    return tree.body if (tree := parsed(source)) else []


def reindented(source: str, old: int, new: int) -> str:
    """Lines inside a string stay where they are."""
    nodes = (node for statement in statements("if 1:\n" * bool(old) + source) for node in ast.walk(statement))
    texts = (node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr))
    inside = {n - bool(old) for text in texts for n in range(text.lineno + 1, (text.end_lineno or 0) + 1)}
    return "\n".join(
        line if number in inside else (" " * new + line[:old].lstrip() + line[old:]).rstrip()
        for number, line in enumerate(source.split("\n"), 1)
    )


def replaced(source: str, changes: Iterable[tuple[ast.stmt | ast.expr, str]]) -> str:
    """With other text in the place of these nodes, which do not overlap."""
    data = source.encode()  # The tree counts columns in bytes.
    starts = [0]
    for line in data.split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    for node, text in sorted(changes, key=lambda pair: (-pair[0].lineno, -pair[0].col_offset)):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        data = data[:start] + text.encode() + data[end:]
    return data.decode()


def operand(source: str, node: ast.expr) -> str:
    """As written, in a form that can stand on one side of a comparison."""
    text = ast.get_source_segment(source, node) or ast.unparse(node)
    is_tight = isinstance(
        node, ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.BinOp | ast.Constant
    )
    return text if is_tight and "\n" not in text else f"({text})"
