"""Trends as charts and sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hearthbeat import wording
from hearthbeat.routine.drift import Drift
from hearthbeat.routine.markers import Unit
from hearthbeat.routine.trends import Contrast, Trend
from hearthbeat.verdict.reasons import amount
from hearthbeat.verdict.slow_change import describe_drift
from hearthbeat.views.figures import Plot, Series
from hearthbeat.wording import say

MOVEMENT = "movement"  # its minutes add up over rooms, so it is shown against the first weeks
IN_HOURS = ("sleep_minutes", "outing_minutes")
OPEN_AT_FIRST = (MOVEMENT, "night_trips")


class TrendView(NamedTuple):
    plot: Plot
    drifts: list[str]
    patterns: list[str]
    is_open: bool


def _plot(trend: Trend) -> Plot:
    name, usual = trend.figure.name, trend.usual
    scale = 100 / max(trend.first, 1) if name == MOVEMENT else 1 / 60 if name in IN_HOURS else 1
    series = [
        Series(say("trends.band"), "band", usual.low * scale, usual.high * scale),
        Series(say("trends.days"), "points", trend.values * scale),
        Series(say("trends.line"), "line", usual.median * scale),
        Series(say("trends.first"), "dashed", np.full(len(trend.dates), trend.first * scale)),
    ]
    return Plot(say(f"trend.{name}"), trend.dates, series, clock=trend.figure.unit is Unit.CLOCK)


def _filled(key: str, found: Contrast, **values: object) -> str:
    if found.figure.name == MOVEMENT:
        percent = round(100 * abs(found.then / max(found.otherwise, 1) - 1))
        way = "trends.more" if found.then > found.otherwise else "trends.less"
        return say(key, tendency=say(way, percent=percent), **values)
    then, otherwise = (amount(value, found.figure.unit) for value in found[1:])
    tendency = say(f"tends.{found.figure.name}", then=then, otherwise=otherwise)
    return say(key, tendency=tendency, **values)


def trend_view(trend: Trend, drifts: Sequence[Drift]) -> TrendView:
    """`drifts` are all that the home has had."""
    name = trend.figure.name
    told = [
        say(
            "trends.noticed",
            day=wording.day_name(drift.noticed, "full"),
            drift=describe_drift(drift),
        )
        for drift in drifts
        if drift.figure == trend.figure
    ]
    patterns = [
        _filled("trends.weekday", found, weekday=wording.weekday(number, "long_weekdays"))
        for number, found in trend.weekdays.items()
    ]
    bad_days = say(f"bad_days.{name}")
    patterns += [_filled("trends.with", found, bad_days=bad_days) for found in trend.on_bad_days]
    return TrendView(_plot(trend), told, patterns, bool(told) or name in OPEN_AT_FIRST)
