"""Which handed-in file or folder a path from another machine means: the longest matching tail decides."""

import re
from collections.abc import Iterable
from typing import NamedTuple

Parts = tuple[str, ...]


class Match(NamedTuple):
    path: str
    length: int
    """How many names match, from the end."""
    fits: bool
    """False if it lies in a folder that the wanted path does not name."""


def parts_of(path: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))


class Tails:
    def __init__(self, files: Iterable[str], folder: str) -> None:
        """`folder` holds the graded file. All are relative to the top of the hand-in."""
        self._folder = parts_of(folder)
        every = [parts_of(file) for file in files]
        self._entries = {parts[:end] for parts in every for end in range(1, len(parts) + 1)}
        self._folder_names = {name.casefold() for parts in every for name in parts[:-1]}

    def best(self, path: str) -> list[Match]:
        """Several are a tie. Windows and macOS ignore letter case, so that counts last."""
        wanted = parts_of(path)
        ranked = [(rank, entry) for entry in self._entries if (rank := self._rank(wanted, entry))]
        top = max((rank for rank, _ in ranked), default=None)
        return sorted(Match("/".join(entry), rank[0], rank[1]) for rank, entry in ranked if rank == top)

    def _rank(self, wanted: Parts, entry: Parts) -> tuple[int, bool, bool, bool] | None:
        length = 0
        while (
            length < min(len(wanted), len(entry)) and wanted[~length].casefold() == entry[~length].casefold()
        ):
            length += 1
        if not length:
            return None
        above = entry[:-length]
        fits = above == self._folder[: len(above)]
        if not fits and length < len(wanted) and wanted[~length].casefold() in self._folder_names:
            return None  # `train/data.csv` is not `test/data.csv`.
        return length, fits, above == self._folder, wanted[-length:] == entry[-length:]
