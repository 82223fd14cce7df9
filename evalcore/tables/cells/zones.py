"""Moments in the zone that they were written in, so that both the instant and the hour are kept."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.tables.cells.dates import ZONED_RANGE, Dates, offsets_in

_NONE, _CLOCK_CHANGE = np.timedelta64(0, "h"), np.timedelta64(1, "h")


def zone_of(dates: Dates) -> dt.tzinfo | None:
    """The declared zone, or one that gives each row its written offset. Many places have none."""
    if dates.zone or dates.offsets is None:
        return dates.zone
    known = ~(np.isnat(dates.offsets) | beyond_zones(dates))
    if not known.any():
        return dt.UTC
    instants, offsets = dates.values[known], dates.offsets[known]
    different, firsts = np.unique(offsets, return_index=True)
    if len(different) == 1:
        return dt.timezone(different[0].item())
    for zone in _zones_with(instants[firsts], different):
        if np.array_equal(offsets_in(zone, instants), offsets):
            return zone
    return None


def beyond_zones(dates: Dates) -> Array:
    return (dates.values < ZONED_RANGE[0]) | (dates.values > ZONED_RANGE[1])


def _zones_with(instants: Array, offsets: Array) -> Iterator[dt.tzinfo]:
    moments = pd.DatetimeIndex(instants, tz="UTC")
    probes = list(zip(moments.to_pydatetime(), offsets.tolist(), strict=True))
    for zone in _named_zones():
        if all(moment.astimezone(zone).utcoffset() == offset for moment, offset in probes):
            yield zone


@cache
def _named_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in sorted(available_timezones()) if "/" in name]


def in_zone(dates: Dates, zone: dt.tzinfo | None) -> Any:
    """With no zone, each row has the time on its own clock.

    New rows may be written otherwise. One with no offset is taken to be in the zone, and so is one
    that is an hour off, as after a clock change that the zone does not know. Others are converted.
    """
    if zone is None:
        return dates.clock
    dates = replace(
        dates, values=np.where(beyond_zones(dates), np.datetime64("NaT", "us"), dates.values)
    )
    own_clock = np.ones(len(dates.values), bool)
    if dates.offsets is not None:
        usual = offsets_in(zone, dates.values)
        apart = np.abs(dates.offsets - usual)
        local = (dates.offsets != _NONE) & (usual != _NONE)  # UTC tells of no place
        own_clock = np.isnat(dates.offsets) | (local & (apart > _NONE) & (apart <= _CLOCK_CHANGE))
    instants, clock = dates.values.copy(), pd.DatetimeIndex(dates.clock[own_clock])
    placed = clock.tz_localize(zone, np.ones(len(clock), bool), nonexistent="shift_forward")
    instants[own_clock] = placed.tz_convert(None).to_numpy()
    return pd.DatetimeIndex(instants, tz="UTC").tz_convert(zone).array
