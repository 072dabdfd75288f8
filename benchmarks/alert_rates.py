"""How often each kind of alert is sent to untouched homes.

python benchmarks/alert_rates.py FILE... [--folds DIR] [--sensitivity high]

With --folds (the `all` folder from folds.py), each home is watched by models that never saw it.
"""

import argparse
from functools import partial
from pathlib import Path

import polars as pl

import hearthbeat
from hearthbeat.one_home import analyze_home
from hearthbeat.watch.outages import shared_outages
from hearthbeat.workers import run_all

DAYS_FOR_A_MEDIAN = 28


def unseen_models(folds: Path | None) -> dict[str, object]:
    lists = sorted(folds.glob("*/homes.txt")) if folds else []
    models = {path: hearthbeat.load_models(path.parent) for path in lists}
    return {home: models[path] for path in lists for home in path.read_text().split()}


def alerts_of(recording, outages, **options) -> pl.DataFrame:
    monitor = hearthbeat.Monitor(recording.home, **options)
    return analyze_home(recording, monitor, outages=outages).tables.alerts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--sensitivity", default="normal")
    given = parser.parse_args()
    recordings, models = hearthbeat.read(given.files).recordings, unseen_models(given.folds)
    outages = shared_outages(recordings)
    days = {r.home.name: len(r.dates) for r in recordings if r.home.name in models or not models}
    tasks = [
        partial(
            alerts_of,
            r,
            outages.get(name, ()),
            models=models.get(name),
            sensitivity=given.sensitivity,
        )
        for r in recordings
        if (name := r.home.name) in days
    ]
    alerts = pl.concat(run_all("Watching", tasks, progress=True))
    homes = pl.DataFrame({"home": list(days), "days": list(days.values())})
    print(f"{len(homes)} homes, {homes['days'].sum()} days. Alerts in 30 days:")
    for kind in (*sorted(set(alerts["kind"])), "all"):
        own = alerts if kind == "all" else alerts.filter(kind=kind)
        counts = homes.join(own.group_by("home").len(), on="home", how="left").fill_null(0)
        rates = (
            counts.filter(pl.col("days") >= DAYS_FOR_A_MEDIAN)
            .select(30 * pl.col("len") / pl.col("days"))
            .to_series()
        )
        spread = f"median home {rates.median():.2f}, worst {rates.max():.1f}" if len(rates) else ""
        mean = 30 * len(own) / homes["days"].sum()
        print(f"  {kind:12}{len(own):4} alerts, mean {mean:.2f}, {spread}")
