"""One alert for a silence that goes on too long, and an all-clear at a sure sign of life.

A silence is followed for each `Proof`, so that stray firings or a pet can put
the alert off but not prevent it. A silence after the entrance was used is worded as an outing,
but alarms too: a fall just after coming home looks the same.
"""

from collections.abc import Callable
from datetime import datetime, time
from zoneinfo import ZoneInfo

from hearthbeat.options import Sensitivity
from hearthbeat.sources.home import ROOMS, Home
from hearthbeat.timeline.arrays import Ints
from hearthbeat.timeline.frame import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    NEVER_US,
    from_us,
    offset_us,
    to_us,
)
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice, lasting, moment
from hearthbeat.watch.quiet_spells import HISTORY_DAYS, SELDOM
from hearthbeat.watch.sight import Sight
from hearthbeat.watch.signs import Proof, Signs
from hearthbeat.watch.silences import Silence, Silences, patience_for
from hearthbeat.watch.survival import StillnessModel
from hearthbeat.wording import duration, say

GRACE_US = 2 * HOUR_US  # once the home can be seen again
ISOLATED_FIRINGS = 2  # and one more for each hour
STIRS_FOR_US, UP_AGAIN_FOR_US = 15 * MINUTE_US, 6 * HOUR_US
SPELLS_TO_KNOW, NEARLY = 20, 0.75


class StillnessWatch:
    def __init__(self, home: Home, sensitivity: Sensitivity, model: StillnessModel) -> None:
        self._home, self._zone = home, ZoneInfo(home.timezone)
        self.silences = [Silences(p, patience_for(p, sensitivity, home.pet), model) for p in Proof]
        self.sure = self.silences[Proof.PERSON if home.pet else Proof.WALK]
        self.open: dict[Proof, Alert] = {}  # by the proof that will end it

    def _is_timed(self, silence: Silence) -> bool:
        """By the model. The others are last resorts, with a fixed limit."""
        return self.silences[silence.proof].patience.urgency > 0

    def _sure_before(self, time_us: int) -> tuple[int, bool]:
        """The last sure sign, and whether it was on the way out."""
        times_us = self.sure.signs.times_us
        last = int(times_us.searchsorted(time_us, "right")) - 1
        return (int(times_us[last]), self.sure.is_leaving(last)) if last >= 0 else (0, False)

    def left_us(self, time_us: int) -> int | None:
        """When they went out, if no more than isolated firings, or a pet, have been seen since."""
        left_us, leaving = self._sure_before(time_us)
        first, last = self.silences[0].signs.times_us.searchsorted((left_us, time_us), "right")
        isolated = last - first <= ISOLATED_FIRINGS + (time_us - left_us) / HOUR_US
        return left_us if leaving and (self._home.pet or isolated) else None

    def _expected_back_us(self, silence: Silence) -> int:
        """The end of a declared absence, after leaving on its first day. Later may be a return."""
        if not self._home.plans.away:
            return 0
        is_surest = silence.proof >= self.sure.proof
        left_us, leaving = (
            (silence.began_us, silence.leaving)
            if is_surest
            else self._sure_before(silence.began_us)
        )
        left = from_us(left_us, self._zone).date()
        last = max(
            (p.last for p in self._home.plans.away if p.first == left and leaving), default=None
        )
        return to_us(datetime.combine(last, time.max, self._zone)) + 1 if last else 0

    def due_us(self, silence: Silence, sight: Sight) -> int:
        due_us = silence.began_us + int(silence.limit_minutes) * MINUTE_US
        # The night on which the clocks go back is an hour longer.
        due_us += max(offset_us(silence.began_us, self._zone) - offset_us(due_us, self._zone), 0)
        due_us = max(due_us, self._expected_back_us(silence))
        if silence.proof is not Proof.FIRING:  # until something fires, it is the plain silence
            fired_us = self.silences[Proof.FIRING].signs.since(silence.began_us + 1).times_us
            stirs_for_us = STIRS_FOR_US if self._is_timed(silence) else UP_AGAIN_FOR_US
            due_us = max(due_us, int(fired_us[:1].min(initial=NEVER_US)) + stirs_for_us)
            if due_us >= NEVER_US:
                return NEVER_US
        for outage in sight.suspected:
            due_us = outage.end_us if outage.found_us <= due_us < outage.end_us else due_us
        for spell in sight.spells:
            if spell.told_us <= due_us and spell.end_us > silence.began_us:
                if spell.end_us == NEVER_US:
                    return NEVER_US
                clock = (spell.end_us + offset_us(spell.end_us, self._zone)) / MINUTE_US
                usual = self.silences[silence.proof].past.usual_rest_minutes(spell.told_us, clock)
                due_us = max(due_us, spell.end_us + int(usual) * MINUTE_US + GRACE_US)
        return due_us

    def next_due_us(self, now_us: int, sight: Sight) -> int:
        """If nothing fires from now on."""
        latest = (own.latest() for own in self.silences[: self.sure.proof + 1])
        dues_us = (self.due_us(silence, sight) for silence in latest if silence)
        coming_us = min((due_us for due_us in dues_us if due_us >= now_us), default=NEVER_US)
        return NEVER_US if self.sure.proof in self.open else coming_us

    def _alert(self, silence: Silence, due_us: int, equipment: str) -> Alert:
        left_us = self.left_us(due_us)
        is_out = silence.leaving and silence.proof in (Proof.FIRING, self.sure.proof)
        is_out &= silence.proof is Proof.FIRING or left_us is not None
        kind = AlertKind.NOT_BACK if is_out else AlertKind.STILLNESS
        proof = silence.proof.name.lower()
        proof = "pet" if self._home.pet and silence.proof is Proof.PERSON else proof
        told = {
            "since": moment(silence.began_us, self._zone),
            "length": lasting(due_us - silence.began_us),
            "place": say(f"in.{silence.room}"),
        }
        if not self._is_timed(silence):
            usual = say("usual.daily")
        elif silence.usual_minutes is None:
            usual = say("usual.learning")
        else:
            key = "usual.outing" if silence.leaving else "usual.quiet"
            usual = say(
                key if silence.usual_minutes else f"{key}_none",
                usual=duration(silence.usual_minutes),
            )
        if is_out:
            doubt = say("or.out")
        else:
            doubt = (
                say("or.strays", since=moment(left_us, self._zone))
                if left_us
                else say(f"or.{proof}")
            )
        parts = say(f"{kind}.{proof}", **told), usual, doubt, equipment, say("or.check")
        return Alert(due_us, kind, " ".join(filter(None, parts)))

    def _clear(self, until_us: int) -> list[Notice]:
        notices: list[Notice] = []
        for proof, alert in list(self.open.items()):
            signs = self.silences[proof].signs.since(alert.time_us + 1)
            if len(signs.times_us) and signs.times_us[0] < until_us:
                del self.open[proof]
                back_us, place = int(signs.times_us[0]), say(f"in.{ROOMS[signs.rooms[0]]}")
                key = "clear.by_hand" if signs.by_hand[0] else "clear.movement"
                notices.append(
                    AllClear(
                        back_us, alert, say(key, time=moment(back_us, self._zone), place=place)
                    )
                )
        return notices

    def _is_telling(self, silence: Silence) -> bool:
        """A day without a door or the bathroom counts only where such days do not happen."""
        if self._is_timed(silence):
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
        equipment_at: Callable[[int, Silence], str],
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
        for due_us, silence in sorted(overdue, key=lambda pair: (pair[0], not pair[1].leaving)):
            notices += self._clear(due_us)
            ended_by = max(silence.proof, self.sure.proof)
            is_told = (p <= ended_by or a.time_us > silence.began_us for p, a in self.open.items())
            if not any(is_told):
                self.open[ended_by] = self._alert(silence, due_us, equipment_at(due_us, silence))
                notices.append(self.open[ended_by])
        return notices + self._clear(span_us[1])
