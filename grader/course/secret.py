"""The secret that seeds the variants."""

import os
import secrets
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.core.storage import read_text, write


def create_secret(root: Path) -> str:
    secret = secrets.token_hex(32)
    ignore = root / ".gitignore"
    ignored = read_text(ignore) if ignore.exists() else ""
    if not {".secret", "/.secret"} & set(ignored.split()):
        write(ignore, ignored + "\n" * (ignored[-1:] not in ("", "\n")) + ".secret\n")
    write(root / ".secret", secret + "\n", mode=0o600, durable=True)
    return secret


def find_secret(root: Path) -> str:
    """From the environment or the file; a new one only if nothing was issued yet."""
    path = root / ".secret"
    if secret := os.environ.get("GRADER_SECRET", "").strip():
        return secret
    if path.exists():
        if secret := read_text(path).strip():
            return secret
        raise GraderError("the file is empty; restore it, or delete it", Place(path))
    if any(root.glob("records/*/issued/*.json")):
        raise GraderError(
            "sheets were issued with a secret that is not here. Restore this file or set GRADER_SECRET. "
            "If it is lost, put any long random text there: issued numbers stay as they are",
            Place(path),
        )
    return create_secret(root)
