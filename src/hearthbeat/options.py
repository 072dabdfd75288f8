"""The choices that users make. Light to import, so that `--help` is quick."""

from enum import StrEnum
from typing import TypeVar

from hearthbeat.errors import InputError

Choice = TypeVar("Choice", bound=StrEnum)


class Sensitivity(StrEnum):
    NORMAL = "normal"
    HIGH = "high"


class Method(StrEnum):
    DEFAULT = "default"
    GRU = "gru"
    MARKERS = "markers"
    FOREST = "forest"
    CONTEXT_FOREST = "context-forest"
    HABITS = "habits"


class Paper(StrEnum):
    GRU = "gru"
    MARKERS = "markers"
    FOREST = "forest"
    ACTIVITIES = "activities"
    HABITS = "habits"


class Grid(StrEnum):
    QUICK = "quick"
    FULL = "full"


class EpisodeSource(StrEnum):
    MODEL = "model"
    RULES = "rules"
    ANNOTATIONS = "annotations"


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class Kit(StrEnum):
    FULL = "full"
    BASIC = "basic"


def chosen(choices: type[Choice], name: str) -> Choice:
    try:
        return choices(name.lower())
    except ValueError:
        raise InputError(f"{name!r} is not one of: {', '.join(choices)}.") from None


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31:
        raise InputError(f"The seed must be from 0 to {2**31 - 1}.")
