"""Which of a Home Assistant's many entities are worth reading."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

from hearthbeat.sources.batteries import batteries_of
from hearthbeat.sources.home import ACTIVITY_KINDS, MEASURING_KINDS, Kind, Sensor
from hearthbeat.sources.limits import MAX_NAME_CHARACTERS
from hearthbeat.sources.naming import Values, class_kind, describe, is_outdoors, room_named

Key = TypeVar("Key")


class Entity(NamedTuple):
    entity_id: str
    device_class: str | None = None
    friendly_name: str | None = None
    area: str = ""

    @property
    def hint(self) -> str:
        return (self.friendly_name or "")[: MAX_NAME_CHARACTERS // 4]

    @property
    def is_binary(self) -> bool:
        return self.entity_id.startswith("binary_sensor.")

    @property
    def declared(self) -> Kind | None:
        """A cover or a lock may be of class `door` too, and is no sensor."""
        if not self.entity_id.startswith(("binary_sensor.", "sensor.")):
            return Kind.IGNORED
        return class_kind(self.device_class) if self.device_class else None

    @property
    def sensor(self) -> Sensor:
        values = Values.ON_OFF if self.is_binary else Values.NUMBERS
        name = self.entity_id[:MAX_NAME_CHARACTERS]
        sensor = describe(name, values, self.hint, self.declared)
        if not self.area or sensor.kind in (Kind.ENTRANCE, Kind.IGNORED):
            return sensor
        # The area says where it is, but only its own name what it is: a `Light well` is no lamp.
        if is_outdoors(self.area):
            return replace(sensor, kind=Kind.IGNORED, room=None)
        if not (room := room_named(self.area)):
            return sensor
        return replace(describe(name, values, f"{room} {self.hint}", sensor.kind), room=room)


def worth_reading(entities: dict[Key, Entity], asked_for: set[str]) -> dict[Key, Entity]:
    """None at all unless one may show activity. `asked_for` is in lower case."""
    sensors = [entity.sensor for entity in entities.values()]
    batteries = set(batteries_of(sensors).values())

    def may_show_activity(entity: Entity) -> bool:
        """Read even if it will be ignored, so that the user is told and can correct that."""
        is_likely = entity.declared in (None, *ACTIVITY_KINDS) or entity.device_class == "presence"
        return (entity.is_binary and is_likely) or entity.entity_id.lower() in asked_for

    if not any(map(may_show_activity, entities.values())):
        return {}
    return {
        key: entity
        for number, (key, entity) in enumerate(entities.items())
        if may_show_activity(entity)
        or sensors[number].kind in MEASURING_KINDS
        or number in batteries
    }
