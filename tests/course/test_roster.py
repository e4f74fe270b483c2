import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.core.errors import GraderError
from grader.course.model import Student
from grader.course.roster import read_roster
from grader.course.spreadsheet import text_cell

CLEAN = "id,name,email\n0012345,Student One,one@uni.example\n12345,Student Twö Müß,two@uni.example\n"
EXPECTED = {
    "0012345": Student("0012345", "Student One", "one@uni.example"),
    "12345": Student("12345", "Student Twö Müß", "two@uni.example"),
}


def read(tmp_path, content):
    path = tmp_path / "roster.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_roster(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252", "cp850")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,\n", ",,\n")),
        "sep=;\r\n" + CLEAN.replace(",", ";"),
        "Course list, winter term, as of May, 4;;\n;;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("id,name,email", " ID ,Name,E-Mail"),
        CLEAN.replace("id,name,email", "Matr.-Nr.,Vollständiger Name,E-Mail-Adresse"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("0012345", '="0012345"'),
        CLEAN.replace("0012345", "'0012345\xa0"),
        CLEAN.replace("ö", "o\u0308").rstrip(),
        CLEAN + "# 999,Student Gone,gone@uni.example\nid,name,email\n",
        "Name;Vorname;Gruppe;Mail;Matrikelnummer\nOne;Student;A;one@uni.example;0012345\n"
        "Twö Müß;Student;B;two@uni.example;12345\n",
    ],
)
def test_a_roster_as_it_is_really_saved(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("People")
    for row in (["Winter term"], [], ["ID", "Name", "Email"], [12345, "Student One", "one@uni.example"]):
        sheet.append(row)
    sheet["A4"].number_format = "0000000"
    sheet.append([12345.0, "Student Twö Müß", "two@uni.example"])
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("Title\n\nid\n7\n8\n7\n", 6, "duplicate id '7' on lines 4 and 6"),
        ("id\nab\nAB\n", 3, "letter case"),
        ("id,name\n,Student One\n", 2, "no id"),
        ("id;name\n1,23457E+11;A\n", 2, "spreadsheet"),
        ("id\n12345.0\n", 2, "spreadsheet"),
        ('id\n"1,234,567"\n', 2, "spreadsheet"),
        ("id\n../x\n", 2, "file name"),
        ("id,name\n1,A\nSumme,1\n", 3, "total"),
        ("id\n1\n---\n", 3, "no letter"),
        ("id\nNUL\n", 2, "file name"),
        ("id,name\n1,One, Student\n", 2, "3 cells"),
        ("id,name\n1,A\n2;B\n", 3, "separator"),
        ('id,name\n1,"A\n2,B\n', 2, "quote"),
        ('id,name\n1,"A\n2,B\n3,"C\n4,D\n', 2, "quote"),
        ("id,ID\n1,2\n", 1, "two columns"),
        ("1,Student One\n", 1, "column called 'id'"),
        ("", 1, "column called 'id'"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", None, "XLSX"),
        (b"PK\x03\x04 cut off", None, "XLSX"),
    ],
)
def test_faults_name_line_and_cause(tmp_path, content, line, cause):
    with pytest.raises(GraderError) as caught:
        read(tmp_path, content)
    assert caught.value.place.line == line
    assert cause in caught.value.cause


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.integers(0, len(CLEAN)), st.binary(max_size=6) | st.text('",;\n\r\0/.= ', max_size=6).map(str.encode)
)
def test_any_roster_gives_safe_ids_or_a_message(tmp_path_factory, at, noise):
    folder = tmp_path_factory.getbasetemp()
    try:
        roster = read(folder, CLEAN.encode()[:at] + noise + CLEAN.encode()[at:])
    except GraderError as error:
        assert error.place.file.name == "roster.csv"
    else:
        assert all((folder / id).resolve().parent == folder.resolve() for id in roster)


def test_text_cell():
    assert [text_cell(text) for text in ("=1", " +1", "-1", "@a", "\tb", "a=1", "")] == [
        "'=1", "' +1", "'-1", "'@a", "'\tb", "a=1", "",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "encoding"), [("Małgorzata", "cp1250"), ("Twö Müß", "mac_roman"), ("Студент", "cp1251")]
)
def test_a_code_page_that_may_be_misread_is_mentioned_with_a_sample(tmp_path, caplog, name, encoding):
    read(tmp_path, CLEAN)
    assert not caplog.messages
    as_read = read(tmp_path, f"id,name\n1,{name}\n".encode(encoding))["1"].name
    (notice,) = caplog.messages
    assert "roster.csv is not Unicode" in notice and repr(as_read) in notice and "\n" not in notice


@pytest.mark.parametrize("encoding", ["cp1252", "cp850"])
def test_excels_code_pages_are_told_apart_in_a_class(tmp_path, encoding):
    words = ["Jörg", "Anna", "Müller", "Weiß", "René", "Lena", "Käthe", "Paul", "Sample"]
    names = [f"{words[n % 9]} {words[n // 4]}" for n in range(30)]
    text = "id,name\n" + "".join(f"{1000 + n},{name}\n" for n, name in enumerate(names))
    assert [student.name for student in read(tmp_path, text.encode(encoding)).values()] == names
