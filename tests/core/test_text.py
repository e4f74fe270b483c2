import base64
import random

import pytest

from grader.core.text import decode

SHORT = ["", "ü", "Lösung", 'p = "früh"\n', "„Gut“ – 5 €", "×÷", "# coding: latin-1\np = 'Ü'", "\t§§§§"]
PICTURE = base64.b64encode(random.Random(1).randbytes(9000)).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_even_a_short_text_is_read_in_each_promised_encoding(encoding):
    for text in SHORT:
        assert decode(text.replace("\n", "\r\n").encode(encoding)).text == text


@pytest.mark.parametrize("text", ["♥♠♦♣", "{'8♥','A♦'}", "😀😀", "你好", f"{PICTURE}♥{PICTURE}", "█" * 99])
def test_utf_8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == (text, "utf_8")


@pytest.mark.parametrize("encoding", ["utf_8", "utf_16", "cp1252", "mac_roman", "cp850"])
def test_a_table_in_excels_code_pages(encoding):
    text = "id,name\n1,Student Twö Müß\n2,Student Drä\n"
    found = decode(text.encode(encoding), table=True)
    assert (found.text, found.is_unicode) == (text, encoding.startswith("utf"))


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", b"\x81\x8d", "p = 1".encode("utf-16-le")])
def test_what_is_no_text_is_refused(data):
    with pytest.raises(UnicodeError, match="save it as UTF-8"):
        decode(data)
