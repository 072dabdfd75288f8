"""What an analysis yields, and writing it out."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import polars as pl

from hearthbeat.folders import private_folder
from hearthbeat.judge import JudgedDay, routine_days
from hearthbeat.options import Method
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.trends import Trend, find_trends
from hearthbeat.sources.home import Home
from hearthbeat.sources.reading import PathLike
from hearthbeat.sources.rows import SetAside
from hearthbeat.tables import TABLE_NAMES, Tables, write_csv
from hearthbeat.views.pages import remove_pages
from hearthbeat.watch.present import Present
from hearthbeat.watch.stillness import StillnessWatch

FALLEN_SILENT_AFTER = timedelta(hours=14)


@dataclass(frozen=True)
class HomeAnalysis:
    home: Home
    judged: tuple[JudgedDay, ...]
    habits: tuple[Habit, ...]
    tables: Tables
    last_activity: datetime
    notes: tuple[str, ...]
    present: Present | None = None  # as the record ends; like `stillness`, not from hourly counts
    stillness: StillnessWatch | None = None

    @property
    def trends(self) -> list[Trend]:
        return find_trends(routine_days(self.judged))


@dataclass(frozen=True, repr=False)
class Analysis:
    """The tables are Polars frames. Where homes differ in zone, their times are in UTC."""

    homes: tuple[HomeAnalysis, ...]
    set_aside: pl.DataFrame
    notes: tuple[str, ...]
    method: Method = Method.DEFAULT
    simulated: bool = False  # the report then says so
    repairs: pl.DataFrame = field(default_factory=SetAside().table)

    @property
    def fallen_silent(self) -> list[HomeAnalysis]:
        """The homes whose last movement is long before another's, the most recent first.

        No home's tables depend on the others, so only this shows that one has stopped.
        """
        latest = max(home.last_activity for home in self.homes)
        silent = (home for home in self.homes if latest - home.last_activity > FALLEN_SILENT_AFTER)
        return sorted(silent, key=lambda home: home.last_activity, reverse=True)

    def _parts(self, name: str) -> list[pl.DataFrame]:
        return [getattr(home.tables, name) for home in self.homes]

    def _joined(self, name: str) -> pl.DataFrame:
        parts = self._parts(name)
        if len({home.home.timezone for home in self.homes}) > 1:
            in_utc = pl.selectors.datetime().dt.convert_time_zone("UTC")
            parts = [part.with_columns(in_utc) for part in parts]
        return pl.concat(parts)

    @property
    def days(self) -> pl.DataFrame:
        return self._joined("days")

    @property
    def alerts(self) -> pl.DataFrame:
        return self._joined("alerts")

    @property
    def all_clears(self) -> pl.DataFrame:
        return self._joined("all_clears")

    @property
    def episodes(self) -> pl.DataFrame:
        return self._joined("episodes")

    @property
    def markers(self) -> pl.DataFrame:
        return self._joined("markers")

    @property
    def habits(self) -> pl.DataFrame:
        return self._joined("habits")

    @property
    def hours(self) -> pl.DataFrame:
        return self._joined("hours")

    @property
    def sensors(self) -> pl.DataFrame:
        return self._joined("sensors")

    @property
    def readings(self) -> pl.DataFrame:
        return self._joined("readings")

    def write(self, folder: PathLike, *, report: bool = True, progress: bool = True) -> None:
        """Write each table as a CSV, and `report.html`."""
        folder = private_folder(folder)
        for name in TABLE_NAMES:
            write_csv(self._parts(name), folder / f"{name}.csv")
        write_csv([self.set_aside], folder / "set_aside.csv")
        write_csv([self.repairs], folder / "repairs.csv")
        remove_pages(folder)
        if report:
            from hearthbeat.views.report import write_report

            write_report(self, folder, progress)

    def __repr__(self) -> str:
        counts = self.days["status"].value_counts().sort("status").iter_rows()
        statuses = ", ".join(f"{count} {status}" for status, count in counts)
        return f"<Analysis of {len(self.homes)} home(s), days: {statuses}>"

    def _repr_html_(self) -> str:
        from hearthbeat.views.report import notebook_view

        return notebook_view(self)
