"""Events as their sources give them, and as they are stored, the same whichever way they came."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, TypeVar

import polars as pl

from hearthbeat.service.clock import MILLISECOND_US
from hearthbeat.sources.rows import spellings
from hearthbeat.sources.values import parse_values

WORD_CHARACTERS = 100
FEW, REMEMBERED = 3, 8192
Found = TypeVar("Found")


class Meaning(IntEnum):
    EITHER = 0  # a firing, until its sensor turns out to report `off` too
    STATE = 1  # activity only if it differs from the one before
    CHANGE = 2
    OLD = 3  # known to be no news


class Heard(NamedTuple):
    time_us: int
    sensor: str
    value: str | None  # as it was spelled; none for a firing
    meaning: Meaning
    hint: str | None = None


class Event(NamedTuple):
    """As in the table of events, but with its sensor's name."""

    time_us: int
    folded: str
    value: str
    spelling: int | None
    meaning: int
    sensor: str
    hint: str | None


def _remembering(
    find: Callable[[tuple[str, ...]], list[Found]],
) -> Callable[[Iterable[str]], dict[str, Found]]:
    """Live events come one by one, with the same few names and words."""
    remembered = lru_cache(REMEMBERED)(find)

    def by_text(texts: Iterable[str]) -> dict[str, Found]:
        distinct = tuple(dict.fromkeys(texts))
        found = (remembered if len(distinct) <= FEW else find)(distinct)
        return dict(zip(distinct, found, strict=True))

    return by_text


@_remembering
def _names(written: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each as it is kept, and folded."""
    names = spellings(pl.Series(written, dtype=pl.String))
    return list(zip(names, names.str.to_lowercase(), strict=True))


@_remembering
def _values(written: tuple[str, ...]) -> list[tuple[str, int | None, bool]]:
    """Each as it is kept, its spelling, and whether it was blank."""
    value = pl.col("value").str.replace_all("\x00", "").str.strip_chars().replace("", None)
    rows = pl.Series("value", written, pl.String).to_frame()
    rows = parse_values(rows.with_columns(is_blank=value.is_null(), value=value.fill_null("on")))
    word = pl.when(pl.col("spelling").is_not_null()).then(pl.col("value").str.head(WORD_CHARACTERS))
    kept = pl.coalesce(pl.col("number").cast(pl.String), word, pl.lit(""))
    return rows.select(kept, "spelling", "is_blank").rows()


def batch_of(heard: Iterable[Heard]) -> list[Event]:
    heard, batch = list(heard), dict[object, Event]()
    names, values = _names(own[1] for own in heard), _values(own[2] or "" for own in heard)
    for time_us, written, spelled, meaning, hint in heard:
        (name, folded), (value, spelling, is_blank) = names[written], values[spelled or ""]
        # Home Assistant's exports have milliseconds, and its live events microseconds.
        key = time_us // MILLISECOND_US * MILLISECOND_US, folded, value
        meaning = Meaning.CHANGE if is_blank and meaning == Meaning.EITHER else meaning
        batch.pop(key, None)  # closed, open and closed again within one stamp must not end as open
        batch[key] = Event(*key, spelling, int(meaning), name, hint and hint.replace("\x00", ""))
    return list(batch.values())
