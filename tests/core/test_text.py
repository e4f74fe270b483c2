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


@pytest.mark.parametrize("encoding", ["utf_8", "utf_16", "utf_16_le", "utf_16_be"])
@pytest.mark.parametrize("rows", ["1;8♥;0,25\n", "1;A♦;0,5\n2;K♠;0,1\n" * 9, "1;Müß;0\n", "1;yes;0\n"])
def test_a_table_in_unicode_is_never_taken_for_a_code_page(rows, encoding):
    found = decode(f"id;card;p\n{rows}".encode(encoding), table=True)
    assert (found.text, found.is_unicode) == (f"id;card;p\n{rows}", True)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp850"])
def test_varied_accents_in_a_long_table_tell_its_code_page(encoding):
    names = ["Sample Student"] * 30 + ["Sample Müller", "Sample Schäfer", "Sample Özlem", "Sample René"]
    text = "id;name\n" + "".join(f"{1000000 + at};{name}\n" for at, name in enumerate(names * 9))
    assert decode(text.encode(encoding), table=True).text == text
