"""All the watches of one home. However the time is cut up, they raise the same alerts."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Flags
from hearthbeat.options import Sensitivity
from hearthbeat.sources.home import CONTACT_KINDS, Home
from hearthbeat.timeline.signals import Blank, Signals
from hearthbeat.watch.alerts import Alert, Notice, in_order
from hearthbeat.watch.bathroom import BathroomWatch
from hearthbeat.watch.health.cases import Health
from hearthbeat.watch.health.rounds import Rounds, next_round_us
from hearthbeat.watch.night_exit import NightExitWatch
from hearthbeat.watch.open_door import OpenDoorWatch
from hearthbeat.watch.outages import Outage
from hearthbeat.watch.sight import Sight
from hearthbeat.watch.signs import SignReader
from hearthbeat.watch.silence_words import SilenceWords
from hearthbeat.watch.stillness import StillnessWatch
from hearthbeat.watch.survival import StillnessModel
from hearthbeat.watch.vitals import Ranges, VitalsWatch


class HomeWatch:
    """Its size does not grow with the history, and it looks back at most 18 hours into events."""

    def __init__(
        self, home: Home, first_us: int, sensitivity: Sensitivity, model: StillnessModel
    ) -> None:
        self.home, self.zone, self.now_us = home, ZoneInfo(home.timezone), first_us
        rounds = Rounds(home, first_us)
        self.health, self.sight = Health(home, rounds), Sight(home, rounds)
        self.stillness = StillnessWatch(home, sensitivity, model)
        self._round_us = next_round_us(first_us, self.zone)
        self._reader = SignReader(home)
        self._night_exit, self.bathroom = NightExitWatch(home), BathroomWatch(home)
        self._vitals = VitalsWatch(self.zone)
        self._doors: dict[int, OpenDoorWatch] = {}

    @property
    def blanks(self) -> list[Blank]:
        return self.health.blanks + self.sight.blanks

    @property
    def open_alerts(self) -> tuple[Alert, ...]:
        """Those whose all-clear is still to come."""
        alerts = [self._night_exit.open, self.bathroom.open, *self._vitals.open.values()]
        alerts += [*self.stillness.open.values(), *(door.open for door in self._doors.values())]
        alerts += [*self.sight.open_alerts, *self.health.open_alerts]
        return tuple(sorted({alert for alert in alerts if alert}))

    def _check_equipment(
        self, signals: Signals, until_us: int, outages: Sequence[Outage]
    ) -> list[Notice]:
        notices, start_us = list[Notice](), self.now_us
        while self._round_us <= until_us:
            notices += self.sight.advance(signals, start_us, self._round_us, outages)
            is_blind = bool(self.sight.down_since_us or self.sight.open_alerts)
            notices += self.health.check(signals, self._round_us, is_blind)
            start_us, self._round_us = self._round_us, next_round_us(self._round_us, self.zone)
        return notices + self.sight.advance(signals, start_us, until_us, outages)

    def advance(
        self,
        signals: Signals,
        until_us: int,
        entrances: Flags,
        ranges: Ranges,
        outages: Sequence[Outage],
    ) -> list[Notice]:
        """Take in what came before `until_us`, at most a day and a half on from the last call."""
        if until_us <= self.now_us:
            return []
        span, stillness = (self.now_us, until_us), self.stillness
        notices = self._check_equipment(signals, until_us, outages)
        firings = signals.without(self.health.chatter, *span).activity(*span)
        signs, proofs = self._reader.read(*firings, entrances)
        words = SilenceWords(signals, self.health)
        notices += stillness.advance(signs, proofs, span, self.sight, words)
        notices += self._night_exit.advance(stillness, *span)
        notices += self.bathroom.advance(signals, signs, proofs, span)
        notices += self._vitals.advance(signals, ranges, *span)
        for number in np.flatnonzero(entrances).tolist():
            sensor = self.home.sensors[number]
            if sensor.kind in CONTACT_KINDS and number not in self._doors:
                self._doors[number] = OpenDoorWatch(sensor.name, self.zone)
        for number, door in self._doors.items():
            notices += door.advance(signals.rows[number], *span)
        self.now_us = until_us
        return in_order(notices)
