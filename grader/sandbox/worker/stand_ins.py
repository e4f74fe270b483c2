"""Stand-ins for what a student's own computer has: a keyboard, a screen, Colab, their folders."""

import builtins
import codecs
import io
import opcode
import os
import re
import site
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.sandbox.worker.diagnosis import NO_KEYBOARD, RefusedError
from grader.sandbox.worker.shell import Ignored

_PATIENCE = 200
"""After so many prompts the code is taken to ask for ever."""
_SNIFFED_BYTES = 1 << 20
_IDLE_COMMAND = r"\s*(?:(?:cls|clear|pause|color|chcp \d+)\s*$|(?:\S+ +-m +)?pip3? +install\b)"
_COLAB_PARTS = ("drive", "files", "output", "auth", "data_table", "widgets", "patches", "runtime", "userdata")


def install() -> None:
    """The part that is the same for every submission."""
    site.sethelper()
    vars(builtins).update(display=_display, exit=_exit, quit=_exit)
    sys.breakpointhook = _display
    sys.meta_path.append(_Colab())


def _display(*objects: object, **options: object) -> None:
    """Nobody is watching."""


def _exit(code: object = None, **options: object) -> NoReturn:
    raise SystemExit(code)


def remove_keyboard(give_up: Callable[[], NoReturn]) -> None:
    prompts = 0

    def ask(prompt: object = "", /) -> str:
        nonlocal prompts
        prompts += 1
        if prompts > _PATIENCE:
            give_up()
        if _drops_result(sys._getframe(1)):  # "Press Enter to go on"
            return ""
        raise EOFError(NO_KEYBOARD)

    builtins.input = ask


def _drops_result(caller: FrameType) -> bool:
    following = (
        code for code in caller.f_code.co_code[caller.f_lasti + 2 :: 2] if code != opcode.opmap["CACHE"]
    )
    return next(following, None) == opcode.opmap["POP_TOP"]


def refuse_shell() -> None:
    """`os.system` would report the kernel's refusal only in its result."""

    def system(command: object) -> int:
        if re.match(_IDLE_COMMAND, str(command)):
            return 0
        raise RefusedError("process", "no other program can be started")

    os.system = system


def ignore_attributes(scratch: str) -> None:
    """The kernel refuses `chmod` and `utime` everywhere, but copying a file of one's own calls them."""

    def lenient(original: Callable[..., None]) -> Callable[..., None]:
        def change(path: Any, *args: Any, **kwargs: Any) -> None:
            if isinstance(path, int) or not os.fsdecode(os.path.realpath(path)).startswith(scratch + os.sep):
                original(path, *args, **kwargs)

        return change

    os.chmod, os.utime = lenient(os.chmod), lenient(os.utime)
    os.listxattr = lambda *args, **kwargs: []


def redirect_paths(files: Mapping[str, str], scratch: str) -> None:
    """Reading `/content/drive/data.csv` or `C:/Users/me/data.csv` finds the `data.csv` that is here."""
    real_open, real_stat = builtins.open, os.stat
    # Windows and macOS ignore the letter case of a file's name.
    any_case = {name.casefold(): path for name, path in files.items()}
    handed_in = set(files.values())

    def here(path: Any) -> str | None:
        if not isinstance(path, str | os.PathLike):
            return None
        name = os.fsdecode(path).replace("\\", "/").rpartition("/")[2]
        return files.get(name) or any_case.get(name.casefold())

    def is_from_windows(file: Any) -> bool:
        """There `open` takes text for Windows-1252, so a student never had to say so."""
        if not isinstance(file, str | os.PathLike) or os.path.abspath(file) not in handed_in:
            return False
        with real_open(file, "rb") as raw:
            try:
                codecs.getincrementaldecoder("utf-8")().decode(raw.read(_SNIFFED_BYTES))
            except UnicodeDecodeError:
                return True
        return False

    def opened(file: Any, mode: str, *args: Any, **kwargs: Any) -> Any:
        if mode in ("r", "rt") and not args and not kwargs.get("encoding") and is_from_windows(file):
            kwargs["encoding"] = "cp1252"
        return real_open(file, mode, *args, **kwargs)

    def open_(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            return opened(file, mode, *args, **kwargs)
        except FileNotFoundError:
            if "r" not in mode or not (found := here(file)):
                raise
        return opened(found, mode, *args, **kwargs)

    def stat(path: Any, **kwargs: Any) -> os.stat_result:
        try:
            return real_stat(path, **kwargs)
        except FileNotFoundError:
            found = here(path)
            # A check whether a file of one's own exists yet must stay truthful.
            if not found or (os.fsdecode(os.path.abspath(path)).startswith(scratch) and ":" not in str(path)):
                raise
        return real_stat(found)

    builtins.open = io.open = open_
    os.stat = stat
    with suppress(KeyError, AttributeError):  # `loadtxt` has kept the `open` that it found on import.
        sys.modules["numpy.lib._datasource"]._file_openers._file_openers[None] = open_


class _Colab:
    """Finds `google.colab`, where no real one is installed."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in ("google", "google.colab") or (
            name.removeprefix("google.colab.") in _COLAB_PARTS and "." in name
        ):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "google.colab":
            for part in _COLAB_PARTS:
                __import__(f"google.colab.{part}")
        elif module.__name__ != "google":
            vars(module).update(upload=_upload, get=_secret, __getattr__=Ignored().__getattr__)


def _upload(*args: object, **kwargs: object) -> dict[str, bytes]:
    """The data files beside the notebook, as if the student had just chosen them."""
    uploaded = {}
    for name in sorted(os.listdir()):
        if os.path.isfile(name) and not name.endswith((".ipynb", ".py")):
            with open(name, "rb") as file:
                uploaded[name] = file.read()
    return uploaded


def _secret(name: str) -> NoReturn:
    raise RefusedError("colab", "Colab's secrets are not available")
