"""The general recogniser on homes that it never saw: python recogniser.py OUT CASAS_FILE...

Each home is left out in turn, and its models are kept in OUT/HOME. It is scored with all of its
sensors and as a shop kit. hh107, which has two residents, is learned from and not scored.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import hearthbeat
from hearthbeat.activities.episodes import NAMES
from hearthbeat.activities.intervals import UNNAMED
from hearthbeat.arrays import runs
from hearthbeat.models import Models
from hearthbeat.one_home import analyze_home
from hearthbeat.timeline.entrances import with_entrances
from hearthbeat.training.general import fit_general, home_copies
from hearthbeat.training.kits import shop_kit
from hearthbeat.workers import run_all

OUTING_MINUTES = 20
NAMED = list(NAMES[1:-1])


def tables(recording, **options):
    return analyze_home(recording, hearthbeat.Monitor(recording.home, **options)).tables


def outings(truth, said):
    """Of the long outings in `truth`: how many are mostly in `said`, and how many there are."""
    long = [(a, b) for a, b in runs(truth == "away") if b - a >= OUTING_MINUTES]
    return sum((said[a:b] == "away").mean() > 0.5 for a, b in long), len(long)


def scored(recording, others, folder):
    models = Models(fit_general(others, seed=0))
    models.write(folder)
    truth = tables(recording, episodes="annotations")
    # The last firing of many an outing is labelled "other", so an outing lasts to the next label.
    label = pl.when(~pl.col("label").str.to_lowercase().str.contains(UNNAMED)).then("label")
    named = replace(recording, events=recording.events.with_columns(label))
    ends = truth.episodes["start"][0], truth.episodes["end"][-1]
    minutes = pl.datetime_range(*ends, "1m", eager=True).to_frame("start")

    def by_minute(found):
        return minutes.join_asof(found.episodes, on="start")["activity"].to_numpy()

    did, out = by_minute(truth), by_minute(tables(named, episodes="annotations"))
    kit = shop_kit(replace(recording, home=with_entrances(recording)), blind_s=90)
    rows = []
    for sensors, own in (("all", recording), ("kit", kit)):
        for source, options in (("model", {"models": models}), ("rules", {"episodes": "rules"})):
            said = by_minute(found := tables(own, **options))
            nights = truth.markers.join(found.markers, on="date")
            row = {"sensors": sensors, "source": source}
            for name in ("bedtime", "rising"):
                known = nights.drop_nulls(name)
                error = (known[name] - known[f"{name}_right"]).dt.total_minutes().abs()
                row[name] = error.fill_null(24 * 60).to_list()
            row["found"], row["outings"] = outings(out, said)
            row["right"], row["claimed"] = outings(said, out)
            for name in NAMED:
                row[name] = (did[(said == name) & np.isin(did, NAMED)] == name).mean()
            row["episodes"] = len(found.episodes) / len(found.days)
            row["labelled"] = truth.episodes["activity"].rle().len() / len(truth.days)
            rows.append(row)
    return rows


def main(out, paths):
    recordings = hearthbeat.read(paths).recordings
    copies = [home_copies(recording, seed) for seed, recording in enumerate(recordings)]
    tasks = [
        partial(scored, recording, copies[:n] + copies[n + 1 :], Path(out, recording.home.name))
        for n, recording in enumerate(recordings)
        if recording.home.name != "hh107"
    ]
    rows = pl.DataFrame([row for own in run_all("Homes", tasks, True) for row in own])
    recall, precision = pl.sum("found") / pl.sum("outings"), pl.sum("right") / pl.sum("claimed")
    summary = rows.group_by("sensors", "source", maintain_order=True).agg(
        pl.col("bedtime", "rising").explode().median().name.suffix("_error_min"),
        pl.sum("outings"),
        (2 * recall * precision / (recall + precision)).alias("outings_f1"),
        pl.mean("episodes", "labelled").name.suffix("_a_day"),
        pl.col(NAMED).fill_nan(None).mean().name.suffix("_precision"),
    )
    print(summary.write_csv(float_precision=3))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
