"""Fit a home's own recogniser on its labelled events."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hearthbeat.activities import event_inputs
from hearthbeat.activities.event_inputs import CLOCK_INPUTS, NEARBY_INPUTS, EventInputs
from hearthbeat.activities.own import OwnRecogniser, fitting_of, own_scores
from hearthbeat.activities.words import by_frequency, numbered
from hearthbeat.arrays import Ints
from hearthbeat.networks.fitting import Batch, fit
from hearthbeat.networks.layers import Weights, new_layer
from hearthbeat.networks.unet import new_unet
from hearthbeat.sources.home import Home

MOST_WORDS = 1000
CLOCK_SHIFT_S = 1800
# A rare label counts for more than a common one, though far less than in proportion.
RARITY_POWER, RARE_EVENTS = 0.25, 20
RECENCY_POWER = 0.5
RATE, DECAY = 4e-3, 0.4
USUAL_EVENTS, MOST_STEPS_FACTOR = 20_000, 4


class Design(NamedTuple):
    widths: tuple[int, ...]
    with_counts: bool
    stretches: int
    stretch_events: int
    steps: int
    inputs_dropped: float
    words_dropped: float


DEEP = Design((48, 48, 48), False, 16, 128, 1000, 0.25, 0.25)
SHALLOW = Design((64,), True, 128, 8, 800, 0.4, 0.1)
DESIGNS = (DEEP, SHALLOW, DEEP, SHALLOW)


def _batches(
    design: Design, inputs: EventInputs, classes: Ints, rng: np.random.Generator
) -> Iterator[Batch]:
    importance = (np.bincount(classes) + RARE_EVENTS)[classes] ** -RARITY_POWER
    importance = (importance / importance.mean()).astype(np.float32)
    length, shape = min(design.stretch_events, len(classes)), (design.stretches, 1)
    while True:
        # Later days are drawn more often: the days to come are more like them.
        starts = (len(classes) - length + 1) * rng.random(shape) ** RECENCY_POWER
        events = starts.astype(int) + np.arange(length)
        given = inputs.at(events, design.with_counts, rng.normal(0, CLOCK_SHIFT_S, shape))
        kept = rng.random((*shape, given.shape[-1] - CLOCK_INPUTS), "f") > design.inputs_dropped
        given[..., CLOCK_INPUTS:] *= kept / np.float32(1 - design.inputs_dropped)
        words = inputs.words[events] * (rng.random(events.shape) > design.words_dropped)
        yield Batch((words, given), classes[events], importance[events])


def fit_own(home: Home, labelled: pl.DataFrame, seed: int) -> OwnRecogniser:
    """`labelled` is events that each have a label."""
    events = labelled.filter(event_inputs.is_switching(home))
    vocabulary = by_frequency(event_inputs.words_of(events))[:MOST_WORDS]
    labels, inputs = by_frequency(events["label"]), EventInputs(home, events, vocabulary)
    classes, rng = numbered(events["label"], labels) - 1, np.random.default_rng(seed)
    longer = np.clip((len(events) / USUAL_EVENTS) ** 0.5, 1 / MOST_STEPS_FACTOR, MOST_STEPS_FACTOR)

    def network(design: Design) -> Weights:
        width, words = design.widths[0], len(vocabulary)
        taken = event_inputs.all_inputs(words) if design.with_counts else NEARBY_INPUTS
        weights = new_layer(rng, "input", taken, width)
        weights |= new_unet(rng, width, design.widths, len(labels))
        weights["embedding"] = rng.standard_normal((words + 1, width), np.float32)
        batches, steps = _batches(design, inputs, classes, rng), int(design.steps * longer)
        return fit(own_scores, weights, batches, steps=steps, rate=RATE, decay=DECAY)

    networks = [network(design) for design in DESIGNS]
    return OwnRecogniser(home.name, fitting_of(home), vocabulary, labels, networks)


def own_labels(home: Home, labelled: pl.DataFrame, earlier: int, seed: int) -> NDArray[np.object_]:
    """The labels of the later events, by a recogniser fitted on the `earlier` ones."""
    own, later = fit_own(home, labelled[:earlier], seed), labelled[earlier:]
    chances = own.chances(home, later, later["time"].dt.epoch("us").to_numpy())
    labels: NDArray[np.object_] = np.array(own.labels, object)[chances.argmax(axis=1)]
    return labels
