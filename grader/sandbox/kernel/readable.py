"""What student code may read: Python, its packages and system libraries, without the grader or the course."""

import os
import sys
from collections.abc import Iterator, Sequence

from grader.sandbox.kernel.landlock import DEVICE, READ, READ_DIR, Rule

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store")
_SYSTEM_DATA = (
    "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/etc/fonts", "/usr/share/fonts",
    "/usr/local/share/fonts", "/usr/share/zoneinfo", "/usr/share/locale", "/usr/share/dict",
    "/usr/share/nltk_data", "/usr/local/share/nltk_data", "/usr/share/matplotlib", "/etc/matplotlibrc",
    "/dev/urandom", "/dev/random", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",
    "/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu",
)  # fmt: skip
_PROGRAMS = ("/bin", "/usr/bin", "/usr/local/bin", "/usr/libexec", "/usr/share/perl")


def programs(hidden: Sequence[str]) -> list[Rule]:
    """For a course that allows processes: the system's programs, and this Python."""
    closed = {os.path.realpath(path) for path in hidden}
    system = [rule for folder in _PROGRAMS for rule in _without(os.path.realpath(folder), closed)]
    return [
        *system,
        (os.path.realpath(sys.executable), READ),
        (os.path.normpath(f"{sys.executable}/../../pyvenv.cfg"), READ),
    ]


def rules(import_path: Sequence[str], libraries: Sequence[str], hidden: Sequence[str]) -> list[Rule]:
    """`hidden` stays unreadable, except for the Python installation if that lies inside it."""
    packages = {os.path.realpath(folder) for folder in import_path}
    own = {os.path.realpath(f"{prefix}/lib") for prefix in (sys.base_prefix, sys.prefix)}
    shared = {os.path.realpath(path) for path in (*_LIBRARIES, *_SYSTEM_DATA, *libraries)} | own
    closed = {os.path.realpath(path) for path in (*hidden, *_installed_graders(packages, shared))}
    shared.update(target for folder in packages for target in _link_targets(folder))
    roots = packages | {path for path in shared if not any(_within(path, other) for other in closed)}
    if not any(os.path.realpath(sys.base_prefix) == folder for folder in closed):
        roots.add(os.path.realpath(f"{sys.base_prefix}/lib"))  # Holds the C libraries of a conda Python.
    found = [rule for root in sorted(roots - closed) for rule in _without(root, closed)]
    # `import` lists these. The right reaches down, so the names of the grader's files can be seen.
    found += [(folder, READ_DIR) for folder in sorted(packages - closed)]
    return [*found, (os.devnull, DEVICE)]


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _link_targets(folder: str) -> list[str]:
    """Some installers link packages into place."""
    return [os.path.realpath(entry.path) for entry in _entries(folder) if entry.is_symlink()]


def _installed_graders(packages: set[str], libraries: set[str]) -> list[str]:
    """Every copy holds the solver, also one that was installed for another Python."""
    pythons = [
        entry.path
        for folder in libraries
        if folder.endswith(("lib", "lib64"))
        for entry in _entries(folder)
        if entry.name.startswith("python")
    ]
    folders = [*packages, *(f"{python}/{kind}-packages" for python in pythons for kind in ("site", "dist"))]
    return [f"{folder}/grader" for folder in folders if os.path.exists(f"{folder}/grader")]


def _without(path: str, closed: set[str]) -> Iterator[Rule]:
    """Landlock cannot deny, so a folder with something closed in it is allowed entry by entry."""
    if path in closed:
        return
    if not any(_within(other, path) for other in closed):
        yield path, READ
        return
    for entry in _entries(path):
        if not entry.is_symlink():
            yield from _without(entry.path, closed)
