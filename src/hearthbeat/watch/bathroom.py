"""A stay in the bathroom that goes on far past the usual.

It takes firings there, or a sensor that stays on. Silence alone may be an unseen walk back to bed,
and is left to the watch for stillness.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from operator import itemgetter
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Ints
from hearthbeat.sources.home import MOVEMENT_KINDS, Home, Room
from hearthbeat.timeline.frame import MINUTE_US
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, lasting, moment
from hearthbeat.watch.signs import Proof, Signs
from hearthbeat.watch.usual_lengths import UsualLengths
from hearthbeat.wording import say

LEAST_LIMIT_US, SAME_STAY_WITHIN_US = 45 * MINUTE_US, 20 * MINUTE_US
FIRINGS_TO_LEAVE = 2  # in a row outside: one may be a stray, or a sensor that sees in


class Seen(IntEnum):
    INSIDE = 0
    OUTSIDE = 1
    OFF = 2
    UNAVAILABLE = 3


@dataclass
class BathroomWatch:
    home: Home
    open: Alert | None = None
    _usual: UsualLengths = field(default_factory=UsualLengths)
    began_us: int = 0  # of the stay under way
    _seen_us: int = 0  # last known to be there
    _outside: int = 0  # firings since
    _report_off: set[int] = field(default_factory=set)  # sensors
    _on: set[int] = field(default_factory=set)

    def _moment(self, time_us: int) -> str:
        return moment(time_us, ZoneInfo(self.home.timezone))

    def _still_there(self, from_us: int, until_us: int) -> list[Notice]:
        """They are known to have been there for all of this time."""
        self._seen_us = until_us
        if self.open or until_us - self.began_us < LEAST_LIMIT_US:
            return []
        if (due_us := max(self._usual.due_us(self.began_us, LEAST_LIMIT_US), from_us)) >= until_us:
            return []
        told = {"since": self._moment(self.began_us), "length": lasting(due_us - self.began_us)}
        message = say("alert.bathroom", usual=self._usual.described("stay", self.began_us), **told)
        self.open = Alert(due_us, AlertKind.BATHROOM, message)
        return [self.open]

    def _end_stay(self) -> None:
        if self.began_us:
            self._usual.learn(self.began_us, self._seen_us)
        self.began_us = 0
        self._on.clear()

    def _fired_inside(self, time_us: int, sensor: int) -> list[Notice]:
        if not self.open and time_us - self._seen_us > SAME_STAY_WITHIN_US:
            self._end_stay()
        self.began_us, self._outside = self.began_us or time_us, 0
        self._on |= self._report_off & {sensor}
        return self._still_there(time_us, time_us + 1)

    def _fired_outside(self, time_us: int, proof: int) -> list[Notice]:
        self._outside += 1
        has_left = self._outside >= FIRINGS_TO_LEAVE
        # Once a carer has been told, strays will not do.
        if proof < Proof.PERSON and not (has_left and (proof >= Proof.WALK or not self.open)):
            return []
        self._end_stay()
        alert, self.open = self.open, None
        return (
            [AllClear(time_us, alert, say("clear.bathroom", time=self._moment(time_us)))]
            if alert
            else []
        )

    def _clearings(
        self, signals: Signals, start_us: int, until_us: int
    ) -> list[tuple[int, int, int, int]]:
        found = []
        for number, sensor in enumerate(self.home.sensors):
            if sensor.zone is Room.BATHROOM and sensor.kind in MOVEMENT_KINDS:
                rows = signals.rows[number].between(start_us, until_us)
                for seen, flags in (
                    (Seen.OFF, rows.values == 0),
                    (Seen.UNAVAILABLE, np.isnan(rows.values)),
                ):
                    found += [
                        (time_us, seen.value, number, 0)
                        for time_us in rows.times_us[flags].tolist()
                    ]
        return found

    def advance(
        self, signals: Signals, signs: Signs, proofs: Ints, span_us: tuple[int, int]
    ) -> list[Notice]:
        columns = signs.times_us, (signs.rooms != Room.BATHROOM.row) * 1, signs.sensors, proofs
        firings = zip(*(column.tolist() for column in columns), strict=True)
        notices: list[Notice] = []
        # By time alone, so that firings of one instant keep their order.
        for time_us, seen, sensor, proof in sorted(
            [*firings, *self._clearings(signals, *span_us)], key=itemgetter(0)
        ):
            if self._on:
                notices += self._still_there(self._seen_us, time_us)
            if seen == Seen.INSIDE:
                notices += self._fired_inside(time_us, sensor)
            elif seen == Seen.OUTSIDE:
                notices += self._fired_outside(time_us, proof) if self.began_us else []
            else:
                self._on.discard(sensor)
                self._report_off |= {sensor} if seen == Seen.OFF else set()
        return notices + (self._still_there(self._seen_us, span_us[1]) if self._on else [])
