"""What an analysis yields, and writing it out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from hearthbeat.one_home import HomeAnalysis
from hearthbeat.options import Method
from hearthbeat.run import Run
from hearthbeat.sources.reading import PathLike
from hearthbeat.sources.rows import SetAside
from hearthbeat.wording import say
from hearthbeat.workers import Workers, whole
from hearthbeat.writing import Output, write_results


@dataclass(frozen=True, repr=False)
class Analysis:
    """The tables are Polars frames. Where homes differ in zone, their times are in UTC."""

    homes: tuple[HomeAnalysis, ...]
    set_aside: pl.DataFrame
    notes: tuple[str, ...]
    method: Method = Method.DEFAULT
    simulated: bool = False  # the report then says so
    repairs: pl.DataFrame = field(default_factory=SetAside().table)
    broken: Mapping[str, str] = field(default_factory=dict)  # why a home was left out

    @property
    def run(self) -> Run:
        homes = ((home.judged[-1].day.date, home.last_activity) for home in self.homes)
        return replace(
            Run.of(homes, self.method, self.notes, self.broken), simulated=self.simulated
        )

    @property
    def fallen_silent(self) -> list[HomeAnalysis]:
        """The homes whose last movement is long before another's, the most recent first."""
        is_silent = self.run.has_fallen_silent
        silent = (home for home in self.homes if is_silent(home.last_activity))
        return sorted(silent, key=lambda home: home.last_activity, reverse=True)

    def _joined(self, name: str) -> pl.DataFrame:
        parts = [getattr(home.tables, name) for home in self.homes]
        if len({home.home.timezone for home in self.homes}) > 1:
            in_utc = pl.selectors.datetime().dt.convert_time_zone("UTC")
            parts = [part.with_columns(in_utc) for part in parts]
        joined: pl.DataFrame = pl.concat(parts)
        return joined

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
        run = self.run
        tasks = [partial(Output.of, home, run, report) for home in self.homes]
        outputs = Workers().shown(say("progress.reporting"), tasks, progress)
        write_results(folder, whole(outputs), self.set_aside, self.repairs, lambda: run)

    def __repr__(self) -> str:
        counts = self.days["status"].value_counts().sort("status").iter_rows()
        statuses = ", ".join(f"{count} {status}" for status, count in counts)
        broken = f"; {len(self.broken)} not analysed" if self.broken else ""
        return f"<Analysis of {len(self.homes)} home(s), days: {statuses}{broken}>"

    def _repr_html_(self) -> str:
        from hearthbeat.views.report import notebook_view

        return notebook_view(self.homes, self.run)
