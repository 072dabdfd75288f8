"""`reproduce activities`: the habit-mining paper's networks, by its protocol and an honest one."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import jax
import numpy as np
import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.evaluation.activities_data import FOLDS, Stream
from hearthbeat.evaluation.activities_trial import (
    WHOLE_WINDOW,
    Trial,
    events_a_second,
    run_trial,
    tested_positions,
)
from hearthbeat.evaluation.study import CORRECTED, PAPER, Row, Study
from hearthbeat.folders import private_folder
from hearthbeat.networks.classifiers import FCN, LSTM, NARROW, UNET, WHOLE
from hearthbeat.options import Grid
from hearthbeat.sources.events import Recording
from hearthbeat.training.labelled import earlier_events, labelled_homes
from hearthbeat.training.own import own_labels
from hearthbeat.training.scores import forest_labels, scores
from hearthbeat.views.figures import Bars
from hearthbeat.workers import run_all

WINDOWS = (25, 50, 75, 100)
QUICK_WINDOWS = {UNET: (25,), FCN: (25,), NARROW: (25, 100), LSTM: (25, 100)}
OWN, FOREST = "own recogniser", "random forest"
METRICS = {"weighted_f1": "Weighted F1", "balanced_accuracy": "Balanced accuracy"}
# Tables 1 to 4, in per cent, for the four windows: weighted F1, then balanced accuracy.
PUBLISHED = {
    ("Aruba", LSTM, False): "87 90.67 93.67 97 81.45 70.37 77.68 80.33",
    ("Aruba", FCN, False): "91 97.33 97.33 98.67 83.42 85.68 85.07 85.79",
    ("Aruba", UNET, False): "95 97.33 97.33 99.33 90.43 91.07 90.2 91.61",
    ("Aruba", LSTM, True): "92 98 98 100 76.34 89.77 94.23 95.08",
    ("Aruba", FCN, True): "99.67 99.67 100 100 93.27 95.07 95.76 95.87",
    ("Aruba", UNET, True): "99.67 100 100 100 95.23 95.89 96.03 95.91",
    ("Milan", LSTM, False): "68 75 84.67 84 48.67 57.7 62.71 60.34",
    ("Milan", FCN, False): "83 88.67 91.33 76 74.91 75.15 77.65 67.97",
    ("Milan", UNET, False): "93.33 93 94 95 82.77 83.3 84.15 83.57",
    ("Milan", LSTM, True): "75.33 93.33 96.67 96.67 61.35 82.05 84.57 87.93",
    ("Milan", FCN, True): "94 96.67 96.67 98.33 90.3 87.83 86.77 85.57",
    ("Milan", UNET, True): "95 97.33 98 99 92.15 89.86 88.25 84.92",
}
PAPERS_FORM = Trial(CORRECTED, UNET, True, WINDOWS[0], 0)
ONE_PASS = Trial(CORRECTED, WHOLE, True, WHOLE_WINDOW, 0)


def _trials(grid: Grid) -> list[Trial]:
    """The slowest first, so that the cores finish together."""
    quick, trials = grid is Grid.QUICK, []
    folds = range(1 if quick else FOLDS)
    for model, windows in QUICK_WINDOWS.items():
        embeddings = (True,) if quick and model == UNET else (False, True)
        cases = product((PAPER, CORRECTED), embeddings, windows if quick else WINDOWS, folds)
        trials += [Trial(p, model, embedded, window, fold) for p, embedded, window, fold in cases]
    return trials + [ONE_PASS._replace(embedded=e, fold=f) for e in (False, True) for f in folds]


def _timed_models(
    recording: Recording, events: pl.DataFrame, stream: Stream, grid: Grid, seed: int
) -> list[Row]:
    """The two that are told the time, scored on the same events as the rest."""
    home, earlier = recording.home, stream.earlier
    tested = tested_positions(stream, CORRECTED, grid, seed)
    said = {
        FOREST: forest_labels(events, home.timezone, earlier, seed),
        OWN: own_labels(home, events, earlier, seed),
    }
    truth = events["label"].to_numpy()[tested]
    return [
        {"protocol": CORRECTED, "model": model, **scores(truth, labels[tested - earlier])}
        for model, labels in said.items()
    ]


def _side_by_side(fits: pl.DataFrame) -> pl.DataFrame:
    """Means over homes and folds."""
    order = [LSTM, FCN, NARROW, UNET, WHOLE, FOREST, OWN]
    return (
        fits.group_by("model", "embedded", "window")
        .agg(
            pl.col(metric).filter(protocol=protocol).mean().alias(f"{protocol}_{metric}")
            for protocol, metric in product((PAPER, CORRECTED), METRICS)
        )
        .sort(pl.col("model").cast(pl.Enum(order)), "embedded", "window")
    )


def _name(row: Row) -> str:
    window = f", {row['window']}" if row["window"] and row["model"] != WHOLE else ""
    return f"{row['model']}{' + embedding' if row['embedded'] else ''}{window}"


def _printed(rows: list[Row]) -> list[str]:
    width = max(len(_name(row)) for row in rows)

    def cells(row: Row, protocol: str) -> str:
        values = (row[f"{protocol}_{metric}"] for metric in METRICS)
        return "".join("-".rjust(10) if v is None else f"{v:10.3f}" for v in values)

    paper = "The paper's protocol"
    honest = "Honest protocol"
    metrics = f"{'F1':>10}{'Balanced':>10}"
    return [
        f"{'':{width}}{paper:>22}{honest:>20}",
        f"{'':{width}}  {metrics}{metrics}",
        *(f"{_name(r):{width}}  {cells(r, PAPER)}{cells(r, CORRECTED)}" for r in rows),
    ]


def _published() -> list[Row]:
    return [
        {"home": home, "model": model, "embedded": embedded, "window": window}
        | dict(zip(METRICS, pair, strict=True))
        for (home, model, embedded), text in PUBLISHED.items()
        for window, pair in zip(
            WINDOWS, np.array(text.split(), float).reshape(2, -1).T / 100, strict=True
        )
    ]


def _report(study: Study, table: pl.DataFrame, stream: Stream) -> None:
    rows = table.rows(named=True)
    both = [row for row in rows if row[f"{PAPER}_weighted_f1"] is not None]
    leaky, honest = (np.mean([r[f"{p}_weighted_f1"] for r in both]) for p in (PAPER, CORRECTED))
    speeds = [
        table.filter(model=t.model, embedded=True, window=t.window)
        .select("model", "window", pl.selectors.starts_with(CORRECTED))
        .with_columns(events_a_second=round(events_a_second(stream, t)))
        for t in (PAPERS_FORM, ONE_PASS)
    ]
    study.add("speed", "A window for each event, against one pass", pl.concat(speeds))
    (*_, slow_f1, _, slow), (*_, fast_f1, _, fast) = (speed.row(0) for speed in speeds)
    study.findings += [
        f"The networks' mean weighted F1 is {leaky:.2f} by the paper's protocol, and {honest:.2f} "
        "on later days of an unbroken stream that includes Other.",
        f"A narrow U-Net that labels whole windows does {fast:,} events a second at an honest F1 "
        f"of {fast_f1:.2f}; the paper's form does {slow:,} at {slow_f1:.2f} ({fast / slow:,.0f}×).",
    ]
    study.printed = _printed(rows)
    for metric, title in METRICS.items():
        series = {p: [row[f"{p}_{metric}"] for row in rows] for p in (PAPER, CORRECTED)}
        study.figures.append(Bars(title, [_name(row) for row in rows], series))


def study_activities(
    recordings: Sequence[Recording], *, grid: Grid, resume: Path | None, seed: int, progress: bool
) -> Study:
    labelled, left_out = labelled_homes(recordings)
    study = Study("Activity recognition with a U-Net", notes=left_out)
    kept_in = resume and private_folder(resume)
    streams, tasks = [], list[tuple[str, Callable[[], Row | list[Row]]]]()
    for recording, events in labelled:
        try:
            streams.append(
                stream := Stream.of(recording, events, earlier_events(recording, events))
            )
        except InputError as error:
            study.notes.append(str(error))
            continue
        name = recording.home.name
        tasks.append((name, partial(_timed_models, recording, events, stream, grid, seed)))
        tasks += [(name, partial(run_trial, stream, t, grid, seed, kept_in)) for t in _trials(grid)]
    if not streams:
        raise InputError(study.notes[-1])
    on_cpu = jax.default_backend() == "cpu"  # several processes cannot share a GPU's memory
    done = run_all("Fitting networks", [task for _, task in tasks], progress, in_parallel=on_cpu)
    rows = [
        {"home": name, **row}
        for (name, _), result in zip(tasks, done, strict=True)
        for row in (result if isinstance(result, list) else [result])
    ]
    fits = pl.DataFrame(rows, infer_schema_length=None)
    fits = fits.select("home", *Trial._fields, "weights", "windows_learned", *METRICS)
    study.add(
        "protocols", "The paper's protocol beside an honest one", table := _side_by_side(fits)
    )
    _report(study, table, streams[0])
    study.add("fits", "Each fit", fits)
    study.add("published", "The paper's Tables 1 to 4", _published())
    if grid is Grid.QUICK:
        study.notes.append(
            "The quick grid cuts the larger networks' training short and scores a sample of the "
            "events. --grid full runs every window and fold to early stopping."
        )
    return study
