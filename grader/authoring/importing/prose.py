"""A notebook's Markdown as an exercise's: without HTML, and with its pictures as files."""

import base64
import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from grader.authoring.importing.model import Assignment
from grader.render.text.images import MAX_MB

_VERBATIM = re.compile(r"(?s)(```.*?```|`[^`\n]+`|\$\$.*?\$\$|\$[^$\n]+\$)")
_PICTURE = re.compile(r"!\[([^\]]*)\]\(\s*<?([^)>]+?)>?(?:\s+\"[^\"]*\")?\s*\)")
_PICTURE_TYPES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_WITHOUT_COUNTERPART = re.compile(r"(?i)<(table|iframe|video|audio|svg|script|style|details)\b")
_TAGS = {
    r"<!--.*?-->|<(script|style|svg)\b.*?</\1>": "",
    r"<a\b[^>]*?href=[\"']?([^\"' >]+)[^>]*>(.*?)</a>": r"[\2](\1)",
    r"</?(b|strong)>": "**",
    r"</?(i|em)>": "*",
    r"</?(tt|code|kbd)>": "`",
    r"<h([1-6])\b[^>]*>\s*": "\n\n### ",
    r"\s*<li\b[^>]*>\s*": "\n- ",
    r"\s*</?(div|p|br|hr|center|ul|ol|h[1-6]|table|tr|pre|blockquote|details|summary)\b[^<>]*>\s*": "\n\n",
    r"</?(td|th)\b[^<>]*>\s*": " ",
    r"</?(span|font|u|a|li|sub|sup|small|big|thead|tbody|iframe|video|audio|source)(\s[^<>]*)?>": "",
}


class ProseConverter:
    def __init__(self, assignment: Assignment, cells: Sequence[Any], folder: Path, name: str) -> None:
        self._assignment, self._cells, self._folder, self._name = assignment, cells, folder, name
        self.pictures: dict[str, bytes] = {}
        """By their path from the exercise's folder."""
        self.sources: set[Path] = set()

    def converted(self, text: str, cell: int) -> str:
        parts = _VERBATIM.split(re.sub(r"(?s)<!--.*?-->", "", text))
        parts[::2] = [self._plain(part, cell) for part in parts[::2]]
        return re.sub(r"\n{3,}", "\n\n", "".join(parts)).strip()

    def _plain(self, text: str, cell: int) -> str:
        if found := _WITHOUT_COUNTERPART.search(text):
            self._assignment.omit(cell, f"only the text of its HTML <{found[1].lower()}> was kept")
        text = re.sub(r"(?i)<img\b[^>]*>", _as_markdown, text)
        for pattern, replacement in _TAGS.items():
            text = re.sub(pattern, replacement, text, flags=re.IGNORECASE | re.DOTALL)
        return _PICTURE.sub(lambda found: self._picture(found[1], unquote(found[2]), cell), text)

    def _picture(self, label: str, address: str, cell: int) -> str:
        if re.match(r"(?i)https?://", address):
            self._assignment.omit(cell, f"the picture {address} became a link: a sheet loads nothing")
        if re.match(r"(?i)https?://|data:", address):
            return f"![{label}]({quote(address, safe=':/?&=;,+#')})"
        name, data = Path(address.removeprefix("attachment:")).name, self._data(address, cell)
        if not data or len(data) > MAX_MB << 20 or not name.lower().endswith(_PICTURE_TYPES):
            cause = f"is no PNG, JPEG, GIF, WebP or SVG of up to {MAX_MB} MB" if data else "is not there"
            self._assignment.omit(cell, f"the picture {address} {cause}")
            return label
        if self.pictures.setdefault(path := f"{self._name}/{name}", data) != data:
            self.pictures[path := f"{self._name}/{len(self.pictures)}-{name}"] = data
        return f"![{label}]({quote(path)})"

    def _data(self, address: str, cell: int) -> bytes:
        if address.startswith("attachment:"):
            for owner in self._cells[cell - 1 :]:  # A written solution stands some cells after its question.
                for kind, data in owner.get("attachments", {}).get(address.partition(":")[2], {}).items():
                    return data.encode() if "svg" in kind and "<" in data else base64.b64decode(data + "==")
            return b""
        self.sources.add(path := self._folder / address)
        return path.read_bytes() if path.is_file() else b""


def _as_markdown(tag: re.Match[str]) -> str:
    pairs = re.findall(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag[0])
    attributes = {key.lower(): html.unescape("".join(value)) for key, *value in pairs}
    return f"![{attributes.get('alt', '')}]({attributes.get('src', '?')})"
