"""Compare simulated homes with real ones: is the digital twin too tidy?

python benchmarks/twin_realism.py TIHM/Activity.csv.gz
"""

import sys

import numpy as np
import polars as pl

import hearthbeat
from hearthbeat.simulation.personas import PERSONAS

MIN_DAYS = 28
SIMULATED_HOMES = 32
QUARTERS = ("00–06", "06–12", "12–18", "18–24")


def figures(events: pl.DataFrame, timezone: str) -> dict[str, float] | None:
    result = hearthbeat.analyze(events, timezone=timezone, progress=False)
    days = result.days.filter(~pl.col("status").is_in(["no-data", "away"]))
    if len(days) < MIN_DAYS:
        return None
    whole = pl.col("time").dt.date().is_in(days["date"].implode())
    rows = events.with_columns(gap=pl.col("time").diff().dt.total_seconds() / 60).filter(whole)
    daily = rows.group_by(pl.col("time").dt.date()).len()["len"]
    by_day = rows.filter(pl.col("time").dt.hour().is_between(11, 20))
    longest = by_day.group_by(pl.col("time").dt.date()).agg(pl.max("gap"))["gap"]
    shares = np.bincount(rows["time"].dt.hour() // 6, minlength=4) / len(rows) * 100
    markers = result.markers.filter(pl.col("date").is_in(days["date"].implode()))
    rising = markers["rising"].dt.hour().cast(pl.Int32) * 60 + markers["rising"].dt.minute()
    scores = days["score"].drop_nulls()
    return {
        "Events a day": daily.median(),
        "Day-to-day spread of that, %": daily.std() / daily.mean() * 100,
        "Median gap, s": rows["gap"].median() * 60,
        "99th percentile gap, min": rows["gap"].quantile(0.99),
        "Longest daytime gap of a day, min": longest.median(),
        **{f"Events at {hours}, %": share for hours, share in zip(QUARTERS, shares, strict=True)},
        "Interquartile range of rising, min": rising.quantile(0.75) - rising.quantile(0.25),
        "Median score of a day": scores.median(),
        "90th percentile score": scores.quantile(0.9),
    }


def spread(homes: list[dict[str, float] | None]) -> dict[str, str]:
    table = pl.DataFrame([home for home in homes if home])
    print(f"{len(table)} homes", file=sys.stderr)
    return {
        column.name: "{:.3g} ({:.3g}–{:.3g})".format(*np.quantile(column, [0.5, 0.1, 0.9]))
        for column in table
    }


def main(path: str) -> None:
    tihm = pl.read_csv(path, try_parse_dates=True, schema_overrides={"patient_id": pl.String})
    tihm = tihm.rename({"date": "time", "location_name": "sensor"}).sort("time")
    real = spread([figures(home, "UTC") for home in tihm.partition_by("patient_id")])
    personas = list(PERSONAS)
    twins = (
        hearthbeat.simulate(seed=seed, persona=personas[seed % len(personas)], kit="basic")
        for seed in range(SIMULATED_HOMES)
    )
    simulated = spread([figures(twin.events, twin.home.timezone) for twin in twins])
    print("| Median home (10th–90th percentile) | TIHM | Simulated |\n|---|---|---|")
    for name in real:
        print(f"| {name} | {real[name]} | {simulated[name]} |")


if __name__ == "__main__":
    main(sys.argv[1])
