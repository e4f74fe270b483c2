"""What matplotlib's figures show, as data."""

import sys
from functools import wraps
from typing import Any, NamedTuple


class Line(NamedTuple):
    label: str
    x: Any
    y: Any


class Plot(NamedTuple):
    """One pair of axes."""

    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    legend: list[str]
    lines: list[Line]
    points: list[Line]
    bars: list[float]
    images: list[Any]


def note_figures(figures: list[Any]) -> None:
    """From now on, each new figure is appended. pyplot forgets one as soon as it is shown."""
    if not (module := sys.modules.get("matplotlib.figure")):
        return
    if not hasattr(module.Figure.__init__, "noted"):
        initialise = module.Figure.__init__

        @wraps(initialise)
        def noting(figure: Any, *args: Any, **kwargs: Any) -> None:
            initialise(figure, *args, **kwargs)
            module.Figure.__init__.noted.append(figure)

        module.Figure.__init__ = noting
    module.Figure.__init__.noted = figures


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def plots_of(drawings: list[Any]) -> list[Plot]:
    """Each is a figure or its axes."""
    everything = [axes for one in drawings for axes in (one.axes if type(one.axes) is list else [one.axes])]
    return [_plot(axes) for axes in everything if axes.get_label() != "<colorbar>"]


def _plot(axes: Any) -> Plot:
    import numpy

    legend = axes.get_legend()
    scatters = [one for one in axes.collections if type(one).__name__ == "PathCollection"]
    bars = [bars.datavalues for bars in axes.containers if hasattr(bars, "datavalues")]
    meshes = [one for one in axes.collections if type(one).__name__ == "QuadMesh"]
    titles = [*map(axes.get_title, ("center", "left", "right")), axes.figure.get_suptitle()]
    return Plot(
        next(filter(None, titles), ""),
        axes.get_xlabel(),
        axes.get_ylabel(),
        axes.get_xscale(),
        axes.get_yscale(),
        [text.get_text() for text in legend.get_texts()] if legend else [],
        [Line(_label(line), *numpy.asarray(line.get_xydata()).T) for line in axes.lines],
        [Line(_label(one), *numpy.asarray(one.get_offsets()).T) for one in scatters],
        [float(length) for lengths in bars for length in lengths],
        [numpy.asarray(image.get_array()) for image in (*axes.images, *meshes)],
    )


def _label(artist: Any) -> str:
    label = str(artist.get_label())
    return "" if label.startswith("_") else label
