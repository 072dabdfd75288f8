"""One alert for each silence that outlasts this person's usual ones for the time of day.

A silence after the entrance was used may be an outing, so it is given longer and worded as one,
but it alarms too: a fall just after coming home looks the same.
"""

from dataclasses import dataclass, field
from datetime import datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat import wording
from hearthbeat.options import Sensitivity
from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, ROOMS, Room
from hearthbeat.sources.plans import Plans
from hearthbeat.timeline.arrays import Flags, Ints
from hearthbeat.timeline.entrances import on_the_way_out
from hearthbeat.timeline.frame import DAY, HOUR, MINUTE_US, from_us, to_us
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert, AlertKind

MARGIN_MINUTES = {Sensitivity.NORMAL: 150, Sensitivity.HIGH: 60}
SHORTEST_NOTED_MINUTES = 30
LONGEST_USUAL_MINUTES = 13 * HOUR
SHORTEST_USUAL_OUTING_MINUTES = 4 * HOUR
SIMILAR_TIME_MINUTES = 90
SIMILAR_OUTING_TIME_MINUTES = 4 * HOUR
HISTORY_US = 42 * DAY * MINUTE_US
LEARNING_US = 10 * DAY * MINUTE_US
# Until the home's own silences are known: four hours by day, and from the evening until 09:00.
FIRST_DAYS_MINUTES = 4 * HOUR
FIRST_NIGHTS = (20 * HOUR, 9 * HOUR)


class Silence(NamedTuple):
    began_us: int
    clock: int  # the minute of the day at which it began
    room: Room
    after_entrance: bool


@dataclass
class SilenceWatch:
    zone: ZoneInfo
    sensitivity: Sensitivity
    plans: Plans
    checked_until_us: int = 0
    _first_us: int | None = None
    _entrance_used_us: int = 0
    _open: Silence | None = None
    _alerted: bool = False
    # A row for each recent silence: when it began, its clock, room, after_entrance and minutes.
    _past: Ints = field(default_factory=lambda: np.empty((0, 5), np.int64))

    def advance(self, signals: Signals, entrances: Flags, until_us: int) -> list[Alert]:
        """The alerts due from where the last call stopped up to `until_us`."""
        times, sensors = signals.activity(self.checked_until_us, until_us)
        self.checked_until_us = until_us
        alerts = self._check(signals, int(times[0]) if len(times) else until_us)
        if not len(times):
            return alerts
        self._first_us = self._first_us or int(times[0])
        self._close(int(times[0]))
        rooms = np.array([sensor.zone.row for sensor in signals.home.sensors])[sensors]
        at_door = entrances[sensors]
        leaving = on_the_way_out(times, rooms, at_door, self._entrance_used_us)
        self._entrance_used_us = int(times[at_door].max(initial=self._entrance_used_us))
        long_gaps = np.flatnonzero(np.diff(times) >= SHORTEST_NOTED_MINUTES * MINUTE_US)
        for n in (*long_gaps, len(times) - 1):
            began = from_us(times[n], self.zone)
            self._open = Silence(
                began_us=int(times[n]),
                clock=began.hour * HOUR + began.minute,
                room=ROOMS[rooms[n]],
                after_entrance=bool(leaving[n]),
            )
            ended = n + 1 < len(times)
            alerts += self._check(signals, int(times[n + 1]) if ended else until_us)
            if ended:
                self._close(int(times[n + 1]))
        return alerts

    def _close(self, ended_us: int) -> None:
        if silence := self._open:
            minutes = (ended_us - silence.began_us) // MINUTE_US
            if SHORTEST_NOTED_MINUTES <= minutes <= LONGEST_USUAL_MINUTES:
                recent = self._past[self._past[:, 0] > ended_us - HISTORY_US]
                row = (*silence[:2], silence.room.row, silence.after_entrance, minutes)
                self._past = np.vstack([recent, row])
        self._open, self._alerted = None, False

    def _is_learning(self, silence: Silence) -> bool:
        return silence.began_us - (self._first_us or 0) < LEARNING_US

    def _usual_minutes(self, silence: Silence, sees_bed: bool) -> int:
        _, clock, room, after_entrance, minutes = self._past.T
        apart = np.abs((clock - silence.clock + DAY // 2) % DAY - DAY // 2)
        alike = (apart <= SIMILAR_TIME_MINUTES) & (after_entrance == 0)
        # Going to bed would have shown, so a night's length does not excuse this silence.
        on_the_floor = sees_bed and silence.room is Room.BATHROOM and not silence.after_entrance
        if on_the_floor:
            alike &= room == silence.room.row
        if silence.after_entrance:
            alike |= (apart <= SIMILAR_OUTING_TIME_MINUTES) & (after_entrance == 1)
        lengths: list[int] = sorted(minutes[alike].tolist())
        # The longest may itself have been a mishap, so it does not set the limit.
        usual = [lengths[-2] if len(lengths) > 1 else SHORTEST_NOTED_MINUTES]
        if silence.after_entrance:
            usual.append(SHORTEST_USUAL_OUTING_MINUTES)
        if self._is_learning(silence):
            at_night = silence.clock >= FIRST_NIGHTS[0] or silence.clock < FIRST_NIGHTS[1]
            until_morning = (FIRST_NIGHTS[1] - silence.clock) % DAY
            usual += [FIRST_DAYS_MINUTES, until_morning if at_night and not on_the_floor else 0]
        return max(usual)

    def _expected_back_us(self, silence: Silence) -> int:
        """The end of a declared absence that this silence began. A later one may be a return."""
        left = from_us(silence.began_us, self.zone).date()
        ends = (period.last for period in self.plans.away if period.first == left)
        last = max(ends, default=None) if silence.after_entrance else None
        return to_us(datetime.combine(last, time.max, self.zone)) + 1 if last else 0

    def _check(self, signals: Signals, still_silent_us: int) -> list[Alert]:
        silence, margin = self._open, MARGIN_MINUTES[self.sensitivity]
        if not silence or self._alerted or still_silent_us - silence.began_us < margin * MINUTE_US:
            return []
        moving = signals.reporting_at(MOVEMENT_KINDS, silence.began_us)
        usual = self._usual_minutes(silence, sees_bed=any(s.zone is Room.BEDROOM for s in moving))
        due_us = silence.began_us + (usual + margin) * MINUTE_US
        due_us = max(due_us, self._expected_back_us(silence))
        if due_us >= still_silent_us:
            return []
        self._alerted = True
        kind = AlertKind.NOT_BACK if silence.after_entrance else AlertKind.STILLNESS
        if not signals.reporting_at(ACTIVITY_KINDS, due_us):
            kind = AlertKind.SENSOR
        message = wording.say(
            f"alert.{kind}",
            since=wording.moment(from_us(silence.began_us, self.zone)),
            length=wording.duration((due_us - silence.began_us) / MINUTE_US),
            place=wording.say(f"in.{silence.room}"),
            usual=wording.say(
                "alert.still_learning" if self._is_learning(silence) else "alert.usual",
                usual=wording.duration(usual),
            ),
        )
        return [Alert(due_us, kind, message)]
