"""What holds for all the homes that were analysed together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from hearthbeat.options import Method

FALLEN_SILENT_AFTER = timedelta(hours=14)


@dataclass(frozen=True)
class Run:
    method: Method
    notes: tuple[str, ...]
    broken: Mapping[str, str]
    is_alone: bool
    last_day: date
    last_activity: datetime
    simulated: bool = False

    @classmethod
    def of(
        cls,
        homes: Iterable[tuple[date, datetime]],
        method: Method,
        notes: tuple[str, ...],
        broken: Mapping[str, str],
    ) -> Self:
        """From each home's last day and last activity."""
        days, times = zip(*homes, strict=True)
        return cls(
            method, notes, dict(broken), len(days) == 1 and not broken, max(days), max(times)
        )

    def has_fallen_silent(self, last_activity: datetime) -> bool:
        """No home's tables depend on the others, so only this shows that one has stopped."""
        return self.last_activity - last_activity > FALLEN_SILENT_AFTER
