"""What a carer is told of a silence: what was seen, what is usual, and what else it could be."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.sources.home import MOVEMENT_KINDS, VITAL_KINDS, Kind, Room
from hearthbeat.sources.rows import listed
from hearthbeat.timeline.frame import HOUR_US, minute_marks
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert, AlertKind, lasting, moment
from hearthbeat.watch.health.cases import Health
from hearthbeat.watch.signs import Proof
from hearthbeat.watch.silences import Silence
from hearthbeat.watch.vitals import readings
from hearthbeat.wording import duration, say

VITALS_RECALLED_US = 12 * HOUR_US


def occupied_room(signals: Signals, time_us: int) -> Room | None:
    """Where a presence sensor says that somebody is."""
    for number in signals.fitted(frozenset({Kind.PRESENCE}), time_us):
        if signals.reading(number, np.array([time_us]))[0] > 0:
            return signals.home.sensors[number].zone
    return None


def _usual(silence: Silence) -> str:
    if not silence.is_timed:
        return say("usual.daily")
    if silence.usual_minutes is None:
        return say("usual.learning")
    key = "usual.outing" if silence.leaving else "usual.quiet"
    if not silence.usual_minutes:
        return say(f"{key}_none")
    return say(key, usual=duration(silence.usual_minutes))


@dataclass(frozen=True)
class SilenceWords:
    signals: Signals
    health: Health

    def _moment(self, time_us: int) -> str:
        return moment(time_us, ZoneInfo(self.signals.home.timezone))

    def _equipment(self, silence: Silence, time_us: int) -> str:
        signals, sensors = self.signals, self.signals.home.sensors
        fitted = signals.fitted(MOVEMENT_KINDS | {Kind.ENTRANCE}, time_us)
        faulty, now = self.health.faulty_at(time_us), np.array([time_us])
        seen = {sensors[n].zone for n in fitted if n not in faulty and signals.reporting(n, now)[0]}
        if down := [sensors[number].name for number in fitted if sensors[number].zone not in seen]:
            return say("equipment.faulty", sensor=listed(down), count=len(down))
        if silence.proof is not Proof.FIRING:
            return ""
        heard_us = int(signals.heard_us[signals.heard_us.searchsorted(time_us) - 1])
        if time_us - heard_us < HOUR_US and heard_us - silence.began_us > HOUR_US / 2:
            return say("equipment.heard", time=self._moment(heard_us))
        return say("equipment.unknown")

    def _vitals(self, silence: Silence, time_us: int) -> str:
        minutes = minute_marks(max(silence.began_us, time_us - VITALS_RECALLED_US), time_us)
        measured = np.any([readings(self.signals, kind, minutes) > 0 for kind in VITAL_KINDS], 0)
        if not measured.any():
            return ""
        key = "radar.measuring" if measured[-1] else "radar.stopped"
        return say(key, time=self._moment(minutes[measured][-1]))

    def alert(self, silence: Silence, time_us: int, left_us: int | None) -> Alert:
        """`left_us` is when they went out, if only isolated firings or a pet were seen since."""
        is_out = silence.leaving and silence.is_timed
        is_out &= silence.proof is Proof.FIRING or left_us is not None
        kind = AlertKind.NOT_BACK if is_out else AlertKind.STILLNESS
        sign = (
            "pet"
            if silence.is_timed and silence.proof is Proof.PERSON
            else silence.proof.name.lower()
        )
        since, place = self._moment(silence.began_us), say(f"in.{silence.room}")
        if is_out and sign == "firing" and silence.room is not Room.ENTRANCE:
            sign = "indoors"
        seen = say(
            f"{kind}.{sign}", since=since, place=place, length=lasting(time_us - silence.began_us)
        )
        if room := occupied_room(self.signals, time_us):
            doubt = say("or.present", place=say(f"in.{room}"))
        elif is_out:
            doubt = say("or.out")
        else:
            doubt = say("or.strays", since=self._moment(left_us)) if left_us else say(f"or.{sign}")
        known = self._vitals(silence, time_us), self._equipment(silence, time_us)
        parts = seen, _usual(silence), doubt, *known, say("or.check")
        return Alert(time_us, kind, " ".join(filter(None, parts)))
