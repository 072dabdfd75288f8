"""What a reproduction yields."""

from dataclasses import dataclass, field

import polars as pl

from hearthbeat.folders import private_folder
from hearthbeat.sources.reading import PathLike
from hearthbeat.tables import write_csv
from hearthbeat.views import pages
from hearthbeat.views.figures import Figure

ROWS_SHOWN = 40
PAPER, CORRECTED = "paper", "corrected"

Row = dict[str, object]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: pl.DataFrame

    @property
    def shown(self) -> list[list[str]]:
        return [
            ["" if c is None else str(c) for c in row] for row in self.rows.head(ROWS_SHOWN).rows()
        ]


@dataclass(repr=False)
class Study:
    """`study["name"]` is a table as a Polars frame, where null means not defined."""

    title: str
    findings: list[str] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)  # a table for the terminal
    notes: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    omitted: list[str] = field(default_factory=list)  # tables that this data gave no rows for
    broken: dict[str, str] = field(default_factory=dict)  # why a home was left out
    figures: list[Figure] = field(default_factory=list)
    home_figures: dict[str, list[Figure]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self.tables[name].rows

    def add(self, name: str, title: str, rows: pl.DataFrame | list[Row]) -> None:
        """A table without rows is left out."""
        frame = pl.DataFrame(rows, infer_schema_length=None)
        if len(frame):
            rounded = frame.with_columns(pl.selectors.float().fill_nan(None).round(4))
            self.tables[name] = Table(name, title, rounded)
        else:
            self.omitted.append(name)

    def _page(self, title: str, **parts: object) -> str:
        empty = dict.fromkeys(("findings", "notes", "links", "figures", "tables", "back"), ())
        return pages.render("study.html", title=title, simulated=False, **(empty | parts))

    def _first_page(self, linked: bool) -> str:
        alone = len(self.home_figures) == 1
        own = next(iter(self.home_figures.values())) if alone else []
        return self._page(
            self.title,
            findings=self.findings,
            notes=self.notes,
            links={h: pages.page_name(h) for h in self.home_figures if linked and not alone},
            figures=[*self.figures, *own],
            tables=self.tables.values(),
        )

    def write(self, folder: PathLike) -> None:
        """Write each table as a CSV, and `report.html` with the figures."""
        folder = private_folder(folder)
        pages.remove_pages(folder)
        for name in self.omitted:  # an earlier run's would be read as this one's
            (folder / f"{name}.csv").unlink(missing_ok=True)
        for table in self.tables.values():
            write_csv([table.rows], folder / f"{table.name}.csv")
        pages.write_page(folder, pages.FIRST_PAGE, self._first_page(linked=True))
        if len(self.home_figures) > 1:
            for home, figures in self.home_figures.items():
                page = self._page(home, figures=figures, back=self.title)
                pages.write_page(folder, pages.page_name(home), page)

    def __repr__(self) -> str:
        return f"<Study {self.title!r}, tables: {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        return pages.framed(self._first_page(linked=False))
