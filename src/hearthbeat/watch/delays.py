"""How long a collapse would have taken to notice, at each hour of the last two weeks."""

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.timeline.frame import HOUR
from hearthbeat.watch.quiet_spells import LONGEST_MINUTES
from hearthbeat.watch.silences import RECALLED_DAYS, Silences


def hours_to_notice(silences: Silences) -> Floats:
    """Days ago × clock hour, for a collapse just after the last sign before half past.

    NaN where the person seemed to be out, or the home was not being heard.
    """
    hours, signs = np.full((RECALLED_DAYS, 24), np.nan), silences.signs
    if len(signs.times_us) < 2:
        return hours
    clock = np.maximum.accumulate(signs.clock)
    ago = np.arange(RECALLED_DAYS * 24)
    hour = int((clock[-1] - HOUR / 2) // HOUR) - ago
    before = clock[:-1].searchsorted((hour + 0.5) * HOUR) - 1
    heard = (before >= 0) & (np.diff(clock)[before] < LONGEST_MINUTES)
    if heard.any():
        asked, order = np.unique(before[heard], return_inverse=True)
        limits = [np.nan if own.leaving else own.limit_minutes for own in silences.after(asked)]
        hours[ago[heard] // 24, hour[heard] % 24] = np.array(limits)[order] / HOUR
    return hours
