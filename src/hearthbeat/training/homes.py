"""`hearthbeat train`: files in, models out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from hearthbeat.activities.annotations import activity_of
from hearthbeat.activities.episodes import NAMES, Activity
from hearthbeat.activities.own import OwnRecogniser
from hearthbeat.errors import InputError
from hearthbeat.models import Models
from hearthbeat.options import DateOrder, check_seed
from hearthbeat.sources.events import Recording
from hearthbeat.sources.reading import PathLike, read
from hearthbeat.training.general import fit_general, home_copies
from hearthbeat.training.labelled import earlier_events, labelled_homes
from hearthbeat.training.own import fit_own, own_labels
from hearthbeat.training.scores import forest_labels, scores
from hearthbeat.training.stillness import fit_stillness
from hearthbeat.training.verdict import fit_verdict, lessons_of
from hearthbeat.workers import run_all

HOMES_FOR_GENERAL = 5
NEEDED_FOR_GENERAL = (Activity.SLEEP, Activity.BATHROOM, Activity.COOK, Activity.LEISURE)


@dataclass(frozen=True, repr=False)
class Training(Models):
    """`checks` scores each home's own recogniser, and a random forest, on days not learned from."""

    checks: pl.DataFrame | None = None
    notes: tuple[str, ...] = ()


def _checked(recording: Recording, events: pl.DataFrame, seed: int) -> list[dict[str, object]]:
    home, earlier = recording.home, earlier_events(recording, events)
    said = {
        "own": own_labels(home, events, earlier, seed),
        "random forest": forest_labels(events, home.timezone, earlier, seed),
    }
    truth = events["label"].to_numpy()[earlier:]
    return [{"home": home.name, "model": name, **scores(truth, own)} for name, own in said.items()]


def _general(recordings: Sequence[Recording], seed: int) -> Any:
    return fit_general([home_copies(r, seed + n) for n, r in enumerate(recordings)], seed)


def train(
    source: PathLike | Sequence[PathLike] | Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    own: bool = True,
    general: bool | None = None,
    check: bool = True,
    verdict: bool = False,
    stillness: bool = False,
    seed: int = 0,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
    progress: bool = True,
) -> Training:
    """Fit recognisers, or the verdict or stillness. The options are those of `hearthbeat train`."""
    check_seed(seed)
    reading = read(source, timezone=timezone, home=home, date_order=date_order, encoding=encoding)
    reading = reading.watchable()
    if verdict or stillness:
        recordings = reading.recordings
        return Training(
            verdict=fit_verdict(lessons_of(recordings, seed, progress), seed) if verdict else None,
            stillness=fit_stillness(recordings, seed, progress) if stillness else None,
            notes=tuple(reading.all_notes),
        )
    homes, left_out = labelled_homes(reading.recordings)
    named = {activity_of(label) for _, events in homes for label in events["label"].unique()}
    lacking = ", ".join(NAMES[a] for a in NEEDED_FOR_GENERAL if a not in named)
    general = (
        not own or (len(homes) >= HOMES_FOR_GENERAL and not lacking) if general is None else general
    )
    if general and lacking:
        raise InputError(f"A general recogniser needs labels that name these too: {lacking}.")
    if not (own or general):
        raise InputError("With --no-own and --no-general there is nothing to train.")
    tasks: list[Callable[[], Any]] = []
    if general:
        tasks.append(partial(_general, [recording for recording, _ in homes], seed))
    for recording, events in homes if own else []:
        tasks.append(partial(fit_own, recording.home, events, seed))
        tasks += [partial(_checked, recording, events, seed)] if check else []
    done = run_all("Training", tasks, progress)
    checks = [row for result in done if isinstance(result, list) for row in result]
    return Training(
        general=done[0] if general else None,
        own=tuple(result for result in done if isinstance(result, OwnRecogniser)),
        checks=pl.DataFrame(checks) if checks else None,
        notes=(*reading.all_notes, *left_out),
    )
