"""Results into a folder, a home at a time."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

import polars as pl

from hearthbeat.folders import private_folder
from hearthbeat.one_home import HomeAnalysis
from hearthbeat.run import Run
from hearthbeat.sources.home import Home
from hearthbeat.sources.reading import PathLike
from hearthbeat.tables import TABLE_NAMES, csv_bytes, write_csv
from hearthbeat.views import pages

if TYPE_CHECKING:
    from hearthbeat.views.home_rows import HomeRow

FILE_NAMES = tuple(f"{name}.csv" for name in (*TABLE_NAMES, "set_aside", "repairs", "broken"))
LATEST_KEPT = 5


@dataclass(frozen=True)
class Brief:
    """The little that is kept of a home once it is written."""

    home: Home
    notes: tuple[str, ...]
    last_activity: datetime
    statuses: Counter[str]
    unusual: list[tuple[date, str]]  # the latest, with their reasons
    alerts: list[tuple[datetime, str]]

    @classmethod
    def of(cls, home: HomeAnalysis) -> Self:
        days, alerts = home.tables.days, home.tables.alerts.filter(pl.col("kind") != "unusual-day")
        return cls(
            home.home,
            home.notes,
            home.last_activity,
            Counter(days["status"]),
            days.filter(status="unusual")["date", "reasons"].tail(LATEST_KEPT).rows(),
            sorted(alerts["time", "message"].rows())[-LATEST_KEPT:],
        )


@dataclass(frozen=True)
class Output:
    """One home's share of the files."""

    brief: Brief
    tables: dict[str, bytes]  # each with its header
    page: str | None = None
    row: "HomeRow | None" = None  # in the list of homes

    @classmethod
    def of(cls, home: HomeAnalysis, run: Run, report: bool) -> Self:
        tables = {name: csv_bytes(getattr(home.tables, name)) for name in TABLE_NAMES}
        if not report:
            return cls(Brief.of(home), tables)
        from hearthbeat.views.report import page_and_row

        return cls(Brief.of(home), tables, *page_and_row(home, run))


def _write_homes(folder: Path, outputs: Iterable[Output]) -> tuple[list[Brief], list["HomeRow"]]:
    briefs, rows = list[Brief](), []
    with ExitStack() as stack:
        files = {n: stack.enter_context((folder / f"{n}.csv").open("wb")) for n in TABLE_NAMES}
        for output in outputs:
            for name, content in output.tables.items():
                files[name].write(content.partition(b"\n")[2] if briefs else content)
            if output.page:
                pages.write_page(
                    folder, output.row.page if output.row else pages.FIRST_PAGE, output.page
                )
            briefs.append(output.brief)
            rows += [output.row] if output.row else []
    return briefs, rows


def write_results(
    folder: PathLike,
    outputs: Iterable[Output],
    set_aside: pl.DataFrame,
    repairs: pl.DataFrame,
    as_it_ended: Callable[[], Run],
) -> list[Brief]:
    """A run that is stopped leaves the earlier results, and no tables that lack some homes."""
    folder = private_folder(folder)
    with TemporaryDirectory(prefix=".hearthbeat-", dir=folder) as name:
        briefs, rows = _write_homes(draft := Path(name), outputs)
        run = as_it_ended()
        broken = pl.DataFrame(
            list(run.broken.items()), {"home": pl.String, "reason": pl.String}, orient="row"
        )
        for table, own in {"set_aside": set_aside, "repairs": repairs, "broken": broken}.items():
            write_csv([own], draft / f"{table}.csv")
        if rows:
            from hearthbeat.views.report import list_page

            pages.write_page(draft, pages.FIRST_PAGE, list_page(rows, run))
        pages.remove_pages(folder)
        for path in [path for path in draft.rglob("*") if path.is_file()]:
            (target := folder / path.relative_to(draft)).parent.mkdir(exist_ok=True)
            path.replace(target)
    return briefs
