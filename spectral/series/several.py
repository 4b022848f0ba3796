"""Read trials, and channels that were recorded together. Each passes through `read_series`."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spectral.series.reading import MAX_LENGTH, read_series
from spectral.series.record import Series
from spectral.series.trends import Detrend, remove_trend
from spectral.units import Array, Units

MOST_CHANNELS = 16
MOST_VALUES = 2**22  # of all trials and channels, with each trial counted as long as the longest
RATE_TOLERANCE = 1e-3

Name = str | int


@dataclass(frozen=True)
class Records:
    """Trials of one or more channels, on one grid of times.

    Attributes
    ----------
    values : ndarray, shape (channel, trial, time)
        Each row has mean 0, and each channel variance 1. NaN marks a gap, or a short trial's end.
    scales : ndarray, shape (channel,)
        The standard deviations that were removed.
    units : Units
    names : tuple
        Of the channels.
    """

    values: Array
    scales: Array
    units: Units
    names: tuple[Name, ...] = (0,)

    @property
    def inside(self) -> NDArray[np.bool_]:
        """Which times lie within each trial, gaps included."""
        return np.arange(self.values.shape[-1]) < self.lengths[:, None]

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The length of each trial, gaps included."""
        seen = np.isfinite(self.values).any(axis=0)
        return self.values.shape[-1] - np.argmax(np.flip(seen, axis=1), axis=1)


def read_trials(trials: Any, detrend: Detrend, **units: Any) -> Records:
    """Read the rows of an array, or a list of series. `units` are options of `read_series`."""
    rows = _split_trials(trials)
    _check_size(len(rows) * max(map(len, rows)))
    read = [_read(row, f"trial {name}", detrend, units) for name, row in enumerate(rows)]
    longest = max(len(series.values) for series in read)
    _check_size(len(read) * longest)
    values = np.full((1, len(read), longest), np.nan)
    for row, series in zip(values[0], read, strict=True):
        row[: len(series.values)] = series.values
    return Records(*_standardised(values), _common_units(read, "trials"))


def read_channels(x: Any, detrend: Detrend, **units: Any) -> Records:
    """Read a table whose columns are channels, or one such table for each trial."""
    tables = [split_channels(table) for table in _split_tables(x)]
    names = tuple(tables[0])
    if any(set(table) != set(names) for table in tables):
        raise ValueError("the trials do not all have the same channels")
    _check_size(len(tables) * len(names) * len(tables[0][names[0]]))
    trials = []
    firsts = []
    for number, table in enumerate(tables):
        where = f" of trial {number}" * (len(tables) > 1)
        read = [_read(table[name], f"channel {name!r}{where}", detrend, units) for name in names]
        trials.append(_shared_span(read))
        firsts.append(read[0])
    longest = max(trial.shape[1] for trial in trials)
    _check_size(len(tables) * len(names) * longest)
    values = np.full((len(names), len(trials), longest), np.nan)
    for number, trial in enumerate(trials):
        values[:, number, : trial.shape[1]] = trial
    return Records(*_standardised(values), _common_units(firsts, "trials"), names)


@contextmanager
def naming_channel(name: Name) -> Iterator[None]:
    """Name a channel in any error about its values."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"channel {name!r}: {error}") from None


def _read(x: Any, label: str, detrend: Detrend, units: dict[str, Any]) -> Series:
    """Read one series, and name it in any error."""
    try:
        series = read_series(x, allow_missing=True, max_length=MAX_LENGTH, **units)
        return remove_trend(series, detrend)
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None


def _check_size(count: int) -> None:
    """Refuse more values than a fit can hold."""
    if count > MOST_VALUES:
        raise ValueError(
            f"the data are too large: {count:,} values, where the limit is {MOST_VALUES:,} and "
            "each trial counts as long as the longest. Use a part, or cut long trials into pieces"
        )


def _from_xarray(x: Any, time_axis: int) -> Any:
    """Turn an xarray into tables whose index is its dimension "time", or else its `time_axis`."""
    xarray = sys.modules.get("xarray")
    if xarray and isinstance(x, xarray.Dataset):
        x = x.to_dataarray().transpose(..., "variable")
    if not (xarray and isinstance(x, xarray.DataArray) and x.ndim in (2, 3)):
        return x
    time = "time" if "time" in x.dims else x.dims[time_axis]
    x = x.transpose("trial", ..., missing_dims="ignore")
    *trial, last = (name for name in x.dims if name != time)
    x = x.transpose(*trial, time, last)
    return [table.to_pandas() for table in x] if trial else x.to_pandas()


def _split_trials(trials: Any) -> list[Any]:
    """Give the trials one by one."""
    table = _from_xarray(trials, time_axis=-1)
    if isinstance(table, pd.DataFrame) and (table is not trials or table.index.dtype.kind in "mMf"):
        return [column for _, column in table.items()]
    if hasattr(trials, "columns"):
        raise ValueError(
            "this table has no times as its index, so its trials could be rows or columns; pass "
            "x.to_numpy() for rows, or x.to_numpy().T for columns"
        )
    listed = trials.values() if isinstance(trials, Mapping) else trials
    rows = list(listed) if np.iterable(listed) else []
    if not rows or any(np.ndim(row) == 0 for row in rows):
        raise ValueError(
            "trials must be the rows of an array, or a list of series; for one series, use fit"
        )
    return rows


def _split_tables(x: Any) -> list[Any]:
    """Give one table for each trial."""
    x = _from_xarray(x, time_axis=-2)
    if (
        isinstance(x, list | tuple | np.ndarray)
        and np.iterable(x)
        and len(x)
        and np.ndim(x[0]) == 2
    ):
        return list(x)
    return [x]


def split_channels(table: Any) -> dict[Name, Any]:
    """Give the channels by name, if there is a fit number of them and their rows correspond."""
    if isinstance(table, Mapping):
        pairs = list(table.items())
    elif hasattr(table, "columns"):
        pairs = [(name, table[name]) for name in table.columns]
    elif isinstance(table, list | tuple) and len(table) <= MOST_CHANNELS:
        names = [getattr(series, "name", None) for series in table]
        named = None not in names and len(set(names)) == len(names)
        pairs = list(zip(names if named else range(len(table)), table, strict=True))
    elif np.ndim(table) == 2:
        pairs = list(enumerate(np.ma.asarray(table).T))
    else:
        pairs = []
    if len(pairs) < 2 or any(np.ndim(series) == 0 for _, series in pairs):
        raise ValueError(
            "x must have two or more channels, as the columns of a table or an array of shape "
            "(time, channel) or (trial, time, channel); for one series, use fit"
        )
    if len(pairs) > MOST_CHANNELS:
        raise ValueError(
            f"x has {len(pairs):,} channels, where the limit is {MOST_CHANNELS}. Its last axis "
            "must be the channels, and the one before it time; transpose x if it is not"
        )
    channels = {int(k) if isinstance(k, int | np.integer) else str(k): v for k, v in pairs}
    if len(channels) < len(pairs):
        raise ValueError("two channels of x have the same name; rename one")
    _check_alignment(channels)
    return channels


def _check_alignment(channels: dict[Name, Any]) -> None:
    """Refuse channels whose rows are not the same moments."""
    (first, model), *others = channels.items()
    for name, series in others:
        pair = f"channels {first!r} and {name!r}"
        if isinstance(model, pd.Series) != isinstance(series, pd.Series):
            raise ValueError(f"only one of {pair} has an index; put both in one DataFrame")
        join = "; join them with pandas.concat(axis=1), or cut both to the same times"
        if len(series) != len(model):
            lengths = f"{len(model):,} and {len(series):,}"
            raise ValueError(f"{pair} have unequal lengths, {lengths}{join}")
        if isinstance(model, pd.Series) and not model.index.equals(series.index):
            raise ValueError(f"the dates of {pair} do not align{join}")


def _shared_span(channels: list[Series]) -> Array:
    """Cut the channels to the times at which all have begun and none has ended."""
    start = max(series.times[0] for series in channels)
    end = min(series.times[-1] for series in channels)
    rows = [each.values[(start <= each.times) & (each.times <= end)] for each in channels]
    if not np.isfinite(rows).all(axis=0).any():
        raise ValueError(
            "the channels are never all observed at one time, so their dates do not align; "
            "resample them to the same dates"
        )
    return np.array(rows)


def _common_units(read: list[Series], plural: str) -> Units:
    """Give the units that all the series share."""
    first = read[0].units
    for units in (series.units for series in read):
        same_rate = np.isclose(units.nyquist, first.nyquist, rtol=RATE_TOLERANCE, atol=0)
        if not same_rate or replace(units, fs=first.fs) != first:
            raise ValueError(
                f"the {plural} have different sampling rates: up to {first.nyquist:.4g} "
                f"{first.frequency_unit} and up to {units.nyquist:.4g} {units.frequency_unit}"
            )
    return first


def _standardised(values: Array) -> tuple[Array, Array]:
    """Remove each row's mean and each channel's scale; give the scales too."""
    # Subtracting one of the values is exact, so a large offset costs no further digits.
    values = values - np.nanmax(values, axis=2, keepdims=True)
    values -= np.nanmean(values, axis=2, keepdims=True)
    scales = np.nanstd(values, axis=(1, 2))
    if not scales.all():
        raise ValueError("a channel is constant over the times that all the channels share")
    return values / scales[:, None, None], scales
