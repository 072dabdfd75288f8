"""Association rules between timed items, as the habit-mining paper mines them.

Our readings: a transaction is one day; an item is an activity in a six-hour slot; a rule has up to
three items and runs forward in time; and its gap is the longest wait between one step's end and
the next one's start, on the median day.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from mlxtend.frequent_patterns import apriori, fpgrowth

from hearthbeat.arrays import Flags, Floats

SLOTS = ("night", "morning", "afternoon", "evening")
MOST_STEPS = 3
MOST_ITEMS = 48  # the most frequent; with every sensor an item, rules would run to millions
MINERS = {"FP-Growth": fpgrowth, "Apriori": apriori}


@dataclass(frozen=True)
class Transactions:
    """Day × item: the start and end, in clock minutes, of the item's first time. NaN if none."""

    items: list[str]
    start: Floats
    end: Floats

    @classmethod
    def of(
        cls, intervals: pl.DataFrame, days: Iterable[date], items: list[str] | None = None
    ) -> "Transactions":
        """`intervals` has `start`, `end` and `label`, by start."""
        rows, start = {day: row for row, day in enumerate(days)}, pl.col("start")
        slot = (start.dt.hour() // (24 // len(SLOTS))).replace_strict(range(len(SLOTS)), SLOTS)
        firsts = (
            intervals.filter(start.dt.date().is_in(list(rows)))
            .group_by(day=start.dt.date(), item=pl.format("{} ({})", "label", slot))
            .agg((pl.col("start", "end") - start.dt.truncate("1d")).first().dt.total_seconds() / 60)
        )
        if items is None:
            counts = firsts["item"].value_counts().sort("count", "item", descending=[True, False])
            items = counts["item"].head(MOST_ITEMS).to_list()
        times = np.full((2, len(rows), len(items)), np.nan)
        for day, item, *span in firsts.filter(pl.col("item").is_in(items)).iter_rows():
            times[:, rows[day], items.index(item)] = span
        return cls(items, times[0], times[1])

    def having(self, items: Iterable[int]) -> Flags:
        return np.asarray(~np.isnan(self.start[:, list(items)]).any(axis=1))

    def frequent(self, support: float, miner: str = "FP-Growth") -> list[frozenset[int]]:
        if not self.items:
            return []
        table = pd.DataFrame(~np.isnan(self.start))
        return list(MINERS[miner](table, min_support=support, max_len=MOST_STEPS)["itemsets"])


class Rule(NamedTuple):
    earlier: tuple[int, ...]
    later: tuple[int, ...]
    gap_minutes: float

    def support(self, days: Transactions) -> float:
        return float(days.having(self.earlier + self.later).mean())

    def confidence(self, days: Transactions) -> float:
        """0 where the earlier steps never happen."""
        return self.support(days) / max(float(days.having(self.earlier).mean()), 1e-9)


def rules_of(days: Transactions, support: float, miner: str = "FP-Growth") -> list[Rule]:
    """Each frequent set of items, in its usual order, cut once at each place."""
    rules = []
    for items in sorted(map(sorted, days.frequent(support, miner))):
        start, end = (times[days.having(items)] for times in (days.start, days.end))
        usual = np.median(start[:, items], axis=0)
        steps = tuple(items[n] for n in np.argsort(usual, kind="stable"))
        waits = [
            np.maximum(start[:, b] - end[:, a], start[:, a] - end[:, b]) for a, b in pairwise(steps)
        ]
        gap = float(np.median(np.max(waits, axis=0).clip(0))) if waits else 0
        rules += [Rule(steps[:cut], steps[cut:], gap) for cut in range(1, len(steps))]
    return rules
