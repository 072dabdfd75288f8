"""An entrance left open. It takes a sensor that reports closing as well as opening."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from hearthbeat.timeline.frame import MINUTE_US, from_us
from hearthbeat.timeline.signals import Rows
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, lasting, moment
from hearthbeat.watch.usual_lengths import UsualLengths
from hearthbeat.wording import say

LEAST_LIMIT_US = 30 * MINUTE_US
AIRING_US, AIRING_HOURS = 60 * MINUTE_US, range(8, 20)


@dataclass
class OpenDoorWatch:
    name: str
    zone: ZoneInfo = field(repr=False)
    open: Alert | None = None
    _usual: UsualLengths = field(default_factory=UsualLengths)
    _reports_closing: bool = False
    _opened_us: int = 0
    _known_open_us: int = 0  # 0 while the sensor is unavailable

    def _overdue(self, until_us: int) -> list[Notice]:
        if self.open or not self._known_open_us or until_us - self._opened_us < LEAST_LIMIT_US:
            return []
        by_day = from_us(self._opened_us, self.zone).hour in AIRING_HOURS
        due_us = self._usual.due_us(self._opened_us, AIRING_US if by_day else LEAST_LIMIT_US)
        if (due_us := max(due_us, self._known_open_us)) >= until_us:
            return []
        since, length = moment(self._opened_us, self.zone), lasting(due_us - self._opened_us)
        usual = self._usual.described("door", self._opened_us)
        message = say("alert.door-open", sensor=self.name, since=since, length=length, usual=usual)
        self.open = Alert(due_us, AlertKind.DOOR_OPEN, message)
        return [self.open]

    def _closed(self, time_us: int) -> list[Notice]:
        if self._opened_us:
            self._usual.learn(self._opened_us, time_us)
        alert, self.open, self._opened_us, self._reports_closing = self.open, None, 0, True
        if not alert:
            return []
        message = say("clear.door-open", sensor=self.name, time=moment(time_us, self.zone))
        return [AllClear(time_us, alert, message)]

    def advance(self, rows: Rows, start_us: int, until_us: int) -> list[Notice]:
        rows, notices = rows.between(start_us, until_us), list[Notice]()
        if not (self._reports_closing or (rows.values == 0).any()):
            return []
        for time_us, value in zip(rows.times_us.tolist(), rows.values.tolist(), strict=True):
            notices += self._overdue(time_us)
            if value > 0 and self._reports_closing:
                self._opened_us = self._opened_us or time_us
                self._known_open_us = self._known_open_us or time_us
            else:
                self._known_open_us = 0
            if value == 0:
                notices += self._closed(time_us)
        return notices + self._overdue(until_us)
