"""An answer laid out as a table of texts, for a report."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Grid:
    rows: tuple[str, ...]
    """The headings, or none."""
    columns: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    """A cell that is blank or could not be read is empty."""
    wrong: tuple[tuple[int, int], ...] = ()
    """Row and column, from 0."""
