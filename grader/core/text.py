"""From bytes to text."""

import math
from typing import NamedTuple

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_EXCEL = ["cp1252", "mac_roman", "cp850"]
_UNMARKED = ["utf_16_le", "utf_16_be"]


class Decoded(NamedTuple):
    text: str
    """With `\\n` line ends, and without a byte order mark."""
    encoding: str

    @property
    def is_unicode(self) -> bool:
        return self.encoding == "ascii" or self.encoding.startswith("utf")


def decode(data: bytes, *, table: bool = False, code_page: str = "cp1252") -> Decoded:
    """UTF-8, UTF-16 or UTF-32 with a byte order mark, or else `code_page`. Raises UnicodeError.

    A `table` may also be in the code pages of Excel's CSV for Macintosh and MS-DOS, or UTF-16 without a mark.
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data,
        cp_isolation=_UNICODE + (_EXCEL + _UNMARKED if table else [code_page]),
        steps=1,
        chunk_size=20_000 if table else 1,  # only code pages have to be told apart by how the text looks
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    )
    # The library's own order takes valid UTF-8 that is rich in symbols, such as 8♥, for a code page.
    match = min(
        (match for match in matches if "\0" not in str(match)),
        key=lambda match: (match.encoding not in _UNICODE, match.encoding in _UNMARKED, match.chaos),
        default=None,
    )
    if match is None:
        raise UnicodeError("this is not text in a known encoding; save it as UTF-8")
    return Decoded(str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), match.encoding)
