"""An author's Markdown as a document tree. Values are put in afterwards, so they are never parsed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from grader.exercise.spec.macros import Macros, expanded
from grader.render.math import atoms, environments
from grader.render.text.document import Blocks, Kind, Node

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_CONTAINERS: dict[str, Kind] = {
    "paragraph": "paragraph", "heading": "heading", "bullet_list": "bullets", "ordered_list": "numbers",
    "list_item": "item", "blockquote": "quote", "table": "table", "tr": "row", "th": "header", "td": "cell",
    "em": "em", "strong": "strong", "link": "link",
}  # fmt: skip
_SLOTS = re.compile(f"({atoms.SLOT.pattern})")
_SENTENCE = re.compile(r"(?!\d+[.)]|[-+=~ ])[^\n\t*_`$\\|<>\[#&]+(?<! )")
_ADDRESS = re.compile(r"(?i)https?://|mailto:")


@lru_cache(maxsize=4096)
def parse(source: str, macros: Macros = ()) -> Blocks:
    """`source` holds a slot character wherever a value goes."""
    if _SENTENCE.fullmatch(source):
        return (Node("paragraph", "", tuple(_text(source))),)
    blocks = _nodes(iter(_parser().parse(environments.with_dollars(source))))
    return tuple(_with_formulas(block, macros) for block in blocks)


@lru_cache(maxsize=4096)
def formula(tex: str, macros: Macros = ()) -> str:
    """An author's LaTeX as the writers take it. Raises ValueError for a macro that never ends."""
    return atoms.with_text_atoms(environments.simplified(expanded(tex, macros)))


def _with_formulas(node: Node, macros: Macros) -> Node:
    if node.kind in ("math", "display"):
        return Node(node.kind, formula(node.text, macros))
    return node._replace(children=tuple(_with_formulas(child, macros) for child in node.children))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)


def _nodes(tokens: Iterator["Token"]) -> Iterator[Node]:
    """The nodes up to the token that closes the current container."""
    for token in tokens:
        if token.nesting < 0:
            return
        if token.nesting > 0:
            yield from _container(token, tuple(_nodes(tokens)))
        else:
            yield from _leaf(token)


def _container(token: "Token", children: Blocks) -> Blocks:
    kind = _CONTAINERS.get(token.type.removesuffix("_open"))
    if kind == "link":
        return _link(str(token.attrs["href"]), children)
    if kind is None:
        return children
    detail = str(token.attrs.get("start", 1)) if kind == "numbers" else str(token.attrs.get("style", ""))
    return (Node(kind, detail.removeprefix("text-align:"), children),)


def _link(address: str, children: Blocks) -> Blocks:
    usable = _ADDRESS.match(address) and not atoms.SLOT.search(unquote(address))
    return (Node("link", address, children),) if usable else children


def _leaf(token: "Token") -> Iterator[Node]:
    match token.type:
        case "inline":
            yield from _nodes(iter(token.children or ()))
        case "image":
            address = str(token.attrs["src"])
            if _ADDRESS.match(address):  # A page never loads anything, so this becomes a link.
                yield from _link(address, tuple(_text(token.content or address)))
            else:
                yield Node("image", unquote(address), tuple(_text(token.content)))
        case "math_inline":
            yield Node("math", token.content)
        case "math_inline_double" | "math_block":
            yield Node("display", token.content.strip())
        case "code_inline":
            yield Node("code", token.content)
        case "fence" | "code_block":
            yield Node("fence", token.content.rstrip("\n"))
        case "softbreak":
            yield Node("text", " ")
        case "hardbreak":
            yield Node("break")
        case "hr":
            yield Node("rule")
        case _:
            yield from _text(token.content)


def _text(content: str) -> Iterator[Node]:
    for index, part in enumerate(_SLOTS.split(content)):
        if part:
            yield Node("slot" if index % 2 else "text", part)
