"""Copies of a labelled home as other kits of sensors would have seen it."""

from dataclasses import replace

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Ints
from hearthbeat.sources.events import SCHEMA, Recording, is_activity
from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, ROOMS, Home, Kind, Room, Sensor

KIT_BLIND_SECONDS = (30, 150)
QUICK_BLIND_SECONDS = (-20, 20)  # so half of the dense copies have none
MOST_SENSORS_LOST = 0.3
ROOM_LOST = ROOM_UNPLACED = 0.15
HALL_FOUND = 0.1  # for each sensor of the living room, which in a flat includes the hall


def _while_not_blind(times_us: Ints, blind_us: float) -> Flags:
    following = np.searchsorted(times_us, times_us + max(int(blind_us), 1)).tolist()
    kept, at = np.zeros(len(times_us), bool), 0
    while at < len(kept):
        kept[at], at = True, following[at]
    return kept


def refitted(recording: Recording, becomes: dict[str, Sensor], blind_s: float) -> Recording:
    """Each named sensor's firings go to the one that it `becomes`; the other sensors are gone.

    A motion sensor is blind for a while after it fires.
    """
    sensors = tuple(sorted(set(becomes.values()), key=lambda sensor: sensor.name))
    home = Home(recording.home.name, recording.home.timezone, sensors)
    names = {name: sensor.name for name, sensor in becomes.items()}
    fired = recording.events.filter(is_activity(recording.home), pl.col("sensor").is_in(names))
    parts, moving = [], home.names(MOVEMENT_KINDS)
    for own in fired.with_columns(pl.col("sensor").replace(names)).partition_by("sensor"):
        blind_us = blind_s * 1e6 * (own["sensor"][0] in moving)
        parts.append(own.filter(_while_not_blind(own["time"].dt.epoch("us").to_numpy(), blind_us)))
    return Recording(home, pl.concat([pl.DataFrame(schema=SCHEMA), *parts]).sort("time", "sensor"))


def shop_kit(recording: Recording, blind_s: float) -> Recording:
    """One motion sensor a room, and the entrance, which reports being opened."""
    becomes = {
        s.name: Sensor(
            s.zone.value, Kind.ENTRANCE if s.kind is Kind.ENTRANCE else Kind.MOTION, s.zone
        )
        for s in recording.home.sensors
        if s.kind is Kind.ENTRANCE or (s.kind in MOVEMENT_KINDS and s.room)
    }
    opened = replace(recording, events=recording.events.filter(pl.col("value") > 0))
    return refitted(opened, becomes, blind_s)


def another_kit(recording: Recording, rng: np.random.Generator, sparse: bool) -> Recording:
    """With sensors lost, slowed and placed less well, as they are in other people's homes."""
    lost, unplaced = (
        ROOMS[rng.integers(len(ROOMS))] if rng.random() < chance else None
        for chance in (ROOM_LOST, ROOM_UNPLACED)
    )
    loss, becomes = rng.uniform(0, MOST_SENSORS_LOST / (1 + sparse)), {}
    for sensor in recording.home.sensors:
        if sensor.kind not in ACTIVITY_KINDS or sensor.zone is lost:
            continue
        if sensor.kind is Kind.ENTRANCE:
            becomes[sensor.name] = sensor
        elif rng.random() > loss:
            in_hall = sensor.room is Room.LIVING and rng.random() < HALL_FOUND
            room = Room.OTHER if sensor.zone is unplaced else Room.HALL if in_hall else sensor.room
            becomes[sensor.name] = replace(sensor, room=room)
    if sparse:
        return shop_kit(refitted(recording, becomes, 0), rng.uniform(*KIT_BLIND_SECONDS))
    return refitted(recording, becomes, rng.uniform(*QUICK_BLIND_SECONDS))
