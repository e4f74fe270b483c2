"""Zip and tar files as folders. Nothing is extracted, so no path or link can lead anywhere."""

import errno
import io
import re
import stat
import struct
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from grader.intake import limits, names
from grader.intake.folders import Barred, Member, MemoryFile, PackedFolder
from grader.intake.model import HandedFile

ZIP_MAGIC = b"PK\x03\x04"
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz")
ZIP_FAULTS = (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, struct.error)

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LOCAL_HEADER = struct.Struct("<4s22xHH")
# Deeper folders are refused anyway, and a chain of thousands would overflow the stack when it is freed.
_MAX_PARTS = 3 * limits.FOLDER_DEPTH


class DamagedError(OSError):
    """An entry does not unpack to what the archive's directory promises."""


@dataclass(frozen=True, slots=True)
class ZipEntry:
    """It knows its own place in the archive, so reading needs neither the directory nor a shared offset."""

    path: str
    size: int
    archive: str | bytes
    offset: int
    packed_size: int
    method: int
    crc: int

    def at(self, path: str) -> "ZipEntry":
        return ZipEntry(path, self.size, self.archive, self.offset, self.packed_size, self.method, self.crc)

    def read(self) -> bytes:
        archive = self.archive
        with io.BytesIO(archive) if isinstance(archive, bytes) else open(archive, "rb") as file:  # noqa: PTH123
            packed = self._packed(file)
        data = None if packed is None else _unpack(packed, self.method, self.size)
        if data is None or len(data) != self.size or zlib.crc32(data) != self.crc:
            raise DamagedError(errno.EIO, f"the archive is damaged at {self.path}; download it again")
        return data

    def _packed(self, file: BinaryIO) -> bytes | None:
        if not 0 <= self.offset <= file.seek(0, io.SEEK_END) - _LOCAL_HEADER.size - self.packed_size:
            return None
        file.seek(self.offset)
        magic, name_length, extra_length = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
        file.seek(name_length + extra_length, io.SEEK_CUR)
        # No method makes data much longer, whatever the directory claims.
        return file.read(min(self.packed_size, 2 * self.size + 1024)) if magic == ZIP_MAGIC else None


@dataclass(frozen=True, slots=True)
class _BarredMember:
    key: str

    def at(self, path: str) -> HandedFile:
        return Barred(path, self.key)


@dataclass(frozen=True, slots=True)
class _TarMember:
    data: bytes

    def at(self, path: str) -> HandedFile:
        return MemoryFile(path, self.data)


@dataclass(frozen=True)
class Listing:
    root: PackedFolder
    escaping: list[str]
    """Entries whose path leads out of their folder."""

    def add(self, name: str, member: Member | None) -> None:
        steps = re.sub(r"^[A-Za-z]:(?=/)", "", names.clean(name).replace("\\", "/")).split("/")
        parts = [part for part in steps if part not in ("", ".")]
        if ".." in parts:
            self.escaping.append(names.clean(name))
        elif parts:
            self.root.add(parts[:_MAX_PARTS], member)


def list_zip(source: Path | bytes) -> Listing:
    """Raises one of ZIP_FAULTS."""
    with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
        entries = archive.infolist()
    location = source if isinstance(source, bytes) else str(source.absolute())
    listing = Listing(PackedFolder(), [])
    for entry in entries:
        name = _entry_name(entry)
        listing.add(name, None if name.endswith(("/", "\\")) else _member(entry, location))
    return listing


def list_handed_archive(path: str, data: bytes) -> Listing:
    """A student's own archive. Raises RefusedError."""
    if not data.startswith(b"PK") and names.split(path)[1] in TAR_SUFFIXES:
        return _list_tar(path, data)
    # Counted before the directory is parsed, which for a million entries takes seconds.
    if data.count(b"PK\x01\x02") > limits.ARCHIVE_ENTRIES:
        raise limits.past_limit("too_many_files", path, limits.FILES)
    try:
        return list_zip(data)
    except ZIP_FAULTS:
        raise limits.refused("damaged_archive", path) from None


def _member(entry: zipfile.ZipInfo, archive: str | bytes) -> Member:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return _BarredMember("link")
    if entry.flag_bits & _ENCRYPTED:
        return _BarredMember("encrypted")
    if entry.compress_type not in _METHODS:
        return _BarredMember("unknown_archive")
    place = (entry.header_offset, entry.compress_size, entry.compress_type, entry.CRC)
    return ZipEntry("", entry.file_size, archive, *place)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux tools write UTF-8 without saying so. Windows writes its DOS code page."""
    if entry.flag_bits & _UTF8_NAME or entry.filename.isascii():
        return entry.filename
    try:
        raw = entry.filename.encode("cp437")
    except UnicodeEncodeError:
        return entry.filename  # Python 3.12 and later take it from a Unicode path field.
    try:
        return raw.decode()
    except UnicodeDecodeError:
        readings = (raw.decode("cp850"), raw.decode("cp1252", "replace"))
        return max(readings, key=lambda name: sum(map(str.islower, name)))


def _unpack(packed: bytes, method: int, size: int) -> bytes | None:
    """At most one byte more than `size`. `zipfile` puts no bound on bzip2 and LZMA."""
    if method == zipfile.ZIP_STORED:
        return packed
    if method == zipfile.ZIP_DEFLATED:
        try:
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, size + 1)
        except zlib.error:
            return None
    import bz2
    import lzma

    try:
        if method == zipfile.ZIP_BZIP2:
            return bz2.BZ2Decompressor().decompress(packed, size + 1)
        # Zip's LZMA header is four bytes and the five of an .lzma file, without that format's length.
        stream = packed[4:9] + b"\xff" * 8 + packed[9:]
        return lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=256 << 20).decompress(stream, size)
    except (OSError, lzma.LZMAError):
        return None


def _list_tar(path: str, data: bytes) -> Listing:
    import tarfile

    listing = Listing(PackedFolder(), [])
    try:
        data = _gunzip(path, data)
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
            for count, entry in enumerate(archive):
                if count >= limits.ARCHIVE_ENTRIES:
                    raise limits.past_limit("too_many_files", path, limits.FILES)
                if entry.size < 0 or entry.offset_data + entry.size > len(data):
                    raise tarfile.ReadError
                if entry.isreg() and not entry.issparse():
                    listing.add(
                        entry.name, _TarMember(data[entry.offset_data : entry.offset_data + entry.size])
                    )
                elif not entry.isdir():
                    listing.add(entry.name, _BarredMember("link"))
    except (tarfile.TarError, zlib.error, ValueError, OverflowError, IndexError, RecursionError):
        raise limits.refused("damaged_archive", path) from None
    return listing


def _gunzip(path: str, data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
    data = stream.decompress(data, (limits.TOTAL_MB << 20) + 1)
    if len(data) > limits.TOTAL_MB << 20:
        raise limits.past_limit("too_large_in_all", path, limits.TOTAL_MB)
    if not stream.eof:
        raise limits.refused("damaged_archive", path)
    return data
