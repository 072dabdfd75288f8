"""The silences between one kind of sign of life, and how long each may last."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import DAY_US, MINUTE_US, NEVER_US
from hearthbeat.watch import limits
from hearthbeat.watch.limits import Beginnings, Patience
from hearthbeat.watch.quiet_spells import HISTORY_DAYS, LEARNING_US, QuietSpells
from hearthbeat.watch.sight import BlindSpell
from hearthbeat.watch.signs import Proof, Signs
from hearthbeat.watch.silence_inputs import silence_inputs
from hearthbeat.watch.survival import StillnessModel, outlasting

RECALLED_DAYS = 14  # of signs, for showing what the limits have been


class Silence(NamedTuple):
    proof: Proof
    began_us: int
    room: Room
    leaving: bool
    usual_minutes: float | None  # None while the routine is being learned
    limit_minutes: float
    is_timed: bool  # by the model, and no last resort


@dataclass
class Silences:
    proof: Proof
    patience: Patience
    model: StillnessModel
    signs: Signs = field(default_factory=Signs.none)
    past: QuietSpells = field(default_factory=lambda: QuietSpells.among(Signs.none()))
    first_us: int = 0
    _latest: Silence | None = None

    def take(self, signs: Signs, blind: Sequence[BlindSpell]) -> int:
        """Returns the number of the sign that began the silence which was under way."""
        if not len(signs.times_us):
            return max(len(self.signs.times_us) - 1, 0)
        self._forget_old()
        under_way = max(len(self.signs.times_us) - 1, 0)
        self.first_us = self.first_us or int(signs.times_us[0])
        self.signs = self.signs.then(signs)
        lately, skipped = self._lately(under_way)
        ended = QuietSpells.among(lately, under_way - skipped)
        for spell in blind:
            unseen = (ended.began_us < spell.end_us) & (ended.ended_us > spell.told_us)
            ended.credible[unseen] = False
        self.past = self.past.then(ended)
        return under_way

    def _forget_old(self) -> None:
        if len(self.signs.times_us):
            kept_from_us = self.signs.times_us[-1] - (RECALLED_DAYS + 1) * DAY_US
            self.signs = self.signs.since(kept_from_us)
            oldest = self.past.ended_us.searchsorted(kept_from_us - (HISTORY_DAYS + 2) * DAY_US)
            self.past = self.past.only(slice(oldest, None))

    def _lately(self, number: int) -> tuple[Signs, int]:
        """Enough signs to tell who was leaving from that one on, and how many were skipped."""
        skipped = int(self.signs.times_us.searchsorted(self.signs.times_us[number] - 5 * MINUTE_US))
        return self.signs.only(slice(skipped, None)), skipped

    def is_leaving(self, number: int) -> bool:
        lately, skipped = self._lately(number)
        return bool(lately.only(slice(number - skipped + 1)).leaving[-1])

    def last_before(self, time_us: int) -> tuple[int, bool]:
        """The latest sign by then, and whether it was on the way out."""
        last = int(self.signs.times_us.searchsorted(time_us, "right")) - 1
        return (int(self.signs.times_us[last]), self.is_leaving(last)) if last >= 0 else (0, False)

    def first_after(self, time_us: int) -> int:
        """The time of the next sign, or NEVER_US if there has been none."""
        later_us = self.signs.times_us[self.signs.times_us.searchsorted(time_us, "right") :]
        return int(later_us[0]) if len(later_us) else NEVER_US

    def count(self, after_us: int, until_us: int) -> int:
        first, last = self.signs.times_us.searchsorted((after_us, until_us), "right")
        return int(last - first)

    def _limits(self, asked: Ints, began: Beginnings) -> Floats:
        if not self.patience.urgency:
            return np.full(len(asked), float(self.patience.within[1]))
        inputs = silence_inputs(self.signs, asked, self.past, self.first_us)
        minutes = limits.modelled(began, outlasting(self.model, inputs), self.patience)
        is_plain = self.proof is Proof.FIRING
        return limits.bounded(began, minutes, self.past, self.first_us) if is_plain else minutes

    def after(self, asked: Ints, lasted_minutes: Floats | float = np.inf) -> list[Silence]:
        """The silences after these signs. Given their lengths, only those that may be too long."""
        (lately, skipped), signs = self._lately(asked[0]), self.signs
        out = lately.leaving[asked - skipped]
        began = Beginnings(signs.times_us[asked], signs.clock[asked], signs.rooms[asked], out)
        usual = self.past.usual_minutes(*began)
        floors = limits.floors(began, usual, self.patience, self.first_us)
        if not (long := lasted_minutes > floors).any():
            return []
        began = Beginnings._make([column[long] for column in began])
        minutes = np.maximum(self._limits(asked[long], began), floors[long])
        columns = began.times_us, began.rooms, began.leaving, usual[long], minutes
        return [
            Silence(
                proof=self.proof,
                began_us=began_us,
                room=ROOMS[room],
                leaving=leaving,
                usual_minutes=usual if began_us - self.first_us >= LEARNING_US else None,
                limit_minutes=limit,
                is_timed=self.patience.urgency > 0,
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
        if self._latest and began_us == [self._latest.began_us]:  # as at most ticks of a clock
            return [(self._latest, ended[self._latest.began_us])]
        found = self.after(first + long, minutes[long])
        self._latest = found[-1] if found else self._latest
        return [(own, ended[own.began_us]) for own in found]
