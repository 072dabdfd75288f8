"""`home.toml`: the user's corrections to what is worked out from the files."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import tomli_w
from pydantic import Field, ValidationError, field_validator

from hearthbeat.errors import InputError
from hearthbeat.sources.files.text import read_text
from hearthbeat.sources.home import Home, Kind, MarkerRules, Room, Sensor
from hearthbeat.sources.plans import Plans, Strict


@cache
def timezones() -> Mapping[str, str]:
    """IANA names, by their lower case. Listing them opens hundreds of files."""
    return {zone.lower(): zone for zone in available_timezones() - {"localtime", "Factory"}}


def known_timezone(name: str) -> str:
    """The zone's IANA name, whatever letter case it was typed in."""
    if zone := timezones().get(str(name).strip().lower()):
        return zone
    raise InputError(f"{name!r} is not a time zone; use a name such as Europe/London.")


class SensorSettings(Strict):
    kind: Kind | None = None
    room: Room | None = None
    sign_of_life: bool | None = None

    @field_validator("kind", "room", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value


class MarkerSettings(Strict):
    threshold: float | None = Field(None, gt=0, allow_inf_nan=False)
    weight: float | None = Field(None, ge=0, allow_inf_nan=False)


class HomeSettings(Plans):
    timezone: str | None = None
    pet: bool | None = None
    sensors: dict[str, SensorSettings] = Field(default_factory=dict)
    markers: dict[str, MarkerSettings] = Field(default_factory=dict)

    @field_validator("timezone")
    @classmethod
    def _known(cls, name: str) -> str:
        return known_timezone(name)

    @property
    def marker_rules(self) -> MarkerRules:
        return {name: rule.model_dump(exclude_none=True) for name, rule in self.markers.items()}

    def home(self, name: str, timezone: str, sensors: Iterable[Sensor]) -> Home:
        plans = self.together_with(Plans())
        return Home(name, timezone, tuple(sensors), self.marker_rules, plans, bool(self.pet))

    def correct(self, sensor: Sensor) -> Sensor:
        for name, given in self.sensors.items():
            if name.lower() == sensor.name.lower():
                sensor = replace(sensor, **given.model_dump(exclude_none=True))
        return sensor


class Settings(HomeSettings):
    """The top level holds for every home; `homes.NAME` overrides it for one."""

    name: str = "home"
    homes: dict[str, HomeSettings] = Field(default_factory=dict)

    def of(self, home: str) -> HomeSettings:
        own = self.homes.get(home, HomeSettings())
        return own.model_copy(
            update={
                "timezone": own.timezone or self.timezone,
                "pet": self.pet if own.pet is None else own.pet,
                "sensors": self.sensors | own.sensors,
                "markers": self.markers | own.markers,
                **dict(self.together_with(own)),
            }
        )


def explain_invalid(problem: Mapping[str, Any]) -> str:
    """One of Pydantic's errors, without the value, which may be a secret."""
    where = ".".join(str(at + 1 if isinstance(at, int) else at) for at in problem["loc"])
    why = {
        "extra_forbidden": "there is no such setting",
        "missing": "this must be given",
        "string_pattern_mismatch": "it is empty, or has a character that cannot be used",
        "url_parsing": "give a whole address, beginning with https://",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, ").rstrip("."))
    return f"at {where}: {why}" if where else why


def parse_settings(text: str, source: object) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        *above, key = problem["loc"]
        if problem["type"] == "extra_forbidden" and above and key in Settings.model_fields:
            problem |= {"type": "misplaced", "msg": "put it above the first [heading]"}
        raise InputError(f"{source}, {explain_invalid(problem)}.") from None


def load_settings(path: Path) -> Settings:
    return parse_settings(read_text(path), path)


def draft_settings(homes: Sequence[Home]) -> str:
    """A `home.toml` that states what was worked out, ready to correct."""

    def section(home: Home) -> dict[str, object]:
        sensors = {
            s.name: {"kind": s.kind, **({"room": s.room} if s.room else {})} for s in home.sensors
        }
        # UTC is what local stamps fall back to; writing it down would make that look confirmed.
        zone = {} if home.timezone == "UTC" else {"timezone": home.timezone}
        return {**zone, "sensors": sensors}

    sections = {home.name: section(home) for home in homes}
    content = section(homes[0]) if len(homes) == 1 else {"homes": sections}
    guide = (
        "# Correct what is wrong, then pass this file to `hearthbeat analyze --home`.\n"
        '# timezone: a name such as "Europe/London"\n'
        f"# kind: {', '.join(Kind)}\n# room: {', '.join(Room)}\n\n"
    )
    return guide + tomli_w.dumps(content)
