"""Breathing or heart rate outside this person's range for half an hour."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat import wording
from hearthbeat.sources.home import VITAL_KINDS, Kind
from hearthbeat.timeline.arrays import Flags, Floats, Ints
from hearthbeat.timeline.frame import MINUTE_US, minute_marks
from hearthbeat.timeline.signals import EXPIRY_US, Signals
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, moment
from hearthbeat.wording import say

WINDOW_MINUTES, MEASURED_MINUTES, OUTSIDE_SHARE = 30, 24, 0.9
MARGINS = {Kind.RESPIRATION: 2, Kind.HEART_RATE: 6}
ANYONE = {Kind.RESPIRATION: (8, 28), Kind.HEART_RATE: (40, 120)}  # until their own is known

Ranges = dict[Kind, tuple[float, float]]


def readings(signals: Signals, kind: Kind, minutes: Ints) -> Floats:
    """NaN where the radar sees nobody, or has frozen on its last value."""
    values = np.full(len(minutes), np.nan)
    for number in signals.fitted(frozenset({kind}), int(minutes[-1]) + 1):
        values = np.fmax(values, signals.steps[number].at(minutes, EXPIRY_US[kind]))
    return np.where(values > 0, values, np.nan)


def _in_window(flags: Flags) -> Ints:
    return np.convolve(flags.astype(int), np.ones(WINDOW_MINUTES, int), "valid")


@dataclass
class VitalsWatch:
    """Both going astray together is one episode, which ends when neither is."""

    zone: ZoneInfo = field(repr=False)
    open: Alert | None = None
    _astray: set[Kind] = field(default_factory=set)

    def _alert(
        self, kind: Kind, now_us: int, window: Floats, own: tuple[float, float] | None
    ) -> Alert:
        usual = say("usual.learning")
        if own:
            usual = say("usual.range", usual=wording.between(*(str(round(edge)) for edge in own)))
        since = moment(now_us - (WINDOW_MINUTES - 1) * MINUTE_US, self.zone)
        seen = say(f"vitals.{kind}", rate=round(float(np.nanmedian(window))), since=since)
        return Alert(now_us, AlertKind.VITALS, say("alert.vitals", seen=seen, usual=usual))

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
                firsts = np.flatnonzero(np.diff(holds, prepend=False) & holds)
                turns += [(first, not is_astray, kind) for first in firsts.tolist()]
        notices: list[Notice] = []
        for first, is_back, kind in sorted(turns):
            now_us = int(minutes[first + WINDOW_MINUTES - 1])
            self._astray = self._astray - {kind} if is_back else self._astray | {kind}
            if self._astray and not self.open:
                self.open = self._alert(
                    kind, now_us, values[kind][first : first + WINDOW_MINUTES], ranges.get(kind)
                )
                notices.append(self.open)
            elif self.open and not self._astray:
                notices.append(AllClear(now_us, self.open, say("clear.vitals")))
                self.open = None
        return notices
