"""Picture files beside a spec. They are embedded, so that no page or notebook needs another file."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError, SpecError
from grader.exercise.spec.text import Text
from grader.render.math import atoms
from grader.render.text import parsing

MAX_MB = 5
_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}
_BITMAPS = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")


def embedded(address: str, text: Text) -> str:
    """The picture at `address`, as seen from the spec of `text`, as a data URL."""
    if address.startswith("data:"):
        return address
    folder = Path(text.place.file).resolve().parent
    path = (folder / address.replace("\\", "/")).resolve()
    try:
        if not path.is_relative_to(folder.parent):
            raise GraderError("lies outside the course")
        if not path.is_file():
            raise GraderError("does not exist; its path starts at the folder of this file")
        if path.suffix.lower() not in _TYPES:
            raise GraderError("must be a PNG, JPEG, GIF, WebP or SVG file")
        return _data_url(path, path.stat().st_mtime_ns)
    except GraderError as error:
        raise SpecError(f"the picture {address}: {error.cause}", text.place_of_words(address)) from None


def image_files(text: Text) -> Iterator[Path]:
    """The files that `text` can show, for any draw and in any language."""
    folder = Path(text.place.file).resolve().parent
    for source in text.sources.values():
        skeleton = re.sub(r"\{%.*?%\}", "", re.sub(r"\{\{.*?\}\}", atoms.slot(0), source))
        for node in (node for block in parsing.parse(skeleton) for node in block.walk()):
            if node.kind == "image" and not node.text.startswith(("data:", "/")):
                paths = map(Path.resolve, folder.glob(re.sub(f"{atoms.slot(0)}+", "*", node.text)))
                yield from (
                    p for p in paths if p.suffix.lower() in _TYPES and p.is_relative_to(folder.parent)
                )


@lru_cache(maxsize=64)
def _data_url(path: Path, _changed: int) -> str:
    data = storage.read_bytes(path, MAX_MB)
    if not (b"<svg" in data if path.suffix.lower() == ".svg" else data.startswith(_BITMAPS)):
        raise GraderError("holds no picture; if git LFS keeps it, run `git lfs pull`")
    return f"data:image/{_TYPES[path.suffix.lower()]};base64,{base64.b64encode(data).decode()}"
