"""Whether files are one home's, or several homes'."""

from collections.abc import Sequence, Set
from datetime import timedelta
from itertools import pairwise
from pathlib import PurePath

import polars as pl

from hearthbeat.sources.parts import Part, joined, span_of
from hearthbeat.sources.stamps import WALL_LESS_OFFSET

LEAST_OVERLAP = timedelta(days=1)
LEAST_ROWS = 20
SHARED_WHEN_ONE_HOME = 0.5


def _moments(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select("sensor", "number", minute=WALL_LESS_OFFSET.dt.truncate("1m"))


def _disagree(one: pl.DataFrame, other: pl.DataFrame) -> bool:
    """Two exports of one home tell the same story where they overlap."""
    minute = pl.col("minute")
    spans = [
        own.group_by("sensor").agg(first=minute.min(), last=minute.max()) for own in (one, other)
    ]
    shared = (
        pl.concat(spans).group_by("sensor").agg(pl.max("first"), pl.min("last"), files=pl.len())
    )
    shared = shared.filter(pl.col("files") == 2, pl.col("last") - pl.col("first") >= LEAST_OVERLAP)
    # An export's hourly means are unlike another's readings, so only on and off are compared.
    is_compared = minute.is_between("first", "last") & (pl.col("number").fill_null(1) == 1)
    fewer, more = sorted(
        (
            own.join(shared, on="sensor").filter(is_compared).select("sensor", "minute").unique()
            for own in (one, other)
        ),
        key=len,
    )
    alike = len(fewer.join(more, on=["sensor", "minute"]))
    return len(fewer) >= LEAST_ROWS and alike < SHARED_WHEN_ONE_HOME * len(fewer)


def are_several_homes(groups: Sequence[Sequence[Part]]) -> bool:
    """Whether the same sensors did different things on the same days in some of these."""
    return any(
        _disagree(_moments(joined(one)), _moments(joined(other)))
        for one, other in pairwise(sorted(groups, key=lambda parts: span_of(parts)[0]))
        if span_of(one)[1] - span_of(other)[0] >= LEAST_OVERLAP
    )


def each_group_is_a_home(owners: Set[tuple[str | None, str]]) -> bool:
    """Whether losing one group of files leaves the others whole. `owners` pairs home and group."""
    homes, groups = {home for home, _ in owners}, {group for _, group in owners}
    if len(owners) == 1:  # unless it is named after its home, its sequel may be what was lost
        return homes == {PurePath(*groups).name.partition(".")[0]}
    return None not in homes and len(homes) == len(groups) == len(owners)
