"""Breathing or heart rate outside this person's range for half an hour."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat import wording
from hearthbeat.arrays import Flags, Floats, Ints, runs
from hearthbeat.sources.home import VITAL_KINDS, Kind
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US, minute_marks
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, moment
from hearthbeat.wording import say

WINDOW_MINUTES, MEASURED_MINUTES, OUTSIDE_SHARE = 30, 24, 0.9
MARGINS = {Kind.RESPIRATION: 2, Kind.HEART_RATE: 6}
TOGETHER_WITHIN_US, SAME_EPISODE_WITHIN_US = 12 * HOUR_US, 2 * DAY_US
ANYONE = {Kind.RESPIRATION: (8, 28), Kind.HEART_RATE: (40, 120)}  # until their own is known

Ranges = dict[Kind, tuple[float, float]]


def readings(signals: Signals, kind: Kind, minutes: Ints) -> Floats:
    """NaN where the radar sees nobody, or has frozen on its last value."""
    values = np.full(len(minutes), np.nan)
    for number in signals.fitted(frozenset({kind}), int(minutes[-1]) + 1):
        values = np.fmax(values, signals.reading(number, minutes))
    return values


def _in_window(flags: Flags) -> Ints:
    return np.convolve(flags.astype(int), np.ones(WINDOW_MINUTES, int), "valid")


@dataclass
class VitalsWatch:
    """Both going astray together is one episode, which ends when neither is."""

    zone: ZoneInfo = field(repr=False)
    open: dict[Kind, Alert] = field(default_factory=dict)
    _astray_us: dict[Kind, int] = field(default_factory=dict)  # when each last was

    def _alert(
        self, kind: Kind, now_us: int, window: Floats, own: tuple[float, float] | None
    ) -> Alert:
        usual = say("usual.learning")
        if own:
            usual = say("usual.range", usual=wording.between(*(str(round(edge)) for edge in own)))
        since = moment(now_us - (WINDOW_MINUTES - 1) * MINUTE_US, self.zone)
        seen = say(f"vitals.{kind}", rate=round(float(np.nanmedian(window))), since=since)
        return Alert(now_us, AlertKind.VITALS, say("alert.vitals", seen=seen, usual=usual))

    def _back_in_range(self, kind: Kind, now_us: int) -> list[Notice]:
        alert = self.open.pop(kind, None)
        is_over = alert and alert not in self.open.values()
        return [AllClear(now_us, alert, say("clear.vitals"))] if alert and is_over else []

    def _gone_astray(self, kind: Kind, alert: Alert) -> list[Notice]:
        """An episode whose sensor stopped measuring never ends, and must not hide a new one."""
        if kind in self.open and alert.time_us - self._astray_us[kind] <= SAME_EPISODE_WITHIN_US:
            return []
        recent = (a for a in self.open.values() if alert.time_us - a.time_us <= TOGETHER_WITHIN_US)
        self.open[kind] = next(recent, alert)
        return [alert] if self.open[kind] is alert else []

    def advance(
        self, signals: Signals, ranges: Ranges, start_us: int, until_us: int
    ) -> list[Notice]:
        minutes = minute_marks(start_us - (WINDOW_MINUTES - 1) * MINUTE_US, until_us)
        if len(minutes) < WINDOW_MINUTES or not signals.fitted(frozenset(VITAL_KINDS), until_us):
            return []
        turns, values = [], {kind: readings(signals, kind, minutes) for kind in VITAL_KINDS}
        for kind, own in values.items():
            (low, high), margin = ranges.get(kind, ANYONE[kind]), MARGINS[kind] * (kind in ranges)
            measured = _in_window(~np.isnan(own))
            outside, inside = (
                (own < low - margin) | (own > high + margin),
                (own >= low) & (own <= high),
            )
            for is_astray, flags in ((True, outside), (False, inside)):
                holds = (measured >= MEASURED_MINUTES) & (
                    _in_window(flags) >= OUTSIDE_SHARE * measured
                )
                turns += [(first, is_astray, kind, last) for first, last in runs(holds)]
        ends_us, notices = minutes[WINDOW_MINUTES - 1 :].tolist(), list[Notice]()
        for first, is_astray, kind, last in sorted(turns):
            if is_astray:
                window = values[kind][first : first + WINDOW_MINUTES]
                notices += self._gone_astray(
                    kind, self._alert(kind, ends_us[first], window, ranges.get(kind))
                )
                self._astray_us[kind] = ends_us[last - 1]
            else:
                notices += self._back_in_range(kind, ends_us[first])
        return notices
