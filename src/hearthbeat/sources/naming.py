"""Work out a sensor's kind and room from its name and its first values."""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from itertools import chain

from hearthbeat.sources.home import (
    ACTIVITY_KINDS,
    MEASURING_KINDS,
    MOVEMENT_KINDS,
    VITAL_KINDS,
    Kind,
    Room,
    Sensor,
)
from hearthbeat.sources.languages import english_words

CASAS_ID = r"^([A-Z]{1,4})\d{2,3}$"
ENTITY_ID = re.compile(r"([a-z_]+)\.([a-z0-9_]+)")
FILLER = re.compile(
    r"\b(sensor|room|window|state|status|is|iaszone|open|upstairs|downstairs|[a-fx]{1,6})\b"
)  # ids too
RADAR = re.compile(r" (radar|mmwave) ")
FINER_KINDS = {Kind.MOTION: Kind.PRESENCE, Kind.DOOR: Kind.CONTACT}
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
    vocabulary = tomllib.loads(path.read_text(encoding="utf-8"))
    # In one letter case, FrontDoor no longer shows where its words part.
    for phrases in (*vocabulary["kinds"].values(), *vocabulary["rooms"].values()):
        phrases += [phrase.replace(" ", "") for phrase in phrases if " " in phrase]
    return vocabulary


def _words(text: str) -> str:
    return f" {' '.join(english_words(text))} "


def _matches(table: str, words: str) -> dict[str, int]:
    """The entries of a vocabulary table that occur, in its order, with where each last ends."""
    ends = {
        key: [words.rindex(f" {p} ") + len(p) for p in phrases if f" {p} " in words]
        for key, phrases in _vocabulary()[table].items()
    }
    return {key: max(found) for key, found in ends.items() if found}


def _place(name: str) -> str | None:
    return next(iter(_matches("rooms", _words(name))), None)


def _last_named_kind(words: str) -> Kind | None:
    """An entity is called after its device, then after what it reports: `hall_light_motion`."""
    # Some makers call every contact a `door_window_sensor`.
    found = _matches("kinds", words.replace(" door window ", " door "))
    if not found:
        return None
    kind = Kind(max(found, key=found.__getitem__))
    finer = FINER_KINDS.get(kind)
    return finer if finer and finer in found else kind


def _only_places(words: str) -> bool:
    for phrase in sorted(chain(*_vocabulary()["rooms"].values()), key=len, reverse=True):
        words = words.replace(f" {phrase} ", " ")
    return not FILLER.sub("", words).strip()


def _entity_kind(domain: str, words: str) -> Kind:
    """Home Assistant has on/off entities for all manner of things that are no sign of life."""
    if domain not in ("sensor", "binary_sensor"):
        return Kind.SWITCH if domain in ("switch", "light") else Kind.IGNORED
    kind, found = _last_named_kind(words), _matches("kinds", words)
    if kind is None:
        is_room = _place(words) and _only_places(words) and " tv " not in words
        return Kind.MOTION if is_room else Kind.IGNORED
    rings = kind is Kind.DOOR and not _only_places(words[found[kind] + 1 :])  # front_door_ding
    films_the_step = (
        kind in MOVEMENT_KINDS and Kind.DOOR in found and _place(words) == Room.ENTRANCE
    )
    return Kind.IGNORED if rings or films_the_step else kind


def class_kind(device_class: str) -> Kind:
    """What one of Home Assistant's device classes declares."""
    return Kind(str(_vocabulary()["classes"].get(device_class.lower(), Kind.IGNORED)))


def _declared_kind(declared: Kind, name: str, hint: str) -> Kind:
    """A class does not tell a radar from a PIR, or a fridge from the front door."""
    words = _words(f"{hint} {name}").replace(" door window ", " door ")
    found, finer = _matches("kinds", words), FINER_KINDS.get(declared)
    if declared is Kind.IGNORED:
        named = _last_named_kind(_words(name))
        is_radar = named is Kind.PRESENCE and bool(RADAR.search(words))
        return named if named and (is_radar or named in VITAL_KINDS) else declared
    if declared is Kind.MOTION and Kind.DOOR in found and _place(words) == Room.ENTRANCE:
        return Kind.IGNORED  # it films the step
    return finer if finer and finer in found else declared


def named_kind(name: str, hint: str = "") -> Kind | None:
    if entity := ENTITY_ID.fullmatch(name.lower()):
        return _entity_kind(entity[1], _words(entity[2]))
    if casas := re.match(CASAS_ID, name.upper()):
        kind = _vocabulary()["casas"].get(casas[1])
        return Kind(str(kind)) if kind else _last_named_kind(_words(name)) or Kind.IGNORED
    kind = _last_named_kind(_words(name)) or _last_named_kind(_words(hint))
    is_television = _words(name).endswith(" tv ") and len(english_words(name)) > 1
    return kind or (Kind.IGNORED if is_television else None)


def _kind(named: Kind | None, values: Values) -> Kind:
    if named and named not in ACTIVITY_KINDS | MEASURING_KINDS:
        return named
    if values is Values.NUMBERS:
        return named if named in MEASURING_KINDS else Kind.IGNORED
    if values is Values.WORDS:
        return Kind.IGNORED
    if values is Values.OPEN_CLOSED and (named is None or named in MOVEMENT_KINDS):
        return Kind.DOOR
    return named or Kind.MOTION


def is_outdoors(name: str) -> bool:
    return _place(name) == "outdoors"


def room_named(name: str) -> Room | None:
    place = _place(name)
    return None if place in (None, "outdoors") else Room(str(place))


def names_a_sensor(name: str) -> bool:
    """Whether a column or file of this name holds a sensor that is of use."""
    kind = named_kind(name)
    return kind is not Kind.IGNORED and bool(kind or _place(name))


def describe(name: str, values: Values, hint: str = "", declared: Kind | None = None) -> Sensor:
    """`hint` is whatever else the source says of the sensor, such as a room column, and
    `declared` the kind that the source gives it."""
    if declared in (Kind.HUB, Kind.SPOT_READING):
        return Sensor(name, declared)
    place = _place(hint) or _place(name)
    room = room_named(hint) or room_named(name)
    named = _declared_kind(declared, name, hint) if declared else named_kind(name, hint)
    if named is Kind.SWITCH and values is Values.NUMBERS and " light" in _words(name):
        named = Kind.LIGHT
    kind = _kind(named, values)
    if kind is Kind.DOOR and room is Room.ENTRANCE:
        kind, room = Kind.ENTRANCE, Room.ENTRANCE
    elif kind is Kind.DOOR and room in INNER_ROOMS:
        kind = Kind.CONTACT
    elif place == "outdoors" and kind in ACTIVITY_KINDS | MEASURING_KINDS:
        kind = Kind.IGNORED  # a fox in the garden is not the resident
    return Sensor(name, kind, room)
