"""pandas' tables, series, indexes and scalars, with their labels and dtypes."""

from typing import Any

from grader.core.codec import Builders, CodecError
from grader.sandbox.objects.copies import arrays
from grader.sandbox.objects.copies.standard import Parts


def _pandas() -> Any:
    import pandas

    return pandas


def parts(value: Any) -> Parts | None:
    pandas, kind = _pandas(), type(value)
    if kind is pandas.DataFrame:
        return "DataFrame", (value.index, value.columns, *(_values(column) for _, column in value.items()))
    if kind is pandas.Series:
        return "Series", (_values(value), value.index, value.name)
    if kind is pandas.RangeIndex:
        return "RangeIndex", (range(value.start, value.stop, value.step), value.name)
    if kind is pandas.MultiIndex:
        return "MultiIndex", (list(value.levels), list(value.codes), list(value.names))
    if isinstance(value, pandas.Index):
        spacing = None if kind is pandas.PeriodIndex else getattr(value, "freqstr", None)
        return "Index", (_values(value), value.name, spacing)
    if kind is pandas.Categorical:
        return "Categorical", (value.codes, value.categories, value.ordered)
    if isinstance(value, pandas.api.extensions.ExtensionArray):
        return "ExtensionArray", (str(value.dtype), *value.astype(object))
    if kind is pandas.CategoricalDtype:
        return "CategoricalDtype", (value.categories, value.ordered)
    if isinstance(value, pandas.api.extensions.ExtensionDtype):
        return "ExtensionDtype", (str(value),)
    if kind is pandas.Timestamp:
        return "Timestamp", (value.asm8, value.tz and str(value.tz))
    if kind is pandas.Timedelta:
        return "Timedelta", (value.asm8,)
    if kind is pandas.Period:
        return "Period", (value.ordinal, value.freqstr)
    if kind is pandas.Interval:
        return "Interval", (value.left, value.right, value.closed)
    return (str(value), ()) if value is pandas.NA or value is pandas.NaT else None


def _values(column: Any) -> Any:
    is_extension = isinstance(column.dtype, _pandas().api.extensions.ExtensionDtype)
    return column.array if is_extension else column.to_numpy()


def _checked(values: Any) -> Any:
    return values if isinstance(values, _pandas().api.extensions.ExtensionArray) else arrays.checked(values)


def _series(values: Any, index: Any = None, name: Any = None) -> Any:
    return _pandas().Series(_checked(values), index, values.dtype, name, copy=False)


def _frame(index: Any, labels: Any, *columns: Any) -> Any:
    if any(len(column) != len(index) for column in columns):
        raise CodecError
    frame = _pandas().DataFrame(dict(enumerate(map(_series, columns))), range(len(index)))
    frame.index, frame.columns = index, labels
    return frame


def _index(values: Any, name: Any, spacing: str | None) -> Any:
    index = _pandas().Index(_checked(values), values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=spacing) if spacing else index


def _timestamp(moment: Any, zone: str | None) -> Any:
    stamp = _pandas().Timestamp(moment)
    return stamp.tz_localize("UTC").tz_convert(zone) if zone else stamp


BUILDERS: Builders = {
    "DataFrame": _frame,
    "Series": _series,
    "Index": _index,
    "RangeIndex": lambda numbers, name: _pandas().RangeIndex.from_range(numbers, name),
    "MultiIndex": lambda levels, codes, names: _pandas().MultiIndex(levels, codes, names=names),
    "Categorical": lambda codes, labels, ordered: _pandas().Categorical.from_codes(codes, labels, ordered),
    "ExtensionArray": lambda dtype, *items: _pandas().array(list(items), dtype),
    "CategoricalDtype": lambda labels, ordered: _pandas().CategoricalDtype(labels, ordered),
    "ExtensionDtype": lambda name: _pandas().api.types.pandas_dtype(name),
    "Timestamp": _timestamp,
    "Timedelta": lambda span: _pandas().Timedelta(span),
    "Period": lambda ordinal, spacing: _pandas().Period(ordinal=ordinal, freq=spacing),
    "Interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "<NA>": lambda: _pandas().NA,
    "NaT": lambda: _pandas().NaT,
}


def is_mutable(value: object) -> bool:
    return type(value).__name__ in ("DataFrame", "Series")


def refill(target: Any, changed: Any) -> None:
    """Rows, columns and dtypes may all have changed, which no assignment could follow."""
    target.__init__(changed)
