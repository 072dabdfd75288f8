"""One pass of a narrow U-Net against the paper's window for each event, by the honest protocol.

python unet_against_paper.py [--speed] CASAS_FILE...

Both are trained to early stopping, or for at most four epochs of the paper's form, which takes
minutes an epoch, and are scored on every later event. `--speed` only times them.
"""

import sys
from functools import partial

import hearthbeat
from hearthbeat.evaluation import activities_trial
from hearthbeat.evaluation.activities import ONE_PASS, PAPERS_FORM
from hearthbeat.evaluation.activities_data import Stream
from hearthbeat.options import Grid
from hearthbeat.training.labelled import earlier_events, labelled_homes
from hearthbeat.workers import run_all

PAPERS_EPOCHS = 4


def scored(stream, trial):
    activities_trial.MOST_EPOCHS = PAPERS_EPOCHS if trial == PAPERS_FORM else 100
    return activities_trial.run_trial(stream, trial, Grid.FULL, 0, None)


def main(paths, is_scored):
    homes, _ = labelled_homes(hearthbeat.read(paths).recordings)
    streams = {home[0].home.name: Stream.of(*home, earlier_events(*home)) for home in homes}
    cases = [(name, trial) for trial in (PAPERS_FORM, ONE_PASS) for name in streams]
    for name, trial in cases:
        speed = activities_trial.events_a_second(streams[name], trial)
        print(f"{name}, {trial.model}: {speed:,.0f} events a second")
    if not is_scored:
        return
    rows = run_all("Fitting", [partial(scored, streams[n], trial) for n, trial in cases], True)
    for (name, trial), row in zip(cases, rows, strict=True):
        print(
            f"{name}, {trial.model}: weighted F1 {row['weighted_f1']:.3f}, balanced accuracy "
            f"{row['balanced_accuracy']:.3f}"
        )


if __name__ == "__main__":
    main([path for path in sys.argv[1:] if path != "--speed"], "--speed" not in sys.argv)
