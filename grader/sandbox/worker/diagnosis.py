"""Why an exception arose, where the bare error would puzzle a student."""

import ast
import errno
import os
import re
import sys
from importlib.util import find_spec
from types import ModuleType

Diagnosis = tuple[str | None, str, str | None]
"""The key of the explanation, its subject, and the package that this machine lacks."""

NOT_AS_AT_HOME = frozenset({
    "missing_package", "missing_helper", "missing_file", "colab", "grader", "input", "shell", "network",
    "process", "files", "refused", "newer_python", "worked_at_home",
})  # fmt: skip
"""Errors that the student's own computer need not have shown."""

_PYTHON_2_SYNTAX = (
    r"^\s*(?:.*:\s*)?(?:print|exec)(?:\s+[\w\"']|[\"']|\s*>>)|^\s*except\s+[\w.]+\s*,\s*\w+\s*:"
    r"|^\s*raise\s+\w+\s*,|[\w)\]]\s*<>\s*\S|=\s*`[^`]+`|\b\d+L\b|\bur[\"']"
)
_PYTHON_2_NAMES = ("xrange", "raw_input", "unicode", "basestring", "unichr", "execfile", "long", "cmp")
_PYTHON_2_METHODS = ("has_key", "iteritems", "iterkeys", "itervalues", "maxint")
_PYTHON_2_MODULES = (
    "urllib2", "cPickle", "StringIO", "cStringIO", "Tkinter", "ConfigParser", "Queue", "sets", "__builtin__",
)  # fmt: skip
_NESTED_QUOTES = r"""\b[fF][rR]?(["'])(?:(?!\1).)*\{[^{}]*\1[^{}]*\1[^{}]*\}"""
_HELPER_NAME = (
    r"(?i)(?:\w+_)?(?:helpers?|utils?|utilities|solutions?|answers?|functions|funcs|hilf\w*|l(?:oe|ö)sung\w*)\d*"
    r"|(?:sheet|blatt|exercise|ex|aufgabe|uebung|übung|task|hw|homework|lab|assignment)_?\d\w*"
    r"|my_\w+|my(?:module|lib|utils?|helpers?|functions|code|tools)|mein\w*|common|config|lib|main|src|tools"
)
_CHANGING_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "matplotlib", "math", "itertools")
_NETWORK_MODULES = ("socket", "ssl", "urllib", "http", "requests", "urllib3")
_PROCESS_MODULES = ("subprocess", "multiprocessing", "concurrent", "pty")


class RefusedError(PermissionError):
    """What a stand-in raises in place of something that cannot be done here."""

    def __init__(self, why: str, text: str) -> None:
        super().__init__(text)
        self.why = why


RefusedError.__name__ = "PermissionError"
NO_KEYBOARD = "nobody can type while a submission is graded"


def explain(error: BaseException, line: str) -> Diagnosis:
    """`line` is the student's line that failed."""
    if isinstance(error, SyntaxError):
        if re.search(_PYTHON_2_SYNTAX, line[:500]) or "Missing parentheses in call to" in str(error.msg):
            return "python2", "", None
        if sys.version_info < (3, 12) and re.search(_NESTED_QUOTES, line[:500]):
            return "newer_python", f"{sys.version_info.major}.{sys.version_info.minor}", None
        if re.search(r"\d *% *(?:[,}\]#]|$)", line[:500].rstrip()):
            return "percent_sign", "", None
        if "dictionary key" in str(error.msg) and re.search(r"\d,\d", line[:500]):
            return "decimal_comma", "", None
    if type(error) is TypeError and any(
        type(text) is str and "type(s) for ^" in text and "'float'" in text for text in error.args
    ):
        return "caret", "", None
    if (isinstance(error, NameError) and error.name in _PYTHON_2_NAMES) or (
        isinstance(error, AttributeError) and error.name in _PYTHON_2_METHODS
    ):
        return "python2", "", None
    if isinstance(error, SystemExit):
        return "exit", "", None
    if isinstance(error, EOFError) and error.args == (NO_KEYBOARD,):
        return "input", "", None
    for cause in _chain(error):
        if isinstance(cause, ModuleNotFoundError) and isinstance(cause.name, str):
            return _missing_module(cause.name)
        if isinstance(cause, OSError) and (found := _refusal(cause, line)):
            return found
    return _other_version(error) or (None, "", None)


def lacking_import(block: ast.Try) -> tuple[ModuleNotFoundError, int] | None:
    """The error and line of the first import in a `try` whose module is nowhere to be found."""
    for statement in block.body:
        match statement:
            case ast.Import(names):
                modules = [alias.name for alias in names]
            case ast.ImportFrom(str(module), level=0):
                modules = [module]
            case _:
                continue
        for top in (module.partition(".")[0] for module in modules):
            if top not in sys.modules and find_spec(top) is None:
                return ModuleNotFoundError(f"No module named {top!r}", name=top), statement.lineno
    return None


def _other_version(error: BaseException) -> Diagnosis | None:
    """A library lacks something: a slip of the pen, or it is in the student's version only."""
    if type(error) is not AttributeError:
        return None
    owner = error.obj
    module = vars(owner).get("__name__") if type(owner) is ModuleType else type(owner).__module__
    top = str(module).partition(".")[0]
    return ("other_version", top, None) if top in _CHANGING_LIBRARIES else None


def _chain(error: BaseException) -> list[BaseException]:
    """Libraries wrap what they catch. An error in a student's `except` block has a cause of its own."""
    chain = [error]
    while len(chain) < 8:
        last = chain[-1]
        cause = last.__cause__ or (
            last.__context__ if isinstance(last, OSError | ImportError) or len(chain) > 1 else None
        )
        if cause is None:
            break
        chain.append(cause)
    return chain


def _missing_module(name: str) -> Diagnosis:
    top = name.partition(".")[0]
    if top == "grader":
        return "grader", "", None
    if name.startswith("google.colab"):
        return "colab", "", None
    if top in _PYTHON_2_MODULES:
        return "python2", "", None
    if top == "google":
        return "missing_package", name, name
    if top in sys.modules:
        return None, "", None  # The package is here; the part asked for does not exist.
    if re.fullmatch(_HELPER_NAME, top):
        return "missing_helper", top, None
    return "missing_package", top, top


def _refusal(error: OSError, line: str) -> Diagnosis | None:
    if isinstance(error, RefusedError):
        return error.why, "", None
    path = os.fsdecode(error.filename) if isinstance(error.filename, str | bytes | os.PathLike) else ""
    if isinstance(error, FileNotFoundError):
        return ("missing_file", path, None) if path else None
    modules = _modules_passed(error)
    if type(error).__name__ == "gaierror":
        return "network", "", None
    if error.errno not in (errno.EPERM, errno.EACCES, errno.EXDEV):
        return None
    if modules.intersection(_NETWORK_MODULES):
        return "network", "", None
    if modules.intersection(_PROCESS_MODULES) or re.search(r"\b(fork|kill|exec[lv]|spawn|posix_spawn)", line):
        return "process", "", None
    return ("files", path, None) if path else ("refused", "", None)


def _modules_passed(error: BaseException) -> set[str]:
    modules, entry = set(), error.__traceback__
    while entry is not None:
        modules.add(str(entry.tb_frame.f_globals.get("__name__")).partition(".")[0])
        entry = entry.tb_next
    return modules
