"""Whether the home can be seen at all. When it cannot, that is the alert."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Flags, Ints, runs
from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, Home
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US, NEVER_US, minute_marks
from hearthbeat.timeline.signals import Blank, Signals
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Audience, Notice, moment
from hearthbeat.watch.health.rounds import Rounds
from hearthbeat.watch.outages import Outage
from hearthbeat.wording import say

BLIND_FOR_US = HOUR_US  # longer than a restart or an update takes
REMEMBERED_US = 4 * DAY_US


@dataclass
class BlindSpell:
    began_us: int
    alert: Alert
    end_us: int = NEVER_US

    @property
    def told_us(self) -> int:
        return self.alert.time_us


@dataclass
class Sight:
    home: Home
    rounds: Rounds
    spells: list[BlindSpell] = field(default_factory=list)
    suspected: list[Outage] = field(default_factory=list)
    down_since_us: int | None = None

    @property
    def blanks(self) -> list[Blank]:
        numbers = range(len(self.home.sensors))
        return [
            Blank(n, spell.began_us + 1, spell.end_us) for spell in self.spells for n in numbers
        ]

    @property
    def open_alerts(self) -> list[Alert]:
        return [spell.alert for spell in self.spells if spell.end_us == NEVER_US]

    def _open(self, kind: AlertKind) -> BlindSpell | None:
        return next((s for s in self.spells if s.end_us == NEVER_US and s.alert.kind is kind), None)

    def _down(self, signals: Signals, minutes: Ints, until_us: int) -> Flags:
        """In which minutes no movement sensor is both available and heard from."""
        rounds, down = self.rounds, np.ones(len(minutes), bool)
        has_motion = any(self.home.sensors[n].kind in MOVEMENT_KINDS for n in rounds.records)
        fitted = signals.fitted(MOVEMENT_KINDS if has_motion else ACTIVITY_KINDS, until_us)
        if not has_motion:  # a record may begin with other sensors' rows
            down &= minutes >= min((signals.steps[n].times_us[0] for n in fitted), default=NEVER_US)
        for number in fitted:
            lapsed = ~signals.reporting(number, minutes)
            if (record := rounds.records.get(number)) and record.pulse.beats:
                lapsed |= record.pulse.lapsed(minutes, rounds.heard_from(signals, number, until_us))
            if not (down := down & lapsed).any():
                break
        if rounds.hub.beats:
            down |= rounds.hub.lapsed(minutes, rounds.heard_from_any(signals, until_us))
        return down

    def _moment(self, time_us: int) -> str:
        return moment(time_us, ZoneInfo(self.home.timezone))

    def _lose(self, kind: AlertKind, began_us: int, told_us: int, **told: object) -> Alert:
        message = say(f"blind.{kind}", since=self._moment(began_us), **told)
        self.spells.append(BlindSpell(began_us, Alert(told_us, kind, message, Audience.BOTH)))
        return self.spells[-1].alert

    def _regain(self, kind: AlertKind, time_us: int) -> list[Notice]:
        if not (spell := self._open(kind)):
            return []
        spell.end_us = time_us
        return [AllClear(time_us, spell.alert, say(f"clear.blind_{kind}"))]

    def _last_heard_us(self, signals: Signals, time_us: int) -> int:
        heard_us = self.rounds.heard_from_any(signals, time_us)
        return int(heard_us[-1]) if len(heard_us) else self.rounds.hub.heard_us

    def _follow_outages(
        self, signals: Signals, start_us: int, until_us: int, outages: Sequence[Outage]
    ) -> list[Notice]:
        """News of one may come late or not at all, and the home's own rows always end it."""
        self.suspected = [o for o in outages if not o.is_told and o.end_us >= start_us - DAY_US]
        told, notices = [o for o in outages if o.is_told and o.found_us < until_us], list[Notice]()

        def end_if_over() -> list[Notice]:
            if not (spell := self._open(AlertKind.OUTAGE)):
                return []
            heard_us = signals.heard_us[signals.heard_us.searchsorted(spell.told_us) :][:1].tolist()
            ends_us = [*heard_us, *(own.end_us for own in told if own.end_us >= spell.told_us)]
            end_us = max(min(ends_us, default=NEVER_US), start_us)
            return self._regain(AlertKind.OUTAGE, end_us) if end_us < until_us else []

        for outage in (own for own in told if own.end_us >= start_us):
            notices += end_if_over()
            told_us = max(outage.found_us, start_us)
            is_known = any(
                s.end_us > outage.heard_us and s.alert.kind is AlertKind.OUTAGE for s in self.spells
            )
            if not is_known and self._last_heard_us(signals, told_us) < outage.found_us:
                notices.append(
                    self._lose(AlertKind.OUTAGE, outage.heard_us, told_us, homes=outage.homes)
                )
        return notices + end_if_over()

    def _stays_down(self, signals: Signals, first_us: int, end_us: int) -> list[Notice]:
        self.down_since_us = began_us = self.down_since_us or first_us
        due_us = max(began_us + BLIND_FOR_US, first_us)
        for spell in self.spells:  # one that has been told says it all, while it lasts
            if spell.told_us <= due_us:
                due_us = max(due_us, spell.end_us + BLIND_FOR_US)
        if due_us >= end_us:
            return []
        if self.rounds.hub.beats:
            began_us = min(began_us, self._last_heard_us(signals, due_us))
        return [self._lose(AlertKind.SENSOR, began_us, due_us)]

    def _comes_up(self, time_us: int) -> list[Notice]:
        self.down_since_us = None
        return self._regain(AlertKind.SENSOR, time_us)

    def advance(
        self, signals: Signals, start_us: int, until_us: int, outages: Sequence[Outage]
    ) -> list[Notice]:
        """From `start_us` up to `until_us`, which lie within one round."""
        self.spells = [spell for spell in self.spells if spell.end_us > start_us - REMEMBERED_US]
        notices = self._follow_outages(signals, start_us, until_us, outages)
        if not len(minutes := minute_marks(start_us, until_us)):
            return notices
        down = self._down(signals, minutes, until_us)
        notices += [] if down[0] else self._comes_up(int(minutes[0]))
        for first, last in runs(down):
            end_us = int(minutes[last - 1]) + MINUTE_US
            notices += self._stays_down(signals, int(minutes[first]), end_us)
            notices += self._comes_up(end_us) if last < len(minutes) else []
        return notices
