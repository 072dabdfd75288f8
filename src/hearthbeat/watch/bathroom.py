"""A stay in the bathroom that goes on far past the usual.

It takes firings there, or a sensor that stays on. Silence alone may be an unseen walk back to bed,
and is left to the watch for stillness.
"""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.sources.home import MOVEMENT_KINDS, Room
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, lasting, moment
from hearthbeat.watch.signs import Signs
from hearthbeat.watch.usual_lengths import UsualLengths
from hearthbeat.wording import say

LEAST_LIMIT_US, SAME_STAY_WITHIN_US = 45 * MINUTE_US, 20 * MINUTE_US
LONGEST_HELD_US = 12 * HOUR_US


@dataclass
class Occupancy:
    """When the bathroom's sensors say that somebody is in it, if they report `off` as well."""

    _reports_off_us: dict[int, int] = field(default_factory=dict)  # since when, by sensor

    def follow(self, signals: Signals, start_us: int, until_us: int) -> None:
        for number, sensor in enumerate(signals.home.sensors):
            is_used = sensor.zone is Room.BATHROOM and sensor.kind in MOVEMENT_KINDS
            if is_used and sensor.sign_of_life is not False and number not in self._reports_off_us:
                rows = signals.rows[number].between(start_us, until_us)
                if len(off_us := rows.times_us[rows.values == 0]):
                    self._reports_off_us[number] = int(off_us[0])

    def held_until_us(self, signals: Signals, fired_us: int, until_us: int) -> int:
        """How long a sensor that turned on at `fired_us` stayed on, as far as `until_us`."""
        for number in (n for n, since_us in self._reports_off_us.items() if since_us < fired_us):
            rows = signals.rows[number].between(fired_us, until_us)
            if len(rows.times_us) and rows.fired[0] and rows.times_us[0] == fired_us:
                return int(rows.times_us[~(rows.values > 0)].min(initial=until_us))
        return fired_us


@dataclass
class BathroomWatch:
    zone: ZoneInfo = field(repr=False)
    open: Alert | None = None
    _usual: UsualLengths = field(default_factory=UsualLengths)
    _occupancy: Occupancy = field(default_factory=Occupancy)
    _began_us: int = 0  # of the stay under way
    _seen_us: int = 0  # last known to be there
    _held_us: int = 0  # the firing whose sensor may still be on

    def _still_there(self, from_us: int, until_us: int) -> list[Notice]:
        """They are known to have been there for all of this time."""
        self._seen_us = max(self._seen_us, until_us)
        if self.open or until_us - self._began_us < LEAST_LIMIT_US:
            return []
        if (due_us := max(self._usual.due_us(self._began_us, LEAST_LIMIT_US), from_us)) >= until_us:
            return []
        since, length = moment(self._began_us, self.zone), lasting(due_us - self._began_us)
        message = say(
            "alert.bathroom",
            since=since,
            length=length,
            usual=self._usual.described(self._began_us),
        )
        self.open = Alert(due_us, AlertKind.BATHROOM, message)
        return [self.open]

    def _while_on(self, signals: Signals, until_us: int) -> list[Notice]:
        if not self._held_us:
            return []
        held_us = self._occupancy.held_until_us(signals, self._held_us, until_us)
        notices = self._still_there(self._held_us, held_us)
        self._held_us *= held_us == until_us and until_us - self._held_us < LONGEST_HELD_US
        return notices

    def _end_stay(self) -> None:
        if self._began_us:
            self._usual.learn(self._began_us, min(self._seen_us, self._began_us + LONGEST_HELD_US))
        self._began_us = self._held_us = 0

    def advance(self, signals: Signals, signs: Signs, start_us: int, until_us: int) -> list[Notice]:
        self._occupancy.follow(signals, start_us, until_us)
        inside, notices = signs.rooms == Room.BATHROOM.row, list[Notice]()
        telling = inside | np.concatenate(([True], inside[:-1]))[: len(inside)]
        for time_us, is_inside in zip(
            signs.times_us[telling].tolist(), inside[telling].tolist(), strict=True
        ):
            notices += self._while_on(signals, time_us)
            if not is_inside or time_us - self._seen_us > SAME_STAY_WITHIN_US:
                self._end_stay()
            if is_inside:
                self._began_us, self._held_us = self._began_us or time_us, time_us
                notices += self._still_there(time_us, time_us + 1)
            elif self.open:
                notices.append(
                    AllClear(
                        time_us, self.open, say("clear.bathroom", time=moment(time_us, self.zone))
                    )
                )
                self.open = None
        return notices + self._while_on(signals, until_us)
