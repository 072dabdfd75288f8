"""A home's own recogniser: U-Nets over its events, which give the labels that it was taught.

Source: the habit-mining paper's words, embedding and network. Departures: the time of day and the
gaps are inputs; one pass labels every event; and deep networks, which see the order of events,
vote with shallow ones, which see how often each word came.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hearthbeat.activities.event_inputs import EventInputs, is_switching
from hearthbeat.networks.layers import Array, Weights, convolve, relu, softmax
from hearthbeat.networks.unet import unet
from hearthbeat.sources.home import ACTIVITY_KINDS, Home

POOLING = 4
EVENTS_AT_A_TIME = 20_000
MIN_SHARED_SENSORS = 0.8


def own_scores(weights: Weights, words: Array, inputs: Array) -> Array:
    """Event × label."""
    embedded = weights["embedding"][words] + convolve(weights, "input", inputs)
    return unet(weights, relu(embedded), POOLING)


def fitting_of(home: Home) -> list[str]:
    return [f"{s.name.lower()} ({s.zone})" for s in home.sensors if s.kind in ACTIVITY_KINDS]


@dataclass(frozen=True)
class OwnRecogniser:
    home: str
    sensors: list[str]  # as `fitting_of` gives them
    vocabulary: list[str]
    labels: list[str]
    networks: list[Weights]

    def suits(self, home: Home) -> bool:
        sensors = fitting_of(home)
        shared = len(set(sensors) & set(self.sensors))
        return shared >= MIN_SHARED_SENSORS * max(len(sensors), len(self.sensors))

    def chances(self, home: Home, events: pl.DataFrame, at_us: Array) -> Array:
        """Moment × label, by the last event up to each of some ascending moments, or the first."""
        events = events.filter(is_switching(home))
        chances = np.zeros((len(at_us), len(self.labels)), np.float32)
        if events.is_empty():
            return chances
        inputs = EventInputs(home, events, self.vocabulary)
        latest = (events["time"].dt.epoch("us").to_numpy().searchsorted(at_us, "right") - 1).clip(0)
        for part in np.array_split(np.arange(len(events)), -(-len(events) // EVENTS_AT_A_TIME)):
            given = inputs.at(part, with_counts=True)
            asked = slice(*latest.searchsorted([part[0], part[-1] + 1]))
            for weights in self.networks:
                taken = given[:, : weights["input"].shape[1]]
                scores = own_scores(weights, inputs.words[part], taken)
                chances[asked] += softmax(scores[latest[asked] - part[0]])
        return chances / len(self.networks)
