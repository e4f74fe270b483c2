"""What notebooks import from IPython to show things, for a grader that is installed without it."""

from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class DisplayObject:
    def __init__(self, data: object = None, *args: object, **options: object) -> None:
        self.data = data

    def update(self, *objects: object, **options: object) -> None:
        """Nobody is watching."""


class InteractiveShell:
    """Notebooks set `ast_node_interactivity` on it."""


def _nothing(*args: object, **options: object) -> None:
    return None


def _display(*objects: object, **options: object) -> DisplayObject | None:
    return DisplayObject() if options.get("display_id") else None


def _displayed(name: str) -> Callable[..., object]:
    """`Markdown`, `HTML` and the like are classes; `clear_output` and the like are functions."""
    if name.startswith("_"):
        raise AttributeError(name)
    return DisplayObject if name[0].isupper() else _display


_DISPLAY = {"__getattr__": _displayed} | {
    name: _displayed(name)
    for name in ("display", "clear_output", "HTML", "Markdown", "Latex", "Math", "Image", "SVG", "IFrame")
}
_MODULES: dict[str, dict[str, Any]] = {
    "IPython": {"get_ipython": _nothing, "InteractiveShell": InteractiveShell, "version_info": (9, 0, 0, "")},
    "IPython.display": _DISPLAY,
    "IPython.core": {},
    "IPython.core.display": _DISPLAY,
    "IPython.core.debugger": {"set_trace": _nothing},
    "IPython.core.getipython": {"get_ipython": _nothing},
    "IPython.core.interactiveshell": {"InteractiveShell": InteractiveShell},
}


class WithoutIPython:
    """Last among the finders, so that a real IPython wins."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_MODULES[module.__name__])
        if module.__name__ == "IPython":
            module.__version__ = "9.0.0"  # type: ignore[attr-defined]
            for name in _MODULES:
                __import__(name)
