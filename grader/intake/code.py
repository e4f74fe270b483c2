"""The code in a notebook or module. Notebooks are plain JSON here: invalid ones run just as well."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from grader.core import storage
from grader.intake import limits, names, self_check
from grader.sandbox.protocol import Cell

SUFFIXES = (
    ".ipynb",
    ".py",
    ".pyw",
    ".ipynb.txt",
    ".ipynb.json",
    ".ipynb.ipynb",
    ".ipynb.py",
    ".py.txt",
    ".py.py",
    ".py.ipynb",
)
"""With those that browsers and editors add."""

_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|\?xml)|40[34]: [A-Z]", re.IGNORECASE)
_LFS_POINTER = "version https://git-lfs."
# How Colab saves a cell such as `%%time` in a module: all of it as a comment.
_COLAB_COMMENT = "# Commented out IPython magic to ensure Python compatibility.\n"
_COMMENTED_CELL = re.compile(rf"^{_COLAB_COMMENT}# %%(?:time|capture)\b.*\n((?:#.*(?:\n|$))*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Code:
    path: str
    kind: Literal["notebook", "module"]
    cells: tuple[Cell, ...]

    @property
    def text(self) -> str:
        return "\n".join([cell.source for cell in self.cells])


def looks_like_notebook(data: bytes) -> bool:
    return data[:20].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and (
        b'"cell_type"' in data and (b'"cells"' in data or b'"worksheets"' in data)
    )


def looks_like_module(data: bytes) -> bool:
    """A sheet's module, whatever an editor has called it."""
    return b"\n" + self_check.OPENING.encode() in data


def read_code(path: str, data: bytes) -> Code:
    """Raises RefusedError."""
    text = _text(path, data).rstrip("\0\x1a")
    if names.split(path)[1].endswith((".ipynb", ".ipynb.txt", ".json")):
        as_notebook = text[:20].lstrip().startswith("{") or not looks_like_module(data)
    else:
        as_notebook = looks_like_notebook(data)
    if not text or text.isspace():
        raise limits.refused("empty", path)
    if _WEB_PAGE.match(text):
        raise limits.refused("web_page", path)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise limits.refused("not_notebook" if as_notebook else "not_python", path)
    if text.startswith(_LFS_POINTER):
        raise limits.refused("pointer", path)
    cells = _cells(path, text) if as_notebook else (Cell(_module(path, text), 1),)
    if sum([len(cell.source) for cell in cells]) > limits.CODE_MB << 20:
        raise limits.past_limit("too_much_code", path, limits.CODE_MB)
    return Code(path, "notebook" if as_notebook else "module", cells)


def _module(path: str, text: str) -> str:
    if "\n<<<<<<< " in text and "\n>>>>>>> " in text:  # Both sides would run, and the second would count.
        raise limits.refused("merge_conflict", path)
    if _COLAB_COMMENT not in text:
        return text
    return _COMMENTED_CELL.sub(lambda cell: "\n\n" + re.sub("(?m)^# ?", "", cell[1]), text)


def _text(path: str, data: bytes) -> str:
    if b"\0" in data[:200]:
        try:
            return storage.decode(data)
        except UnicodeDecodeError:
            raise limits.refused("not_text", path) from None
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # Byte by byte, so that one umlaut from Windows does not garble the suits in an otherwise UTF-8 file.
        text = _as_declared(data) or data.decode("utf-8-sig", "surrogateescape").translate(_WINDOWS_1252)
    return _line_feeds(text.lstrip("\ufeff"))


def _as_declared(data: bytes) -> str | None:
    coding = _CODING.match(data[:500])
    if coding is None or coding[1].lower() in (b"punycode", b"idna"):  # These take quadratic time.
        return None
    try:
        return _SURROGATE.sub("\ufffd", data.decode(coding[1].decode()))
    except (LookupError, ValueError):
        return None


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _cells(path: str, text: str) -> tuple[Cell, ...]:
    notebook = _json(path, text)
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if cells is None and isinstance(notebook, dict) and isinstance(notebook.get("worksheets"), list):
        parts = [part.get("cells") for part in notebook["worksheets"] if isinstance(part, dict)]
        cells = [cell for part in parts if isinstance(part, list) for cell in part]
    if not isinstance(cells, list) or (cells and not any(isinstance(cell, dict) for cell in cells)):
        raise limits.refused("not_notebook", path)
    if len(cells) > limits.CELLS:
        raise limits.past_limit("too_many_cells", path, limits.CELLS)
    return tuple([_cell(cell, number) for number, cell in enumerate(cells, 1) if _is_code(cell)])


def _json(path: str, text: str) -> Any:
    # Each bracket costs about a hundred bytes once it is parsed.
    if len(text) > limits.JSON_CONTAINERS and text.count("[") + text.count("{") > limits.JSON_CONTAINERS:
        raise limits.past_limit("too_complex", path, limits.JSON_CONTAINERS)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in text:
            raise limits.refused("merge_conflict", path) from None
        if not text.lstrip().startswith("{"):
            raise limits.refused("not_notebook", path) from None
        raise limits.refused("damaged_notebook", path, line=error.lineno) from None
    except (ValueError, RecursionError):
        raise limits.refused("not_notebook", path) from None


def _is_code(cell: Any) -> bool:
    if not isinstance(cell, dict):
        return False
    kind = cell.get("cell_type")
    return bool(kind == "code" or (kind is None and ("outputs" in cell or "execution_count" in cell)))


def _cell(cell: dict[str, Any], number: int) -> Cell:
    old = "source" not in cell
    source = cell.get("input" if old else "source")
    if isinstance(source, list):
        lines = [line for line in source if isinstance(line, str)]
        # Before version 4, some writers left the line ends out.
        source = ("\n" if old and lines and not lines[0].endswith(("\n", "\r")) else "").join(lines)
    elif not isinstance(source, str):
        source = ""
    if not source.isascii():
        source = _SURROGATE.sub("\ufffd", source)
    count = cell.get("prompt_number" if old else "execution_count")
    if type(count) is not int or not 0 < count < 1 << 31:
        return Cell(_line_feeds(source), number)
    return Cell(_line_feeds(source), number, count, _shows_no_error(cell.get("outputs")))


def _shows_no_error(outputs: Any) -> bool:
    if not isinstance(outputs, list):
        return False
    return not outputs or not any(
        isinstance(output, dict) and output.get("output_type") in ("error", "pyerr") for output in outputs
    )
