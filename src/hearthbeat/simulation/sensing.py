"""What a shop-bought kit would report of a simulated life."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hearthbeat.activities.episodes import Activity
from hearthbeat.arrays import Floats, Ints
from hearthbeat.options import Kit
from hearthbeat.simulation.life import Life, Spell
from hearthbeat.simulation.personas import Persona
from hearthbeat.sources.home import Room

MOTION_SENSORS = {
    Room.BEDROOM: "Bedroom motion",
    Room.BATHROOM: "Bathroom motion",
    Room.KITCHEN: "Kitchen motion",
    Room.LIVING: "Living room motion",
    Room.HALL: "Hall motion",
}
LIGHT_SENSORS = {Room.BEDROOM: "Bedroom illuminance", Room.LIVING: "Living room illuminance"}
BLIND_MINUTES = 1.05
READING_MINUTES = {"vitals": 3, "light": 10, "battery": 1440}


def _rows(
    sensor: str, minutes: Floats | Sequence[float], values: Floats | str | None
) -> pl.DataFrame:
    value = (
        pl.Series(values).cast(pl.String)
        if isinstance(values, np.ndarray)
        else pl.lit(values, pl.String)
    )
    times = pl.DataFrame({"minute": np.asarray(minutes, float)})
    return times.with_columns(sensor=pl.lit(sensor), value=value)


class Sensing:
    """Rows have `minute`, `sensor` and `value`. A basic kit logs firings alone, as TIHM does."""

    def __init__(self, life: Life, persona: Persona, kit: Kit, rng: np.random.Generator) -> None:
        self._life, self._persona, self._kit, self._rng = life, persona, kit, rng
        self._starts = np.array([spell.start for spell in life.spells])

    def _movements(self) -> dict[Room, list[float]]:
        moves: dict[Room, list[float]] = {room: [] for room in MOTION_SENSORS}
        for spells in (self._life.spells, self._life.company):
            before = None
            for spell in spells:
                if spell.room:
                    count = self._rng.poisson(spell.moves_per_minute * (spell.end - spell.start))
                    moves[spell.room] += self._rng.uniform(spell.start, spell.end, count).tolist()
                if spell.room != before and spell.room:
                    moves[spell.room].append(spell.start + 0.15)
                    if before and self._rng.random() < 0.7:
                        moves[before].append(spell.start - 0.1)
                    if self._rng.random() < 0.6:
                        moves[Room.HALL].append(spell.start + 0.05)
                before = spell.room
        return moves

    def _motion(self, room: Room, moves: list[float]) -> list[pl.DataFrame]:
        noticed = self._rng.uniform(0.75, 1)  # each sensor has its own blind corners
        fired = [-np.inf]
        for minute in sorted(moves):
            if minute - fired[-1] > BLIND_MINUTES and self._rng.random() < noticed:
                fired.append(minute)
        return self._switching(MOTION_SENSORS[room], np.array(fired[1:]), 1.0, ("on", "off"))

    def _switching(
        self, sensor: str, minutes: Floats, lasting: Floats | float, words: tuple[str, str]
    ) -> list[pl.DataFrame]:
        if self._kit is Kit.BASIC:
            return [_rows(sensor, minutes, None)]
        at_start = _rows(sensor, self._starts[:1], words[1])
        return [
            at_start,
            _rows(sensor, minutes, words[0]),
            _rows(sensor, minutes + lasting, words[1]),
        ]

    def _door(self, sensor: str, uses: Sequence[float]) -> list[pl.DataFrame]:
        opened = np.sort(uses)
        opened = opened[np.diff(opened, prepend=-np.inf) > 0.4]
        open_for = self._rng.uniform(0.06, 0.3, len(opened))
        rows = self._switching(sensor, opened, open_for, ("open", "closed"))
        return rows if self._kit is Kit.FULL else [*rows, _rows(sensor, opened + open_for, None)]

    def _fridge_uses(self) -> list[float]:
        cooking = (spell for spell in self._life.spells if spell.activity is Activity.COOK)
        return [
            minute
            for spell in cooking
            for minute in self._rng.uniform(
                spell.start, spell.end, self._rng.poisson((spell.end - spell.start) / 6)
            )
        ]

    def _readings(self, kind: str) -> tuple[Floats, Ints]:
        """When a sensor reports, and the spell that each report falls in."""
        minutes = np.arange(
            self._starts[0], self._life.spells[-1].end, READING_MINUTES[kind], dtype=float
        )
        minutes += self._rng.uniform(0, 0.9, len(minutes))
        return minutes, np.searchsorted(self._starts, minutes, side="right") - 1

    def _bedside_radar(self) -> list[pl.DataFrame]:
        def in_bed(spell: Spell) -> bool:
            return spell.room is Room.BEDROOM and spell.activity is Activity.SLEEP

        there = np.array([spell.room is Room.BEDROOM for spell in self._life.spells])
        turns = np.flatnonzero(np.diff(there, prepend=not there[0]))
        words = np.where(there[turns], "on", "off")
        rows = [_rows("Bedroom radar presence", self._starts[turns] + 0.2, words)]
        minutes, spells = self._readings("vitals")
        lying = np.array(list(map(in_bed, self._life.spells)))[spells]
        reports = lying | np.roll(lying, 1)  # one reading of 0 once the bed is empty
        nights = ((minutes - minutes[0] + 720) // 1440).astype(int)
        for sensor, usual, noise in (
            ("Bedroom breathing rate", self._persona.breathing_rate, 1.1),
            ("Bedroom heart rate", self._persona.heart_rate, 3.5),
        ):
            tonight = self._rng.normal(usual, noise / 2, nights[-1] + 1)[nights]
            values = np.where(lying, self._rng.normal(tonight, noise), 0).round(1)
            rows.append(_rows(sensor, minutes[reports], values[reports]))
        return rows

    def _light(self, room: Room, midnight: float) -> pl.DataFrame:
        minutes, spells = self._readings("light")
        days, hours = np.divmod((minutes - midnight) / 60, 24)
        cloud = self._rng.lognormal(0, 0.5, int(days[-1]) + 2)[days.astype(int)]
        daylight = 320 * cloud * np.sin(np.pi * (hours - 6.5) / 13).clip(0)
        here = np.array([spell.room is room for spell in self._life.spells])[spells]
        asleep = np.array([spell.activity is Activity.SLEEP for spell in self._life.spells])[spells]
        curtains = np.where(asleep & (room is Room.BEDROOM), 0.02, 1)
        lux = (daylight * curtains + 90 * (here & ~asleep)) * self._rng.lognormal(
            0, 0.1, len(minutes)
        )
        lux = lux.round()
        changed = np.diff(lux, prepend=-1) != 0
        return _rows(LIGHT_SENSORS[room], minutes[changed], lux[changed].astype(int))

    def rows(self, midnight: float) -> pl.DataFrame:
        parts = [p for room, moves in self._movements().items() for p in self._motion(room, moves)]
        parts += self._door("Front door", self._life.door_uses)
        parts += self._door("Fridge door", self._fridge_uses())
        if self._kit is Kit.FULL:
            parts += [
                *self._bedside_radar(),
                *(self._light(room, midnight) for room in LIGHT_SENSORS),
            ]
            minutes, _ = self._readings("battery")
            charge = (96 - np.arange(len(minutes)) // 9 % 80).astype(int)
            parts.append(_rows("Hall motion battery", minutes, charge))
        return pl.concat(parts).sort("minute", maintain_order=True)
