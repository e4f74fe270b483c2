"""Python's functions that take a path ask `paths` which one is meant."""

import builtins
import io
import os
import sys
from collections.abc import Callable
from functools import wraps
from os import lstat
from os import open as open_descriptor
from typing import Any

from grader.sandbox.worker import current
from grader.sandbox.worker.stand_ins import paths
from grader.sandbox.worker.stand_ins.imports import when_imported

_Resolver = Callable[[str], str]
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


def install() -> None:
    builtins.open = io.open = _opening(builtins.open)
    for name, resolvers in {
        "stat lstat access": (paths.for_asking,),
        "listdir scandir": (paths.for_listing,),
        "chdir": (paths.for_entering,),
        "mkdir": (paths.for_writing,),
        "remove unlink rmdir": (paths.if_private,),
        "rename replace": (paths.for_reading, paths.for_writing),
    }.items():
        for function in name.split():
            _replace(function, _resolving(getattr(os, function), *resolvers))
    _replace("open", _opening_descriptor)
    for name in ("chmod", "utime"):
        _replace(name, _resolving(_lenient(getattr(os, name)), paths.if_private))
    vars(os)["listxattr"] = lambda *args, **kwargs: []
    sys.path_hooks.insert(0, _importer)
    when_imported("glob", _adapt_glob)
    when_imported(
        "sqlite3", lambda module: vars(module).update(connect=_resolving(module.connect, paths.for_database))
    )


def _adapt_glob(glob: Any) -> None:
    original = glob.iglob
    glob.iglob = lambda pathname, **options: original(
        pathname.replace("\\", "/") if isinstance(pathname, str) else pathname, **options
    )


def _importer(entry: str) -> Any:
    """For a folder that the student has put on `sys.path`."""
    found = current.job and paths.existing(entry)
    if not found or found == entry:
        raise ImportError
    return sys.path_hooks[-1](found)


def _replace(name: str, function: Callable[..., Any]) -> None:
    for supporting in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if getattr(os, name) in supporting:
            supporting.add(function)
    setattr(os, name, function)


def _resolved(path: Any, resolve: _Resolver, options: dict[str, Any]) -> Any:
    if (
        not current.job
        or not isinstance(path, str | bytes | os.PathLike)
        or options.get("dir_fd") is not None
    ):
        return path
    text = os.fsdecode(path)
    return path if not text or "\0" in text or "://" in text or (found := resolve(text)) == text else found


def _resolving(original: Callable[..., Any], *resolvers: _Resolver) -> Callable[..., Any]:
    @wraps(original)
    def call(*args: Any, **options: Any) -> Any:
        found = (_resolved(path, resolve, options) for path, resolve in zip(args, resolvers, strict=False))
        return original(*found, *args[len(resolvers) :], **options)

    return _Unbound(call)


class _Unbound(staticmethod):  # type: ignore[type-arg]
    """Like the built-in that it replaces, it does not become a method where a class keeps it."""


def _opening(original: Callable[..., Any]) -> Any:
    @wraps(original)
    def open_(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        resolve = (
            paths.for_reading
            if mode.strip("bt") == "r"
            else paths.for_updating
            if "r" in mode
            else paths.for_writing
        )
        file = _resolved(file, resolve, {})
        if mode in ("r", "rt") and not args and not options.get("encoding") and current.job:
            options["encoding"] = current.job["encodings"].get(isinstance(file, int) or os.path.abspath(file))
        return original(file, mode, *args, **options)

    return _Unbound(open_)


def _opening_descriptor(path: Any, flags: int, *args: Any, **options: Any) -> int:
    resolve = paths.for_writing if flags & _WRITING else paths.for_asking
    return open_descriptor(_resolved(path, resolve, options), flags, *args, **options)


def _lenient(original: Callable[..., None]) -> Callable[..., None]:
    """The kernel refuses `chmod` and `utime` everywhere, but copying a file of one's own calls them."""

    def change(path: Any, *args: Any, **options: Any) -> None:
        job = current.job
        if (
            job.get("filtered")
            and not isinstance(path, int)
            and paths.is_own(os.path.realpath(os.fsdecode(path)))
        ):
            lstat(path)
        else:
            original(path, *args, **options)

    return change
