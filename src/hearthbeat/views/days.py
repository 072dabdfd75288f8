"""Each day of a home, with all that the report shows of it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import isnan

import numpy as np
import polars as pl

from hearthbeat import wording
from hearthbeat.arrays import Floats
from hearthbeat.judge import JudgedDay
from hearthbeat.routine.day import Day
from hearthbeat.routine.drift import Drift
from hearthbeat.routine.markers import MARKERS
from hearthbeat.routine.usual import HISTORY_DAYS, Usual
from hearthbeat.timeline.frame import DAY, HOUR
from hearthbeat.verdict.decide import Status
from hearthbeat.verdict.reasons import amount, usual_range
from hearthbeat.watch.alerts import MORNING_KINDS, Audience

Spans = dict[str, list[tuple[int, int]]]  # activity → clock minutes, from and to


@dataclass(frozen=True)
class MarkerRow:
    name: str
    title: str
    seen: str
    usual: str


@dataclass(frozen=True)
class AlertView:
    date: date
    clock: str
    kind: str
    message: str


@dataclass(frozen=True)
class DayView:
    day: Day
    status: Status
    reasons: tuple[str, ...]
    provisional: bool
    case: date | None
    drifts: tuple[Drift, ...]
    spans: Spans
    alerts: list[AlertView]
    readings: str
    hourly: Floats
    earlier_hourly: Sequence[Floats]
    earlier_markers: Sequence[Floats]

    @property
    def date(self) -> date:
        return self.day.date

    @cached_property
    def markers(self) -> list[MarkerRow]:
        return _marker_rows(np.array(list(self.day.markers.values())), self.earlier_markers)

    @property
    def stands_out(self) -> bool:
        return self.status in (Status.UNUSUAL, Status.WATCH) or bool(self.alerts)

    @cached_property
    def covered_minutes(self) -> int:
        known = (
            s for activity, spans in self.spans.items() if activity != "unknown" for s in spans
        )
        return min(sum(end - start for start, end in known), DAY)


def _spans_by_date(episodes: pl.DataFrame) -> dict[date, Spans]:
    start, end = (
        pl.col(n).dt.replace_time_zone(None).dt.epoch("s") // 60 for n in ("start", "end")
    )
    midnight = pl.col("day") * DAY
    by_day = (
        episodes.with_columns(day=pl.int_ranges(start // DAY, (end - 1) // DAY + 1))
        .explode("day")
        .drop_nulls("day")
        .group_by("day", "activity", maintain_order=True)
        .agg((start - midnight).clip(0), (end - midnight).clip(upper_bound=DAY))
        .cast({"day": pl.Date})
    )
    spans: dict[date, Spans] = defaultdict(dict)
    for day, activity, starts, ends in by_day.iter_rows():
        spans[day][activity] = list(zip(starts, ends, strict=True))
    return spans


def _alerts_by_date(alerts: pl.DataFrame) -> dict[date, list[AlertView]]:
    """Those for a carer, without the morning's, which repeat a day's verdict or a trend."""
    for_carer = pl.col("audience") != Audience.TECHNICIAN
    urgent = alerts.filter(for_carer, ~pl.col("kind").is_in(MORNING_KINDS))
    by_date = defaultdict(list)
    for time, kind, message in urgent.select("time", "kind", "message").iter_rows():
        clock = wording.clock(time.hour * HOUR + time.minute)
        by_date[time.date()].append(AlertView(time.date(), clock, kind, message))
    return by_date


def _readings_by_date(readings: pl.DataFrame) -> dict[date, str]:
    """The day's last of each."""
    last = readings.group_by(pl.col("time").dt.date(), "sensor").last().sort("sensor")
    by_date = defaultdict(list)
    for day, sensor, value in last.select("time", "sensor", "value").iter_rows():
        by_date[day].append(f"{sensor} {round(value, 1):g}")
    return {day: "; ".join(own) for day, own in by_date.items()}


def _marker_rows(values: Floats, earlier: Sequence[Floats]) -> list[MarkerRow]:
    usual = Usual(np.array(earlier or [values]))
    columns = np.array([values, usual.low, usual.high]).tolist()
    return [
        MarkerRow(
            marker.name,
            wording.say(f"marker.{marker.name}"),
            amount(value, marker.unit),
            "" if isnan(low) else usual_range(low, high, marker.unit),
        )
        for marker, value, low, high in zip(MARKERS, *columns, strict=True)
        if not isnan(value)
    ]


def day_views(
    judged: Sequence[JudgedDay],
    episodes: pl.DataFrame,
    raised: pl.DataFrame,
    spot: pl.DataFrame | None = None,
) -> list[DayView]:
    """Each day stands beside what was usual before it, as its verdict did."""
    spans, alerts = _spans_by_date(episodes), _alerts_by_date(raised)
    earlier_markers: deque[Floats] = deque(maxlen=HISTORY_DAYS)
    earlier_hourly: deque[Floats] = deque(maxlen=HISTORY_DAYS)
    readings, views = {} if spot is None else _readings_by_date(spot), []
    for item in judged:
        day, values = item.day, np.array(list(item.day.markers.values()))
        hourly = np.where(np.isnan(day.hourly_counts[-1]), np.nan, day.active_minutes[-1])
        if item.starts_afresh:
            earlier_markers.clear()
            earlier_hourly.clear()
        views.append(
            DayView(
                day=day,
                status=item.verdict.status,
                reasons=item.verdict.reasons,
                provisional=item.verdict.provisional,
                case=item.case,
                drifts=item.drifts,
                spans=spans[day.date],
                alerts=alerts[day.date],
                earlier_markers=tuple(earlier_markers),
                readings=readings.get(day.date, ""),
                hourly=hourly,
                earlier_hourly=tuple(earlier_hourly),
            )
        )
        if item.learned:
            earlier_markers.append(values)
            earlier_hourly.append(hourly)
    return views
