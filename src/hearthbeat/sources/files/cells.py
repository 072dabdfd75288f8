"""A table's header and its cells as text, whichever kind of file it came in."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import polars as pl

from hearthbeat.sources import limits

HEADER_WITHIN_LINES = 30
SAMPLE_ROWS = 20_000

# How sure it is that some cells are a header: 0 for not at all.
HeaderRank = Callable[[Sequence[str]], int]


def plain_names(header: Sequence[str]) -> list[str]:
    """`sensor_name` for `Sensor Name`, and `time` for `Time (UTC)`."""
    bare = (re.sub(r"\(.*\)|\[.*\]", "", cell[: limits.MAX_NAME_CHARACTERS]) for cell in header)
    names = [re.sub(r"[\s/-]+", "_", name.strip().lower()) for name in bare]
    return [name or "unnamed" for name in names[:1]] + names[1:]


def column_roles(header: Sequence[str], aliases: dict[str, str]) -> dict[str, int]:
    """Which column plays which role. `aliases` has each role's names, best first."""
    names = plain_names(header)
    roles: dict[str, int] = {}
    for role, known in aliases.items():
        found = (names.index(alias) for alias in known.split() if alias in names)
        if (column := next((c for c in found if c not in roles.values()), None)) is not None:
            roles[role] = column
    return roles


def best_header(candidates: Iterable[Sequence[str]], rank: HeaderRank) -> int | None:
    """The place of the likeliest, and of equals the first."""
    ranks = [rank(cells[: limits.MAX_SENSORS + 1]) for cells in candidates]
    return ranks.index(max(ranks)) if any(ranks) else None


def cell(column: int) -> pl.Expr:
    """Stripped, and null where it is empty."""
    return pl.col(str(column)).str.strip_chars().replace("", None)


@dataclass
class Table:
    """Cells come as `line`, then a text column named `0`, `1`, … for each column of the header.

    `title` is what the file or sheet is called, and `zones` has the zone of each typed time.
    """

    source: str
    header: Sequence[str]
    _batches: Iterator[pl.DataFrame]
    title: str = ""
    zones: Sequence[str | None] = ()

    def __post_init__(self) -> None:
        limits.check(self.source, len(self.header), limits.MAX_SENSORS, "columns")

    @cached_property
    def _opening(self) -> list[pl.DataFrame]:
        schema = {"line": pl.UInt32} | {str(n): pl.String for n in range(len(self.header))}
        opening = [pl.DataFrame(schema=schema)]
        while sum(map(len, opening)) < SAMPLE_ROWS:
            if (batch := next(self._batches, None)) is None:
                break
            opening.append(batch)
        return [pl.concat(opening)]

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows that are not empty, to tell a layout by."""
        filled = pl.any_horizontal(cell(n).is_not_null() for n in range(len(self.header)))
        return self._opening[0].head(SAMPLE_ROWS).filter(filled)

    def batches(self) -> Iterator[pl.DataFrame]:
        """Can be gone through once."""
        return chain(self._opening, self._batches)
