"""Low batteries."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.timeline.frame import HOUR_US
from hearthbeat.timeline.signals import Rows
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Audience, Notice, moment
from hearthbeat.wording import say

LOW_PERCENT, FRESH_PERCENT, MOST_VOLTS = 15, 30, 5
LOW_FOR_US = 3 * HOUR_US  # a cold coin cell dips and recovers


@dataclass
class Battery:
    """It reports per cent, or `on` for low. Volts say nothing without knowing the cell."""

    name: str
    zone: ZoneInfo = field(repr=False)
    alert: Alert | None = None
    _highest: float = 0
    _level: float = 0
    _low_since_us: int | None = None

    @property
    def is_low(self) -> bool:
        return self._low_since_us is not None

    def _follow(self, time_us: int, level: float) -> None:
        self._highest, self._level = max(self._highest, level), level
        if self._highest <= 1:
            low = level > 0
        else:
            low = self._highest > MOST_VOLTS and level <= (
                FRESH_PERCENT if self.alert else LOW_PERCENT
            )
        self._low_since_us = (self._low_since_us or time_us) if low else None

    def check(self, rows: Rows, now_us: int) -> list[Notice]:
        known = ~np.isnan(rows.values)
        for row in zip(rows.times_us[known].tolist(), rows.values[known].tolist(), strict=True):
            self._follow(*row)
        if self._low_since_us is None:
            ended, self.alert = self.alert, None
            return (
                [AllClear(now_us, ended, say("clear.battery", sensor=self.name))] if ended else []
            )
        if self.alert or now_us - self._low_since_us < LOW_FOR_US:
            return []
        key = "fault.battery_level" if self._highest > 1 else "fault.battery"
        since = moment(self._low_since_us, self.zone)
        message = say(
            key, sensor=self.name, percent=round(self._level), since=since, low=LOW_PERCENT
        )
        self.alert = Alert(now_us, AlertKind.SENSOR, message, Audience.TECHNICIAN)
        return [self.alert]
