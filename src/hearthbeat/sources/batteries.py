"""Which sensor each battery belongs to."""

import re
from collections.abc import Sequence

from hearthbeat.sources.home import ACTIVITY_KINDS, Kind, Sensor
from hearthbeat.sources.languages import english_words

NOT_OF_THE_DEVICE = set("sensor binary battery batt batp level low percent state".split())


def _words(name: str) -> set[str]:
    return {*english_words(name), *re.findall(r"\d+", name)}


def batteries_of(sensors: Sequence[Sensor]) -> dict[int, int]:
    """Sensor → its battery, where the battery's name fits one sensor better than any other."""
    words = [_words(sensor.name) for sensor in sensors]
    active = [n for n, sensor in enumerate(sensors) if sensor.kind in ACTIVITY_KINDS]
    owners = {}
    for number, sensor in enumerate(sensors):
        if sensor.kind is Kind.BATTERY and (device := words[number] - NOT_OF_THE_DEVICE):
            fitting = sorted((len(words[n]), n) for n in active if device <= words[n])
            if len(fitting) == 1 or (fitting and fitting[0][0] < fitting[1][0]):
                owners[fitting[0][1]] = number
    return owners
