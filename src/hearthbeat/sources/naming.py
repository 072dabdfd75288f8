"""Work out a sensor's kind and room from its name and its first values."""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from importlib.resources import files

from hearthbeat.sources.home import (
    ACTIVITY_KINDS,
    MEASURING_KINDS,
    MOVEMENT_KINDS,
    Kind,
    Room,
    Sensor,
)

CASAS_ID = r"^([A-Z]{1,4})\d{2,3}$"
ENTITY_ID = re.compile(r"([a-z_]+)\.[a-z0-9_]+")
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]+")
INNER_ROOMS = (Room.BEDROOM, Room.BATHROOM)


class Values(Enum):
    """What a sensor's rows hold."""

    ON_OFF = auto()  # or nothing at all
    OPEN_CLOSED = auto()
    NUMBERS = auto()
    WORDS = auto()


@cache
def _vocabulary() -> dict[str, dict[str, list[str] | str]]:
    path = files("hearthbeat.sources").joinpath("vocabulary.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _first_match(table: str, text: str) -> str | None:
    words = f" {' '.join(WORD_BREAK.sub(' ', text).lower().split())} "
    entries = _vocabulary()[table].items()
    return next((key for key, phrases in entries if any(f" {p} " in words for p in phrases)), None)


def _named_kind(name: str, hint: str, placed: bool) -> Kind | None:
    entity = ENTITY_ID.fullmatch(name.lower())
    domain = entity[1] if entity else None
    if domain in ("switch", "light"):
        return Kind.SWITCH
    if domain not in (None, "sensor", "binary_sensor"):
        return Kind.IGNORED
    if casas := re.match(CASAS_ID, name.upper()):
        if kind := _vocabulary()["casas"].get(casas[1]):
            return Kind(str(kind))
        return Kind(_first_match("kinds", name) or Kind.IGNORED)
    if kind := _first_match("kinds", f"{name} {hint}"):
        return Kind(kind)
    # Home Assistant has on/off entities for all manner of things that are no sign of life.
    return Kind.IGNORED if domain and not placed else None


def _kind(named: Kind | None, values: Values) -> Kind:
    if named in (Kind.BATTERY, Kind.SWITCH, Kind.IGNORED):
        return named
    if values is Values.NUMBERS:
        return named if named in MEASURING_KINDS else Kind.IGNORED
    if values is Values.WORDS:
        return Kind.IGNORED
    if values is Values.OPEN_CLOSED and (named is None or named in MOVEMENT_KINDS):
        return Kind.DOOR
    return named or Kind.MOTION


def room_named(name: str) -> Room | None:
    place = _first_match("rooms", name)
    return None if place in (None, "outdoors") else Room(str(place))


def describe(name: str, values: Values, hint: str = "") -> Sensor:
    """`hint` is whatever else the source says of the sensor, such as a room column."""
    place = _first_match("rooms", hint) or _first_match("rooms", name)
    room = room_named(hint) or room_named(name)
    named = _named_kind(name, hint, placed=place is not None)
    if named is Kind.SWITCH and values is Values.NUMBERS and "light" in name.lower():
        named = Kind.LIGHT
    kind = _kind(named, values)
    if kind is Kind.DOOR and (room is Room.ENTRANCE or place == "outdoors"):
        kind, room = Kind.ENTRANCE, Room.ENTRANCE
    elif kind is Kind.DOOR and room in INNER_ROOMS:
        kind = Kind.CONTACT
    elif place == "outdoors" and kind in ACTIVITY_KINDS | {Kind.LIGHT}:
        kind = Kind.IGNORED  # a fox in the garden is not the resident
    return Sensor(name, kind, room)
