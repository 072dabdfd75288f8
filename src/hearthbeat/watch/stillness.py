"""One alert for a silence that goes on too long, and an all-clear at a sure sign of life.

A silence is followed for each `Proof`, so that stray firings or a pet can put the alert off but not
prevent it. One after the entrance alarms too: a fall just after coming home looks like an outing.
"""

from datetime import datetime, time
from zoneinfo import ZoneInfo

from hearthbeat.arrays import Ints
from hearthbeat.options import Sensitivity
from hearthbeat.sources.home import ROOMS, Home
from hearthbeat.timeline.frame import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    NEVER_US,
    from_us,
    offset_us,
    to_us,
)
from hearthbeat.watch.alerts import Alert, AllClear, Notice, moment
from hearthbeat.watch.limits import patience_for
from hearthbeat.watch.quiet_spells import HISTORY_DAYS, SELDOM
from hearthbeat.watch.sight import Sight
from hearthbeat.watch.signs import Proof, Signs
from hearthbeat.watch.silence_words import SilenceWords
from hearthbeat.watch.silences import Silence, Silences
from hearthbeat.watch.survival import StillnessModel
from hearthbeat.wording import say

GRACE_US = 2 * HOUR_US  # once the home can be seen again
ISOLATED_FIRINGS = 2  # and one more for each hour
STIRS_FOR_US, UP_AGAIN_FOR_US = 15 * MINUTE_US, 6 * HOUR_US
SAME_EPISODE_US = 18 * HOUR_US
BUSY_FIRINGS, BUSY_WITHIN_US = 20, 12 * HOUR_US  # more than strays
SPELLS_TO_KNOW, NEARLY = 20, 0.75


class StillnessWatch:
    def __init__(self, home: Home, sensitivity: Sensitivity, model: StillnessModel) -> None:
        self._home, self._zone = home, ZoneInfo(home.timezone)
        self._has_pet = home.tells_pet_apart
        self.silences = [
            Silences(p, patience_for(p, sensitivity, self._has_pet), model) for p in Proof
        ]
        self.firings, self.walks = self.silences[Proof.FIRING], self.silences[Proof.WALK]
        self.sure = self.silences[Proof.PERSON] if self._has_pet else self.walks
        self.open: dict[Proof, Alert] = {}  # by the proof that will end it

    def left_us(self, time_us: int) -> int | None:
        """When they went out, if no more than isolated firings, or a pet, have been seen since."""
        left_us, leaving = self.sure.last_before(time_us)
        return (
            left_us if leaving and (self._has_pet or self._only_strays(left_us, time_us)) else None
        )

    def _only_strays(self, since_us: int, until_us: int) -> bool:
        allowed = ISOLATED_FIRINGS + (until_us - since_us) / HOUR_US
        return self.firings.count(since_us, until_us) <= allowed

    def _expected_back_us(self, silence: Silence, due_us: int) -> int:
        """The end of a declared absence, after leaving on its first day. Later may be a return."""
        if not self._home.plans.away:
            return 0
        # Strays do not end it. More than that does, even where it could be the pet.
        left_us, leaving = self.silences[max(silence.proof, Proof.WALK)].last_before(
            silence.began_us
        )
        if silence.proof <= Proof.WALK:
            leaving &= self._only_strays(
                left_us, silence.began_us if silence.proof is Proof.FIRING else due_us
            )
        left = from_us(left_us, self._zone).date()
        ends = [period.last for period in self._home.plans.away if period.first == left and leaving]
        return to_us(datetime.combine(max(ends), time.max, self._zone)) + 1 if ends else 0

    def _once_seen_again_us(self, silence: Silence, due_us: int, sight: Sight) -> int:
        """Only one blind spell gives grace, or a run of them would put the alert off for good."""
        for outage in sight.suspected:
            due_us = outage.end_us if outage.found_us <= due_us < outage.end_us else due_us
        during = (s for s in sight.spells if s.told_us <= due_us and s.end_us > silence.began_us)
        if not (spell := next(during, None)):
            return due_us
        if spell.end_us == NEVER_US:
            return NEVER_US
        if not silence.is_timed:  # a day without the bathroom must be a day that was seen
            due_us += spell.end_us - max(spell.began_us, silence.began_us)
        clock = (spell.end_us + offset_us(spell.end_us, self._zone)) / MINUTE_US
        usual = self.silences[silence.proof].past.usual_rest_minutes(spell.told_us, clock)
        return max(due_us, spell.end_us + int(usual) * MINUTE_US + GRACE_US)

    def due_us(self, silence: Silence, sight: Sight) -> int:
        due_us = silence.began_us + int(silence.limit_minutes) * MINUTE_US
        # The night on which the clocks go back is an hour longer.
        due_us += max(offset_us(silence.began_us, self._zone) - offset_us(due_us, self._zone), 0)
        due_us = max(due_us, self._expected_back_us(silence, due_us))
        if silence.proof is not Proof.FIRING:  # until something fires, it is the plain silence
            if (fired_us := self.firings.first_after(silence.began_us)) == NEVER_US:
                return NEVER_US
            stirs_for_us = STIRS_FOR_US if silence.is_timed else UP_AGAIN_FOR_US
            due_us = max(due_us, fired_us + stirs_for_us)
        return self._once_seen_again_us(silence, due_us, sight)

    def next_due_us(self, now_us: int, sight: Sight) -> int:
        """If nothing fires from now on."""
        latest = (own.latest() for own in self.silences[: self.sure.proof + 1])
        dues_us = (self.due_us(silence, sight) for silence in latest if silence)
        coming_us = min((due_us for due_us in dues_us if due_us >= now_us), default=NEVER_US)
        return NEVER_US if self.sure.proof in self.open else coming_us

    def _is_news(self, silence: Silence, ended_by: Proof) -> bool:
        """An episode that nothing has ended must not swallow the day on which everything stops."""
        if not silence.is_timed:  # it adds nothing to an alert that has come since it began
            return all(p > ended_by and a.time_us < silence.began_us for p, a in self.open.items())
        if not (told := self.open.get(ended_by)):
            return True
        since_us = max(told.time_us + SAME_EPISODE_US, silence.began_us - BUSY_WITHIN_US)
        return (
            silence.proof is Proof.FIRING
            and self.firings.count(since_us, silence.began_us) >= BUSY_FIRINGS
        )

    def _clear(self, until_us: int) -> list[Notice]:
        notices: list[Notice] = []
        for proof, alert in list(self.open.items()):
            signs = self.silences[proof].signs.since(alert.time_us + 1)
            if len(signs.times_us) and signs.times_us[0] < until_us:
                del self.open[proof]
                back_us, place = int(signs.times_us[0]), say(f"in.{ROOMS[signs.rooms[0]]}")
                key = "clear.by_hand" if signs.by_hand[0] else "clear.movement"
                message = say(key, time=moment(back_us, self._zone), place=place)
                notices.append(AllClear(back_us, alert, message))
        return notices

    def _is_telling(self, silence: Silence) -> bool:
        """A day without a door or the bathroom counts only where such days do not happen."""
        if silence.is_timed:
            return True
        past = self.silences[silence.proof].past
        indoors = ~past.leaving & (past.began_us < silence.began_us)
        indoors &= past.began_us > silence.began_us - HISTORY_DAYS * DAY_US
        shares = past.minutes[indoors] / silence.limit_minutes
        nearly, over = ((shares > NEARLY) & (shares <= 1)).sum(), (shares > 1).sum()
        return bool(len(shares) >= SPELLS_TO_KNOW and nearly < SELDOM and over < 2 * SELDOM)

    def advance(
        self,
        signs: Signs,
        proofs: Ints,
        span_us: tuple[int, int],
        sight: Sight,
        words: SilenceWords,
    ) -> list[Notice]:
        """`signs` are those of the span, which starts where the last one ended."""
        firsts = [own.take(signs.only(proofs >= own.proof), sight.spells) for own in self.silences]
        overdue = [
            (due_us, silence)
            for own, first in zip(self.silences, firsts, strict=True)
            for silence, until_us in own.long_ones(first, span_us[1])
            if span_us[0] <= (due_us := self.due_us(silence, sight)) < until_us
            and self._is_telling(silence)
        ]
        notices: list[Notice] = []
        for due_us, silence in sorted(
            overdue, key=lambda pair: (pair[0], not pair[1].is_timed, not pair[1].leaving)
        ):
            notices += self._clear(due_us)
            ended_by = max(silence.proof, self.sure.proof)
            if self._is_news(silence, ended_by):
                self.open[ended_by] = words.alert(silence, due_us, self.left_us(due_us))
                notices.append(self.open[ended_by])
        return notices + self._clear(span_us[1])
