"""Parsed rows, sorted by home as they are read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

import polars as pl

from hearthbeat.sources.shelf import Shelf


@dataclass(frozen=True, slots=True)
class Part:
    """Some rows of one source, which all name one home or none."""

    home: str | None
    source: str
    first: datetime
    last: datetime
    rows: Callable[[], pl.DataFrame]


def parts_of(rows: pl.DataFrame, source: str, shelf: Shelf) -> list[Part]:
    wall = pl.col("wall")
    homes = rows.group_by("home", maintain_order=True).agg(first=wall.min(), last=wall.max())
    split = rows.partition_by("home", include_key=False) if len(homes) > 1 else [rows.drop("home")]
    fetches = shelf.put(split, len(rows))
    return [
        Part(home, source, first, last, fetch)
        for (home, first, last), fetch in zip(homes.iter_rows(), fetches, strict=True)
    ]


def span_of(parts: Sequence[Part]) -> tuple[datetime, datetime]:
    return min(part.first for part in parts), max(part.last for part in parts)


def joined(parts: Iterable[Part]) -> pl.DataFrame:
    """Source by source, and oldest first where a source ran the other way."""
    frames = []
    for _, of_source in groupby(parts, lambda part: part.source):
        own = list(of_source)
        frames += [part.rows() for part in (own[::-1] if own[-1].first < own[0].first else own)]
    return pl.concat(frames, how="diagonal")
