"""The alerts that would have been sent, and how soon a collapse would be noticed."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat import wording
from hearthbeat.judge import JudgedDay
from hearthbeat.timeline.frame import HOUR
from hearthbeat.views.figures import Plot, Series
from hearthbeat.watch.alerts import AlertKind, Audience, lasting, moment
from hearthbeat.watch.delays import hours_to_notice
from hearthbeat.watch.stillness import StillnessWatch
from hearthbeat.wording import say

DAYS_FOR_A_RATE = 14
DAY_HOURS = slice(8, 20)


class SentAlert(NamedTuple):
    time: str
    kind: AlertKind
    audience: Audience
    message: str
    ending: str


class AlertList(NamedTuple):
    summary: str
    alerts: list[SentAlert]  # newest first


class DelayView(NamedTuple):
    plot: Plot
    typical: str


def alert_list(judged: Sequence[JudgedDay], zone: ZoneInfo) -> AlertList:
    endings = {
        clear.alert: say(
            "alerts.ended",
            length=lasting(clear.time_us - clear.alert.time_us),
            message=clear.message,
        )
        for day in judged
        for clear in day.all_clears
    }
    alerts = [alert for day in judged for alert in day.alerts]
    sent = [
        SentAlert(moment(a.time_us, zone), a.kind, a.audience, a.message, endings.get(a, ""))
        for a in reversed(alerts)
    ]
    if not sent:
        return AlertList(say("alerts.none", count=len(judged)), sent)
    kinds = Counter(say(f"alert_kind.{alert.kind}").lower() for alert in alerts).most_common()
    listed = ", ".join(say("alerts.of_kind", kind=kind, count=count) for kind, count in kinds)
    summary = say("alerts.count", count=len(sent), days=len(judged), kinds=listed)
    if len(judged) >= DAYS_FOR_A_RATE:
        summary += " " + say("alerts.rate", rate=30 * len(sent) / len(judged))
    return AlertList(summary, sent)


def _about(hours: float) -> str:
    return wording.duration(round(hours * 4) / 4 * HOUR)


def delay_view(stillness: StillnessWatch, has_pet: bool) -> DelayView | None:
    still, stirring = (hours_to_notice(own) for own in (stillness.firings, stillness.sure))
    daytime, night = still[:, DAY_HOURS], np.delete(still, DAY_HOURS, axis=1)
    if np.isnan(daytime).all() or np.isnan(night).all():
        return None
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # hours never seen
        low, middle, high = np.nanpercentile(still, (10, 50, 90), axis=0)
        with_strays = np.fmax(np.nanmedian(stirring, axis=0), middle)
    series = [
        Series(say("trends.band"), "band", low, high),
        Series(say("delays.still"), "columns", middle),
        Series(say("delays.pet" if has_pet else "delays.strays"), "dashed", with_strays),
    ]
    hours = [wording.clock(hour * HOUR) if hour % 4 == 0 else "" for hour in range(24)]
    worst = int(np.nanargmax(middle))
    typical = say(
        "delays.typical",
        day=_about(float(np.nanmedian(daytime))),
        night=_about(float(np.nanmedian(night))),
        worst=wording.clock(worst * HOUR + HOUR / 2),
        longest=_about(middle[worst]),
    )
    return DelayView(Plot(say("delays.title"), hours, series), typical)
