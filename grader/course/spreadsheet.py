"""Tables as spreadsheets save them: CSV in any dialect, or XLSX."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.core.text import Decoded, decode

MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
_MAX_CELLS = 20_000_000
_MAX_UNPACKED_MB = 200
_MAX_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad\x1a"))


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: tuple[str, ...]

    def text(self, column: int | None) -> str:
        """The cell without outer spaces, and without the guards that keep it text in a spreadsheet."""
        if column is None or column >= len(self.cells):
            return ""
        text = self.cells[column]
        if not text.isascii():
            text = unicodedata.normalize("NFC", text)
        text = " ".join(text.translate(_INVISIBLE).split())
        if text.startswith('="') and text.endswith('"'):
            return text[2:-1]
        return text[1:] if re.match(r"'[-+=@\d]", text) else text


@dataclass(frozen=True)
class Spreadsheet:
    path: Path
    header: Row
    rows: tuple[Row, ...]
    """Those below the header that are not empty, each as wide as the header."""
    separator: str = ","
    worksheet: str | None = None
    """Its title, if the file is XLSX."""
    remarks: tuple[Row, ...] = ()
    """Titles above the header, and comment lines."""
    guessed_encoding: str = ""
    """The code page that was taken, if the file is not Unicode."""

    def place(self, row: Row) -> Place:
        return Place(self.path, row.line)

    def column(self, *titles: str) -> int | None:
        """The position of the first of these titles that the header has."""
        keys = [title_key(cell) for cell in self.header.cells]
        for title in titles:
            if keys.count(title_key(title)) > 1:
                cause = f"two columns are called '{title}'; remove or rename one"
                raise GraderError(cause, self.place(self.header))
            if title_key(title) in keys:
                return keys.index(title_key(title))
        return None


def title_key(title: str) -> str:
    """A column's title without letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", title).casefold()))


def text_cell(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return (
        f"'{text}" if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@")) else text
    )


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def read_spreadsheet(
    path: Path, is_header: Callable[[set[str]], bool], expected: str, data: bytes | None = None
) -> Spreadsheet:
    """The table below the first row whose title keys satisfy `is_header`. `expected` describes that row."""
    data = storage.read_bytes(path) if data is None else data
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GraderError("this is an old or protected Excel file; save it as XLSX or CSV UTF-8", Place(path))
    is_workbook = data.startswith(b"PK\x03\x04")
    try:
        decoded = Decoded("", "utf_8") if is_workbook else decode(data, table=True)
    except UnicodeError as error:
        raise GraderError(str(error), Place(path)) from None
    guessed = "" if decoded.is_unicode else decoded.encoding
    readings = _worksheets(data, path) if is_workbook else _dialects(decoded.text, path)
    for rows, separator, worksheet in readings:
        remarks: list[Row] = []
        for row in islice(rows, _MAX_TITLE_ROWS):
            if is_header({title_key(cell[:200]) for cell in row.cells}):
                body = tuple(_body(rows, row, path, remarks))
                return Spreadsheet(path, row, body, separator, worksheet, tuple(remarks), guessed)
            if any(row.cells):
                remarks.append(row)
    raise GraderError(f"found no header row: expected {expected}", Place(path, 1))


def _body(rows: Iterator[Row], header: Row, path: Path, remarks: list[Row]) -> Iterator[Row]:
    width = len(header.cells)
    if width > MAX_COLUMNS:
        raise GraderError(f"the table has more than the limit of {MAX_COLUMNS:,} columns", Place(path))
    for row in rows:
        if row.line > MAX_ROWS or row.line * width > _MAX_CELLS:
            cause = f"the table has more than the limit of {MAX_ROWS:,} rows or {_MAX_CELLS:,} cells"
            raise GraderError(cause, Place(path))
        if not "".join(row.cells).strip(" \t\n\xa0\x1a") or row.cells == header.cells:
            continue
        if row.cells[0].startswith("# "):
            remarks.append(row)
        elif "".join(row.cells[width:]).strip():
            cause = f"this row has {len(row.cells)} cells and the header has {width}"
            raise GraderError(
                f"{cause}; put quotes round a cell that holds the separator", Place(path, row.line)
            )
        else:
            yield row if len(row.cells) == width else Row(row.line, (*row.cells, *[""] * width)[:width])


_Reading = tuple[Iterator[Row], str, str | None]


def _dialects(text: str, path: Path) -> Iterator[_Reading]:
    """Ways to split the text. The one that splits the top into most cells comes first."""
    if stated := re.match(r'"?sep=([^"\w\n])"?[,;\t]*\n', text, re.IGNORECASE):
        yield _csv_rows("\n" + text[stated.end() :], stated[1], path), stated[1], None
    top = text[:20_000]
    for separator in sorted(_SEPARATORS, key=lambda mark: -top.count(mark)):
        if separator in top or separator == ",":
            yield _csv_rows(text, separator, path), separator, None


def _csv_rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    # Not strict, since a title or a wrong separator would trip it; an open quote is caught below.
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 10))
    spaced = f'{separator} "' in text
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=spaced)
    line, last = 1, text.count("\n") + 2
    for cells in reader:
        if cells and reader.line_num >= last:
            raise GraderError("a quote opens in this row and never closes", Place(path, line))
        yield Row(line, tuple(cells))
        line = reader.line_num + 1


def _worksheets(data: bytes, path: Path) -> Iterator[_Reading]:
    import zipfile

    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_MB << 20:
                raise GraderError(f"unpacks to more than the limit of {_MAX_UNPACKED_MB} MB", Place(path))
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                rows = (row[:MAX_COLUMNS] for row in islice(sheet.iter_rows(), MAX_ROWS + 1))
                texts = [tuple(_shown(cell.value, cell.number_format) for cell in row) for row in rows]
                sheets.append((sheet.title, texts))
    except GraderError:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise GraderError(
            "this is no readable XLSX file; save it as XLSX or CSV UTF-8", Place(path)
        ) from None
    for title, texts in sheets:
        width = max(map(len, texts), default=0)
        padded = (Row(line, (*cells, *[""] * (width - len(cells)))) for line, cells in enumerate(texts, 1))
        yield padded, ",", title


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        if abs(value) >= 1e15:
            return f"{value:E}"  # A spreadsheet keeps 15 digits; the rest are lost.
        return str(int(value)).zfill(
            len(number_format) if number_format and set(number_format) == {"0"} else 0
        )
    return "" if value is None else str(value)
