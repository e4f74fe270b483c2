"""Libraries that want a screen or a download, or that quietly do something else than they used to."""

import os
import sys
from os import listdir
from typing import Any

from grader.sandbox.worker import obstacles
from grader.sandbox.worker.stand_ins.imports import when_imported


def install() -> None:
    when_imported("matplotlib.pyplot", _without_screen)
    when_imported("pandas.errors", _noting_chained_assignment)
    when_imported("pandas.io.common", _writing_to_any_folder)
    when_imported("nltk.data", _noting_missing_data)
    when_imported("nltk.downloader", _without_download)


def _without_screen(pyplot: Any) -> None:
    def show(*args: object, **kwargs: object) -> None:
        pyplot.close("all")  # As in a notebook, the next plot starts a new figure.

    def stay(*args: object, **kwargs: object) -> None:
        """There is no window to switch to or to wait for."""

    pyplot.show = show
    pyplot.matplotlib.use = pyplot.pause = pyplot.waitforbuttonpress = stay


def _noting_chained_assignment(errors: Any) -> None:
    """Before pandas 3, `df["a"][0] = 1` changed `df`. The warning is made even where it is filtered out."""
    if hasattr(errors, "ChainedAssignmentError"):
        errors.ChainedAssignmentError.__init__ = lambda *args: obstacles.record("version", "pandas")


def _writing_to_any_folder(common: Any) -> None:
    common.check_parent_directory = lambda path: None


def _has_nltk_data(name: str) -> bool:
    folders = [str(folder) for folder in sys.modules["nltk.data"].path]
    kinds = [os.path.join(folder, kind) for folder in folders for kind in _entries(folder)]
    if not (found := any({name, f"{name}.zip"} & set(_entries(kind)) for kind in kinds)):
        obstacles.record("package_data", f"nltk:{name}")
    return found


def _entries(folder: str) -> list[str]:
    try:
        return listdir(folder)
    except OSError:
        return []


def _noting_missing_data(data: Any) -> None:
    original = data.find

    def find(resource_name: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(resource_name, *args, **kwargs)
        except LookupError:
            # NLTK looks for a folder and for its zip file, so one miss says nothing yet.
            if ".zip/" not in resource_name:
                _has_nltk_data(resource_name.strip("/").split("/")[:2][-1].removesuffix(".zip"))
            raise

    data.find = find


def _without_download(downloader: Any) -> None:
    def download(info_or_id: Any = None, *args: Any, **kwargs: Any) -> bool:
        names = [info_or_id] if isinstance(info_or_id, str) else info_or_id or ()
        return all([_has_nltk_data(name) for name in names])  # noqa: C419  # each one is to be recorded

    downloader.download = download
