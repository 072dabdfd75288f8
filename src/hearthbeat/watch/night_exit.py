"""Going out at an hour when this person does not."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.sources.home import ROOMS, Home, Room
from hearthbeat.timeline.frame import DAY, DAY_US, HOUR, MINUTE_US, clock_apart, clock_within
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, lasting, moment
from hearthbeat.watch.quiet_spells import HISTORY_DAYS
from hearthbeat.watch.signs import Signs
from hearthbeat.watch.silences import Silences
from hearthbeat.watch.stillness import StillnessWatch
from hearthbeat.wording import say

GONE_FOR_US, UP_WITHIN_US = 15 * MINUTE_US, 15 * MINUTE_US
NIGHT, DEAD_OF_NIGHT = (23 * HOUR, 5 * HOUR + 30), (30, 5 * HOUR)
ALIKE_MINUTES, DAYS_TO_KNOW = 90, 14
HABIT_SHARE, HABIT_NIGHTS = 0.2, 4


def _walked_to_the_door(firings: Signs, left_us: int) -> bool:
    """Otherwise it rattled, or somebody came in."""
    before = firings.since(left_us - UP_WITHIN_US)
    before = before.only(before.times_us <= left_us)
    indoors = ~before.at_door & (before.rooms != Room.ENTRANCE.row)
    return bool(before.at_door.any() and indoors[: before.at_door.argmax()].any())


def _left_us(silences: Silences, number: int) -> int | None:
    """The last sign on the way out: this one, or the one before if this may be a stray."""
    times_us, room = silences.signs.times_us, ROOMS[silences.signs.rooms[number]]
    if silences.is_leaving(number):
        return int(times_us[number])
    # The bedroom or bathroom is more likely somebody going back to bed.
    may_be_stray = room not in (Room.BEDROOM, Room.BATHROOM) and not silences.signs.by_hand[number]
    if may_be_stray and number and times_us[number] - times_us[number - 1] <= GONE_FOR_US:
        return int(times_us[number - 1]) if silences.is_leaving(number - 1) else None
    return None


def _nights_out(silences: Silences, left_us: int, clock: float) -> int:
    past = silences.past
    alike = past.known_at(np.array([left_us]))[0] & (past.began_us < left_us - DAY_US // 2)
    alike &= past.leaving & (clock_apart(past.clock - clock) <= ALIKE_MINUTES)
    return len(np.unique((past.clock[alike] + DAY / 2) // DAY))


@dataclass
class NightExitWatch:
    home: Home
    open: Alert | None = None

    def _moment(self, time_us: int) -> str:
        return moment(time_us, ZoneInfo(self.home.timezone))

    def _alert(self, silences: Silences, number: int, left_us: int) -> Alert | None:
        due_us, clock = (
            int(silences.signs.times_us[number]) + GONE_FOR_US,
            silences.signs.clock[number],
        )
        nights = _nights_out(silences, left_us, clock)
        days = min((left_us - silences.first_us) // DAY_US, HISTORY_DAYS)
        if DEAD_OF_NIGHT[0] <= clock % DAY < DEAD_OF_NIGHT[1]:
            is_usual = nights >= max(HABIT_NIGHTS, HABIT_SHARE * days)
        else:
            is_usual = nights > 0 or days < DAYS_TO_KNOW
        if is_usual:
            return None
        key = "usual.learning" if days < 2 else "usual.nights" if nights else "usual.no_nights"
        told = {"since": self._moment(left_us), "length": lasting(due_us - left_us)}
        message = say("alert.night-exit", usual=say(key, count=nights, days=days), **told)
        return Alert(due_us, AlertKind.NIGHT_EXIT, message)

    def _clear(self, sure: Silences, until_us: int) -> list[Notice]:
        if not (alert := self.open):
            return []
        if (back_us := sure.first_after(alert.time_us)) >= until_us:
            return []
        self.open = None
        return [AllClear(back_us, alert, say("clear.night-exit", time=self._moment(back_us)))]

    def advance(self, stillness: StillnessWatch, start_us: int, until_us: int) -> list[Notice]:
        sure, notices = stillness.sure, list[Notice]()
        own = sure if self.home.tells_pet_apart else stillness.firings
        first, last = own.signs.times_us.searchsorted(
            (start_us - GONE_FOR_US, until_us - GONE_FOR_US)
        )
        gone = np.diff(own.signs.times_us[first:], append=until_us)[: last - first] > GONE_FOR_US
        for number in first + np.flatnonzero(
            gone & clock_within(own.signs.clock[first:last], NIGHT)
        ):
            left_us = _left_us(own, number)
            if left_us and _walked_to_the_door(stillness.firings.signs, left_us):
                notices += self._clear(sure, left_us + 1)
                if not self.open and (alert := self._alert(own, number, left_us)):
                    self.open = alert
                    notices.append(alert)
        return notices + self._clear(sure, until_us)
