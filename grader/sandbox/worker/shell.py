"""What `get_ipython()` gives: the magics that can change a value. The others do nothing."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from grader.sandbox.worker.diagnosis import RefusedError
from grader.sandbox.worker.magics import as_python

_HARMLESS_COMMAND = (
    r"\s*(\S+ +-m +|uv +)?(pip3?|conda|mamba|apt|ls|dir|pwd|(echo|cat|head)(?!.*>)|python3? +-+[Vv]\w*)\b"
)
_OTHER_LANGUAGES = ("bash", "sh", "script", "system", "sx", "cmd", "python", "python3")


class Ignored:
    """Accepts any use, for the parts of IPython that only affect what is displayed."""

    def __getattr__(self, name: str) -> "Ignored":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __getitem__(self, key: object) -> "Ignored":
        return self

    def __call__(self, *args: object, **kwargs: object) -> None:
        return None

    def __iter__(self) -> Iterator[Any]:
        return iter(())


class ZMQInteractiveShell(Ignored):
    """Named as Jupyter's, since code tells by this name that it runs in a notebook."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = self.user_global_ns = namespace
        self.config: dict[str, Any] = {}
        self.skipped_commands: list[str] = []
        self.initial_names: set[str] = set()
        self._registered: dict[str, Callable[..., Any]] = {}
        self._shown: list[Any] = ["", "", ""]

    def register_magic_function(
        self, function: Callable[..., Any], magic_kind: str = "line", magic_name: str | None = None
    ) -> None:
        self._registered[magic_name or function.__name__] = function

    def show(self, value: object, count: int) -> None:
        """Record the result of a cell as `_`, `_7` and `Out[7]`."""
        namespace = self.user_ns
        if isinstance(namespace.get("Out"), dict):
            namespace["Out"][count] = value
        namespace[f"_{count}"] = value
        ours = namespace.get("_", self._shown[0]) is self._shown[0]
        self._shown = [value, *self._shown[:2]]
        if ours:
            namespace["_"], namespace["__"], namespace["___"] = self._shown

    def run_cell(self, source: str, **options: object) -> None:
        self._execute(source, "<magic>", self.user_ns)

    def system(self, command: str) -> None:
        if found := re.fullmatch(r"\s*mkdir +(?:-p +)?([\w./-]+)\s*", command):
            os.makedirs(found[1], exist_ok=True)
        elif not re.match(_HARMLESS_COMMAND, command):
            self.skipped_commands.append(command.strip())

    def getoutput(self, command: str) -> list[str]:
        raise RefusedError("shell", "shell commands are not run")

    def captured(self) -> SimpleNamespace:
        return SimpleNamespace(stdout="", stderr="", outputs=[], show=Ignored())

    def magic(self, line: str) -> Any:
        name, _, argument = line.lstrip("%").partition(" ")
        return self.run_line_magic(name, argument)

    def run_line_magic(self, name: str, line: str) -> Any:
        if name in self._registered:
            return self._registered[name](line)
        magic = getattr(type(self), f"_line_{name}", None)
        return magic(self, line.strip()) if magic else None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in self._registered:
            self._registered[name](line, cell)
        elif name in ("time", "prun", "capture"):
            self.run_cell(cell)
        elif name in ("writefile", "file"):
            options, path = self._options(line)
            with open(path, "a" if options & {"-a", "--append"} else "w", encoding="utf-8") as file:
                file.write(cell)
            _forget_listings()
        elif name in _OTHER_LANGUAGES:
            self.skipped_commands.append(f"%%{name}")

    def _execute(self, source: str, filename: str, namespace: dict[str, Any]) -> None:
        exec(compile(as_python(source, filename), filename, "exec", dont_inherit=True), namespace)

    def _options(self, line: str) -> tuple[set[str], str]:
        """The leading options of a magic and its first other word, with `$name` and `{name}` filled in."""
        line = re.sub(r"\$(\w+)|\{(\w+)\}", lambda m: str(self.user_ns.get(m[1] or m[2], m[0])), line)
        words = [word.strip("\"'") for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", line)]
        options = {word for word in words if word.startswith("-")}
        return options, os.path.expanduser(next((word for word in words if word not in options), ""))

    def _line_time(self, line: str) -> Any:
        try:
            code = compile(line, "<magic>", "eval", dont_inherit=True)
        except SyntaxError:
            code = compile(line or "pass", "<magic>", "exec", dont_inherit=True)
        return eval(code, self.user_ns)

    def _line_timeit(self, line: str) -> SimpleNamespace | None:
        """What it times runs in a scope of its own, so leaving it out changes no variable."""
        return SimpleNamespace(average=0.0, best=0.0, worst=0.0, stdev=0.0) if "-o" in line.split() else None

    def _line_run(self, line: str) -> None:
        options, path = self._options(line)
        if not path.endswith((".py", ".ipy", ".ipynb")) and not os.path.exists(path):
            path += ".py"
        with open(path, "rb") as file:
            content = file.read()
        if path.endswith(".ipynb"):
            for source in _code_cells(content):
                self.run_cell(source)
            return
        from importlib.util import decode_source

        namespace = self.user_ns if "-i" in options else {"__name__": "__main__", "__file__": path}
        try:
            self._execute(decode_source(content), os.path.abspath(path), namespace)
        except SystemExit:
            pass
        finally:
            self.user_ns.update({name: v for name, v in namespace.items() if not name.startswith("__")})

    def _line_cd(self, line: str) -> None:
        if os.path.isdir(path := self._options(line)[1] or os.path.expanduser("~")):
            os.chdir(path)

    def _line_mkdir(self, line: str) -> None:
        self.system(f"mkdir {line}")

    def _line_pwd(self, line: str) -> str:
        return os.getcwd()

    def _line_env(self, line: str) -> Any:
        if found := re.fullmatch(r"(\w+)(?:\s*=\s*|\s+)(.*)", line):
            os.environ[found[1]] = found[2]
            return None
        return os.environ.get(line) if line else dict(os.environ)

    _line_set_env = _line_env

    def _line_reset(self, line: str) -> None:
        """Without `-f` it asks first, and the answer is not known."""
        if re.fullmatch(r"(-s?fs?|-f -s|-s -f)", line):
            for name in self.user_ns.keys() - self.initial_names:
                del self.user_ns[name]

    def _line_pylab(self, line: str) -> None:
        self.run_cell("import numpy, matplotlib, pylab\nfrom pylab import *\nfrom numpy import *")

    def _line_sx(self, line: str) -> list[str]:
        return self.getoutput(line)


def _code_cells(notebook: bytes) -> list[str]:
    import json

    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]


def _forget_listings() -> None:
    """`import` would miss a module written within the same clock tick as its last look at the folder."""
    for finder in sys.path_importer_cache.values():
        if hasattr(finder, "invalidate_caches"):
            finder.invalidate_caches()  # type: ignore[union-attr]
