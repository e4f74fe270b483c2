"""What the sheet leaves for the student to replace: `...`, a table of them, a function without a body."""

import ast


def is_blank(statement: object) -> bool:
    if type(statement) is ast.Assign:
        return _is_skeleton(statement.value)
    if type(statement) is ast.FunctionDef:
        return all(type(part) is ast.Expr and type(part.value) is ast.Constant for part in statement.body)
    return False


def _is_skeleton(node: ast.expr) -> bool:
    if type(node) is ast.Constant:
        return node.value is ... or (type(node.value) is str and node.value == "\n\n")
    parts = node.values if type(node) is ast.Dict else node.elts if type(node) is ast.List else None
    return bool(parts) and all(map(_is_skeleton, parts or ()))


def is_unfilled(value: object, depth: int = 3) -> bool:
    """The value of such a statement, as long as nothing has been written into it."""
    if depth and (type(value) is dict or type(value) is list):
        parts = value.values() if isinstance(value, dict) else value
        return bool(value) and all(is_unfilled(part, depth - 1) for part in parts)
    return value is ... or (type(value) is str and value == "\n\n")
