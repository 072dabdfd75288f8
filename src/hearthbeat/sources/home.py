"""What a home is fitted with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from hearthbeat.sources.plans import Plans


class Kind(StrEnum):
    MOTION = "motion"
    PRESENCE = "presence"
    ENTRANCE = "entrance"
    DOOR = "door"  # an entrance or not: what follows its use decides
    CONTACT = "contact"
    LIGHT = "light"
    RESPIRATION = "respiration"
    HEART_RATE = "heart-rate"
    SPOT_READING = "spot-reading"  # taken now and then by hand: shown, and not judged
    BATTERY = "battery"
    HUB = "hub"  # whatever relays the sensors, heard while it runs
    SWITCH = "switch"
    IGNORED = "ignored"


MOVEMENT_KINDS = frozenset({Kind.MOTION, Kind.PRESENCE})
CONTACT_KINDS = frozenset({Kind.ENTRANCE, Kind.DOOR, Kind.CONTACT})
ACTIVITY_KINDS = MOVEMENT_KINDS | CONTACT_KINDS
VITAL_KINDS = (Kind.RESPIRATION, Kind.HEART_RATE)
MEASURING_KINDS = frozenset({Kind.LIGHT, *VITAL_KINDS})


class Room(StrEnum):
    BEDROOM = "bedroom"
    BATHROOM = "bathroom"
    KITCHEN = "kitchen"
    DINING = "dining"
    LIVING = "living"
    HALL = "hall"
    ENTRANCE = "entrance"
    OTHER = "other"

    @property
    def row(self) -> int:
        """Where this room stands in every room × time array."""
        return ROOMS.index(self)


ROOMS = tuple(Room)


@dataclass(frozen=True)
class Sensor:
    name: str
    kind: Kind
    room: Room | None = None
    sign_of_life: bool | None = None  # the user's word: never one, or out of any pet's reach

    @property
    def shows_a_person(self) -> bool:
        """And never a pet."""
        if self.sign_of_life is None:
            return self.kind in CONTACT_KINDS
        return self.sign_of_life and self.kind in ACTIVITY_KINDS

    @property
    def zone(self) -> Room:
        """The room that its readings count for, even where nobody has placed it."""
        if self.kind is Kind.ENTRANCE:
            return Room.ENTRANCE
        # Vitals radars only work at a bedside.
        return self.room or (Room.BEDROOM if self.kind in VITAL_KINDS else Room.OTHER)


# What the user set for the markers method: marker → `threshold` or `weight` → value.
MarkerRules = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Home:
    name: str
    timezone: str
    sensors: tuple[Sensor, ...]
    markers: MarkerRules = field(default_factory=dict)
    plans: Plans = field(default_factory=Plans)
    pet: bool = False  # or anything else that moves about by itself

    @property
    def tells_pet_apart(self) -> bool:
        return self.pet and any(sensor.shows_a_person for sensor in self.sensors)

    def names(self, kinds: frozenset[Kind]) -> list[str]:
        return [sensor.name for sensor in self.sensors if sensor.kind in kinds]
