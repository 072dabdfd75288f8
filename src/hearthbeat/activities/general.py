"""The general recogniser: a narrow U-Net over minutes, for homes that have no labels.

Source: the habit-mining paper's network. Departures: it reads rooms, kinds and times in place of
sensor names, which mean nothing in another home; its steps are minutes, so that a quick sensor and
a slow one look alike and every day costs the same; and one pass labels a whole frame.
"""

import numpy as np

from hearthbeat.activities.episodes import Activity
from hearthbeat.activities.minute_inputs import INPUTS, MinuteInputs
from hearthbeat.arrays import Flags
from hearthbeat.networks.layers import (
    Array,
    Weights,
    convolve,
    new_layer,
    on_one_thread,
    relu,
    softmax,
)
from hearthbeat.networks.unet import new_unet, unet
from hearthbeat.sources.home import Home
from hearthbeat.timeline.frame import DAY
from hearthbeat.timeline.minutes import Timeline

WIDTHS = (16, 24, 24)
POOLING = 4
ADJUSTED = [Activity.SLEEP, Activity.BATHROOM, Activity.COOK, Activity.EAT, Activity.LEISURE]
ADJUSTING_DAYS, ADJUSTING_POWER = 14, 1.5
USUAL_HOME_DAYS = 2


def new_general(rng: np.random.Generator) -> Weights:
    first = new_layer(rng, "input", INPUTS, WIDTHS[0])
    return first | new_unet(rng, WIDTHS[0], WIDTHS, len(Activity))


def general_scores(weights: Weights, inputs: Array) -> Array:
    """Minute × `Activity`."""
    return unet(weights, relu(convolve(weights, "input", inputs)), POOLING)


class GeneralRecogniser:
    """Takes one home's frames in order.

    Where the network finds far less of an activity than in the homes that it was taught on, the
    layout is the likelier cause, and the activity is given the benefit of the doubt. This is
    settled in the first two weeks, so that a later change in the person is not adjusted away.
    """

    def __init__(self, home: Home, weights: Weights) -> None:
        self._weights, self._inputs = weights, MinuteInputs(home)
        self._usual = weights["shares"][ADJUSTED]
        self._minutes = self._usual * USUAL_HOME_DAYS * DAY

    def chances(self, timeline: Timeline, away: Flags) -> Array:
        """Minute × `Activity`. `away` is what the rule for outings found."""
        with on_one_thread():
            chances = softmax(general_scores(self._weights, self._inputs.of(timeline, away)))
        if self._minutes.sum() < (USUAL_HOME_DAYS + ADJUSTING_DAYS) * DAY * self._usual.sum():
            today = timeline.frame.today
            self._minutes += (timeline.seen[today] @ chances[today])[ADJUSTED]
        excess = self._minutes / self._usual
        benefit = np.ones(len(Activity), np.float32)
        benefit[ADJUSTED] = (excess.mean() / excess) ** ADJUSTING_POWER
        return chances * benefit
