"""The silences between one kind of sign of life, and how long each may last."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hearthbeat.options import Sensitivity
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.arrays import Flags, Floats, Ints
from hearthbeat.timeline.frame import DAY, DAY_US, HOUR, MINUTE_US
from hearthbeat.watch.quiet_spells import HISTORY_DAYS, QuietSpells, clock_apart
from hearthbeat.watch.sight import BlindSpell
from hearthbeat.watch.signs import Proof, Signs
from hearthbeat.watch.silence_inputs import silence_inputs
from hearthbeat.watch.survival import StillnessModel, best_limit_minutes, outlasting

RECALLED_DAYS = 14  # of signs, for showing what the limits have been
LEARNING_US = 7 * DAY_US
# Set so that homes the model never saw get the false alarms that docs/validation.md states.
URGENCY = {Sensitivity.NORMAL: 1.5e-7, Sensitivity.HIGH: 7e-7}
SHORTEST_MINUTES = {Sensitivity.NORMAL: 90, Sensitivity.HIGH: 60}
DAYTIME, BY_DAY, IN_THE_BATHROOM, WHEN_OUT = (8 * HOUR, 20 * HOUR), 1.25, 2.0, 1.3
SHORTEST_OUTING_MINUTES, LONGEST_OUTING_MINUTES = 3 * HOUR, 10 * HOUR
NIGHT_ENDS, LATE_OUTING_MINUTES = 5 * HOUR, 3 * HOUR
KNOWN_AFTER_US, NEAR_MINUTES, PAST_LONGEST_MINUTES = 14 * DAY_US, 3 * HOUR, 150
BATHROOM_MINUTES, LAST_MEAL = 3 * HOUR, 17 * HOUR
FIRST_DAYS_US, FIRST_DAYS_MINUTES, FIRST_NIGHTS = 4 * DAY_US, 3 * HOUR, (20 * HOUR, 9 * HOUR)
PAST_USUAL_SHARE, PAST_USUAL_MINUTES = 1.05, (15, 60)


class Patience(NamedTuple):
    urgency: float
    within: tuple[int, int]  # minutes


def patience_for(proof: Proof, sensitivity: Sensitivity, has_pet: bool) -> Patience:
    """All but the first wait longer, because what goes on firing is mostly the person."""
    urgency = URGENCY[sensitivity]
    if proof is Proof.FIRING:
        return Patience(urgency, (SHORTEST_MINUTES[sensitivity], 14 * HOUR))
    if proof is Proof.WALK:
        return Patience(urgency / 4, (4 * HOUR, 16 * HOUR))
    if proof is Proof.BATHROOM:
        return Patience(0, (DAY, DAY))
    return (
        Patience(urgency, (4 * HOUR, 18 * HOUR)) if has_pet else Patience(0, (36 * HOUR, 36 * HOUR))
    )


class Silence(NamedTuple):
    proof: Proof
    began_us: int
    room: Room
    leaving: bool
    usual_minutes: float | None  # None while the routine is being learned
    limit_minutes: float


@dataclass
class Silences:
    proof: Proof
    patience: Patience
    model: StillnessModel
    signs: Signs = field(default_factory=Signs.none)
    past: QuietSpells = field(default_factory=lambda: QuietSpells.between(Signs.none()))
    first_us: int = 0
    _latest: Silence | None = None

    def take(self, signs: Signs, blind: Sequence[BlindSpell]) -> int:
        """Returns the number of the sign that began the silence which was under way."""
        if len(self.signs.times_us):
            kept_from_us = self.signs.times_us[-1] - (RECALLED_DAYS + 1) * DAY_US
            self.signs = self.signs.since(kept_from_us)
            oldest = self.past.began_us.searchsorted(kept_from_us - (HISTORY_DAYS + 2) * DAY_US)
            self.past = self.past.only(slice(oldest, None))
        under_way = max(len(self.signs.times_us) - 1, 0)
        if len(signs.times_us):
            self.first_us = self.first_us or int(signs.times_us[0])
            self.signs = self.signs.then(signs)
            lately, skipped = self._lately(under_way)
            ended = QuietSpells.between(lately, under_way - skipped)
            for spell in blind:
                ends_us = ended.began_us + ended.minutes * MINUTE_US
                ended.credible[(ended.began_us < spell.end_us) & (ends_us > spell.told_us)] = False
            self.past = self.past.then(ended)
        return under_way

    def _lately(self, number: int) -> tuple[Signs, int]:
        """Enough signs to tell who was leaving from that one on, and how many were skipped."""
        skipped = int(self.signs.times_us.searchsorted(self.signs.times_us[number] - 5 * MINUTE_US))
        return self.signs.only(slice(skipped, None)), skipped

    def is_leaving(self, number: int) -> bool:
        lately, skipped = self._lately(number)
        return bool(lately.only(slice(number - skipped + 1)).leaving[-1])

    def _usual(self, asked: Ints) -> tuple[Floats, Flags]:
        """The usual length of each, and which follow the entrance."""
        (lately, skipped), signs = self._lately(asked[0]), self.signs
        out = lately.leaving[asked - skipped]
        began = signs.times_us[asked], signs.clock[asked], signs.rooms[asked]
        return self.past.usual_minutes(*began, out), out

    def _ceilings(self, asked: Ints) -> Floats:
        """However long other homes rest, this one's own longest rests bound the wait."""
        began_us, past = self.signs.times_us[asked], self.past
        rests = np.where(past.known_at(began_us) & ~past.leaving, past.minutes, 0)
        near = clock_apart(self.signs.clock[asked, None] - past.clock) < NEAR_MINUTES
        ceilings = np.ceil(rests.max(axis=1, where=near, initial=0)) + PAST_LONGEST_MINUTES
        # Where leaving the bathroom always shows, a silence there is no unseen walk to bed.
        shows = rests.max(axis=1, where=past.rooms == Room.BATHROOM.row, initial=0) <= HOUR
        in_there = shows & (self.signs.rooms[asked] == Room.BATHROOM.row)
        ceilings[in_there] = ceilings[in_there].clip(max=BATHROOM_MINUTES)
        return np.where(began_us - self.first_us >= KNOWN_AFTER_US, ceilings, np.inf)

    def _limits(self, asked: Ints, out: Flags) -> Floats:
        urgency, within = self.patience
        if not urgency:
            return np.full(len(asked), float(within[1]))
        clock, rooms = self.signs.clock[asked] % DAY, self.signs.rooms[asked]
        weights = np.where((clock >= DAYTIME[0]) & (clock < DAYTIME[1]), BY_DAY, 1)
        weights *= np.where(out, WHEN_OUT, np.where(rooms == Room.BATHROOM.row, IN_THE_BATHROOM, 1))
        inputs = silence_inputs(self.signs, asked, self.past, self.first_us)
        limits = best_limit_minutes(outlasting(self.model, inputs), urgency * weights, within)
        until_night = np.maximum((DAY - clock) * (clock >= NIGHT_ENDS), LATE_OUTING_MINUTES)
        outing = limits.clip(SHORTEST_OUTING_MINUTES, LONGEST_OUTING_MINUTES)
        if self.proof is not Proof.FIRING:
            return limits
        return np.minimum(
            np.where(out, outing, limits), np.where(out, until_night, self._ceilings(asked))
        )

    def _first_floors(self, asked: Ints, out: Flags) -> Floats:
        """In many homes nothing fires all night, and the first nights cannot show that."""
        until_morning = (FIRST_NIGHTS[1] - self.signs.clock[asked]) % DAY
        evening = FIRST_NIGHTS[0] if self.proof < Proof.PERSON else LAST_MEAL
        in_bed = until_morning <= (FIRST_NIGHTS[1] - evening) % DAY
        in_bed &= ~out & (self.signs.rooms[asked] != Room.BATHROOM.row)
        is_first = self.signs.times_us[asked] - self.first_us < FIRST_DAYS_US
        floors: Floats = np.maximum(until_morning * in_bed, FIRST_DAYS_MINUTES) * is_first
        return floors

    def after(self, asked: Ints, lasted_minutes: Floats | None = None) -> list[Silence]:
        """The silences after these signs. Given their lengths, only those that may be too long."""
        usual, out = self._usual(asked)
        # Whatever other homes show, what keeps happening in this one is no cause for alarm.
        floors = usual * PAST_USUAL_SHARE + PAST_USUAL_MINUTES[self.proof > Proof.FIRING]
        if self.signs.times_us[asked[0]] - self.first_us < FIRST_DAYS_US:
            floors = np.maximum(floors, self._first_floors(asked, out))
        if lasted_minutes is not None:
            long = lasted_minutes > floors
            asked, usual, out, floors = asked[long], usual[long], out[long], floors[long]
        if not len(asked):
            return []
        limits = np.maximum(self._limits(asked, out), np.ceil(floors))
        columns = self.signs.times_us[asked], self.signs.rooms[asked], out, usual, limits
        return [
            Silence(
                self.proof,
                began_us,
                ROOMS[room],
                leaving,
                usual if began_us - self.first_us >= LEARNING_US else None,
                limit,
            )
            for began_us, room, leaving, usual, limit in zip(
                *(c.tolist() for c in columns), strict=True
            )
        ]

    def latest(self) -> Silence | None:
        """The one under way."""
        times_us = self.signs.times_us
        if len(times_us) and not (self._latest and self._latest.began_us == times_us[-1]):
            (self._latest,) = self.after(np.array([len(times_us) - 1]))
        return self._latest

    def long_ones(self, first: int, until_us: int) -> list[tuple[Silence, int]]:
        """From the sign numbered `first` on, each with when it was last known to go on."""
        ends_us = np.append(self.signs.times_us[first + 1 :], until_us)
        minutes = (ends_us - self.signs.times_us[first:]) / MINUTE_US
        long = np.flatnonzero(minutes > self.patience.within[0])
        if not len(long):
            return []
        began_us = self.signs.times_us[first + long].tolist()
        ended = dict(zip(began_us, ends_us[long].tolist(), strict=True))
        return [(own, ended[own.began_us]) for own in self.after(first + long, minutes[long])]
