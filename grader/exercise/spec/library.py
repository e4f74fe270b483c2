"""Where the bundled exercises are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries them inside the package; a checkout has them beside it.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

EXERCISES = _HOME / "exercises"
SOLUTIONS = _HOME / "solutions"


def exercise_files(folder: Path) -> list[Path]:
    """The specs in `folder`, without editors' lock and backup files."""
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(p for p in paths if p.suffix.lower() in (".yaml", ".yml") and p.name[0] not in ".~#")
