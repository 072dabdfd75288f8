"""Figures of numbers against time, or against a list of names. `figures.html` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hearthbeat import wording
from hearthbeat.arrays import Floats, runs
from hearthbeat.views.charts import Radar

WIDTH, HEIGHT = 1000, 300
Y_TICKS, X_TICKS = 4, 5


class Series(NamedTuple):
    """NaN is not drawn. A band reaches from `values` to `high`."""

    name: str
    style: Literal["line", "dashed", "points", "flagged", "band", "columns"]
    values: Floats
    high: Floats | None = None


@dataclass(frozen=True)
class Plot:
    """`x` is dates, or names that stand evenly apart. With `clock`, values are clock minutes."""

    title: str
    x: Sequence[date] | Sequence[str]
    series: Sequence[Series]
    clock: bool = False
    kind = "plot"

    @cached_property
    def _across(self) -> Floats:
        steps = np.array(
            [x.toordinal() if isinstance(x, date) else n for n, x in enumerate(self.x)]
        )
        across: Floats = (steps - steps[0] + 0.5) / (steps[-1] - steps[0] + 1) * WIDTH
        return across

    @cached_property
    def _levels(self) -> Floats:
        """Round values that enclose all the data."""
        drawn = [part for s in self.series for part in (s.values, s.high) if part is not None]
        drawn += [np.zeros(1) for s in self.series if s.style == "columns"]
        low, high = np.nanmin(np.concatenate(drawn)), np.nanmax(np.concatenate(drawn))
        rough = max(high - low, 1e-3 * abs(high), 1e-6) / Y_TICKS
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
        steps = np.array([5, 15, 30, 60, 120, 240, 360, 720]) if self.clock else steps
        step = steps[min(int(np.searchsorted(steps, rough)), len(steps) - 1)]
        first = np.floor(low / step)
        levels: Floats = np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step
        return levels

    @property
    def y_labels(self) -> list[str]:
        return [wording.clock(y) if self.clock else f"{y + 0:g}" for y in self._levels[::-1]]

    @property
    def x_labels(self) -> list[tuple[float, str]]:
        """Each with its place, in per cent of the width."""
        if not isinstance(self.x[0], date):
            return [(a / WIDTH * 100, str(x)) for a, x in zip(self._across, self.x, strict=True)]
        middles = (np.arange(X_TICKS) + 0.5) / X_TICKS * WIDTH
        nearest = sorted({int(np.abs(self._across - middle).argmin()) for middle in middles})
        return [(self._across[n] / WIDTH * 100, f"{self.x[n]:%d %b %y}") for n in nearest]

    @property
    def grid(self) -> str:
        return "".join(f"M0 {y:.0f}H{WIDTH}" for y in np.linspace(0, HEIGHT, len(self._levels)))

    @property
    def column_width(self) -> float:
        return 1.2 * float(self._across[0])

    def _points(self, values: Floats) -> list[str]:
        down = np.interp(values, self._levels[[0, -1]], [HEIGHT, 0])
        return [f"{x:.1f} {y:.1f}" for x, y in zip(self._across, down, strict=True)]

    def path(self, series: Series) -> str:
        points, known = self._points(series.values), ~np.isnan(series.values)
        if series.high is not None:
            tops = self._points(series.high)
            return "".join(f"M{'L'.join(points[a:b] + tops[a:b][::-1])}Z" for a, b in runs(known))
        if series.style in ("line", "dashed"):
            return "".join(f"M{'L'.join(points[a:b])}" for a, b in runs(known))
        ground = self._points(np.zeros(len(known)))
        ends = [f"L{g}" if series.style == "columns" else "h0" for g in ground]
        return "".join(f"M{points[n]}{ends[n]}" for n in np.flatnonzero(known))


@dataclass(frozen=True)
class Bars:
    """A row for each label, with a bar for each series. None is left blank."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float | None]]
    kind = "bars"

    def percent(self, value: float) -> float:
        return (
            100 * max(value, 0) / max(1e-9, *(v or 0 for own in self.series.values() for v in own))
        )


class Dial(NamedTuple):
    date: date
    status: str
    shapes: Radar


@dataclass(frozen=True)
class Dials:
    title: str
    dials: Sequence[Dial]
    kind = "dials"


class TimetableRow(NamedTuple):
    """In clock minutes; the evening before is negative."""

    name: str
    low: float
    high: float
    actual: float


class DaySheet(NamedTuple):
    date: date
    costs: str
    deviations: Sequence[str]
    timetable: Sequence[TimetableRow]
    spans: dict[str, list[tuple[int, int]]]


@dataclass(frozen=True)
class DayPicker:
    """One day at a time, chosen from a row of dates."""

    title: str
    sheets: Sequence[DaySheet]
    kind = "day_picker"


Figure = Plot | Bars | Dials | DayPicker
