"""Fit how long harmless silences last, on any homes. It needs no labels and no collapses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import optax

from hearthbeat.arrays import Flags, Floats
from hearthbeat.errors import InputError
from hearthbeat.networks.fitting import Batch, fit
from hearthbeat.networks.layers import Array, Weights
from hearthbeat.sources.events import Recording
from hearthbeat.timeline.entrances import DoorTally, with_entrances
from hearthbeat.timeline.frame import MINUTE_US, NEVER_US
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.quiet_spells import LONGEST_MINUTES, QuietSpells
from hearthbeat.watch.signs import Proof, SignReader, Signs
from hearthbeat.watch.silence_inputs import EDGES, STEPS, silence_inputs
from hearthbeat.watch.survival import StillnessModel, ending_odds, new_survival
from hearthbeat.workers import run_all

MIN_HOMES, MIN_DAYS, MOST_DAYS_A_HOME = 5, 150, 180
NETWORKS, FIT_STEPS, BATCH, RATE, DECAY = 3, 1500, 512, 6e-3, 0.1
# Nearly all silences end in the first steps, so a share of those is enough.
SAMPLED = np.r_[0.03, 0.15, 0.4, 0.7, np.ones(STEPS - 4)]
OTHER_KITS, COPY_SHARE, CLOCK_SHIFT_MINUTES = 3, 0.5, 60
AT_A_TIME = 200

Examples = tuple[Floats, Floats, Flags]  # a row for each step reached: its inputs, and if it ended


def _examples(signs: Signs, share: float, rng: np.random.Generator) -> Iterator[Examples]:
    minutes = np.diff(signs.times_us) / MINUTE_US
    last_step = (EDGES.searchsorted(minutes, "right") - 1).clip(max=STEPS - 1)
    luck = rng.random(len(minutes))
    sampled = np.flatnonzero((luck < share * SAMPLED[last_step]) & (minutes < LONGEST_MINUTES))
    past = QuietSpells.among(signs)
    for first in range(0, len(sampled), AT_A_TIME):
        asked = sampled[first : first + AT_A_TIME]
        inputs = silence_inputs(signs, asked, past, int(signs.times_us[0]))
        reached = np.arange(STEPS) <= last_step[asked, None]
        rows, steps = np.nonzero(reached & (luck[asked, None] < share * SAMPLED))
        yield (
            inputs.at_start[rows],
            inputs.by_step[rows, steps, None],
            steps == last_step[asked][rows],
        )


def examples_of(recording: Recording, seed: int) -> list[Examples]:
    """From the home as it is, from its surer signs alone, and with fewer, slower sensors."""
    home, rng = with_entrances(recording), np.random.default_rng(seed)
    signals = Signals.of(home, recording.events)
    times_us, sensors = signals.activity_us, signals.activity_sensor
    entrances = DoorTally().entrances(signals, NEVER_US)
    signs, proofs = SignReader(home).read(times_us, sensors, entrances)
    copies = [
        (signs, 1.0),
        *((signs.only(proofs >= p), COPY_SHARE) for p in (Proof.WALK, Proof.PERSON)),
    ]
    for _ in range(OTHER_KITS):
        lost = rng.permutation(np.unique(signs.rooms))[: rng.integers(3)]
        kept = signs.at_door | ~np.isin(signs.rooms, lost)
        copy = signs.only(kept & (rng.random(len(kept)) < rng.uniform(0.5, 1)))
        shifted = replace(copy, clock=copy.clock + rng.normal(0, CLOCK_SHIFT_MINUTES))
        copies.append((shifted, COPY_SHARE))
    weight = min(1, MOST_DAYS_A_HOME / len(recording.dates))
    return [part for copy, share in copies for part in _examples(copy, share * weight, rng)]


def _loss(odds: Array, batch: Batch) -> Array:
    return optax.sigmoid_binary_cross_entropy(odds[:, 0], batch.classes).mean()


def fit_stillness(recordings: Sequence[Recording], seed: int, progress: bool) -> StillnessModel:
    days = sum(len(recording.dates) for recording in recordings)
    if len(recordings) < MIN_HOMES or days < MIN_DAYS:
        raise InputError(
            f"A stillness model needs {MIN_HOMES} homes to learn from, with {MIN_DAYS} days in "
            f"all; it would have {len(recordings)} with {days}."
        )
    tasks = [partial(examples_of, recording, seed + n) for n, recording in enumerate(recordings)]
    parts = [part for own in run_all("Reading silences", tasks, progress) for part in own]
    if not parts:
        raise InputError("These homes have too few firings to learn silences from.")
    at_start, by_step, ended = map(np.concatenate, zip(*parts, strict=True))

    def network(number: int) -> Weights:
        rng = np.random.default_rng([seed, number])
        drawn = rng.integers(len(ended), size=(FIT_STEPS, BATCH))
        batches = (Batch((at_start[rows], by_step[rows]), ended[rows], 1.0) for rows in drawn)
        weights = new_survival(rng)
        return fit(
            ending_odds, weights, batches, steps=FIT_STEPS, rate=RATE, decay=DECAY, loss=_loss
        )

    names = [recording.home.name for recording in recordings]
    return StillnessModel([network(number) for number in range(NETWORKS)], names)
