"""Lets a page's search find a name from plain letters."""

import unicodedata

from anyascii import anyascii

_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def plain_spellings(text: str) -> str:
    """`muller mueller` for `Müller`; nothing for a text that is plain already."""
    return "" if text.isascii() else " ".join(in_plain_letters(text))


def in_plain_letters(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text).lower()
    return list(dict.fromkeys(anyascii(form).lower() for form in (text, text.translate(_SPELLED_OUT))))
