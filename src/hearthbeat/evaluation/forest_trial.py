"""One home under the forest paper's protocol, the corrected one, and retraining."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import polars as pl

from hearthbeat.arrays import Floats
from hearthbeat.detectors.augmentation import retrained_scores
from hearthbeat.detectors.day_features import FEATURES, day_features, standardised
from hearthbeat.detectors.forests import Forest, context_scores, group_days
from hearthbeat.detectors.isolation import Scorer, isolation_scores
from hearthbeat.detectors.methods import recipe_for
from hearthbeat.evaluation.study import CORRECTED, PAPER
from hearthbeat.monitor import Monitor
from hearthbeat.one_home import analyze_home
from hearthbeat.options import EpisodeSource, Method
from hearthbeat.routine.day import Day
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.simulation.changes import ONE_DAY_CHANGES
from hearthbeat.simulation.twin import change_home
from hearthbeat.sources.events import Recording
from hearthbeat.sources.reading import read

MODELS = {"global": Method.FOREST, "context": Method.CONTEXT_FOREST}
PAPER_THRESHOLD = 0.5  # scikit-learn's default, which the paper's share of flagged days fits
HISTORIES = (14, 28, 56)
MIN_TEST_DAYS = 7
CHANGED_ONE_DAY_IN = 3
MAX_CHANGED_DAYS = 42


@dataclass(frozen=True)
class Trial:
    days: pl.DataFrame
    features: pl.DataFrame
    retraining: pl.DataFrame


def _whole_days(recording: Recording) -> list[Day]:
    by_its_rules = analyze_home(recording, Monitor(recording.home, episodes=EpisodeSource.RULES))
    return [judged.day for judged in by_its_rules.judged if judged.day.teaches]


def paper_scores(features: Floats, seed: int, scorer: Scorer = isolation_scores) -> list[Floats]:
    """Global and by context. Every day is scored by forests that were grown on it."""
    days = standardised(features, features)
    return [
        scorer(days, days, seed),
        context_scores(days, days, seed, min_group_days=1, scorer=scorer),
    ]


def _past_only_scores(days: Sequence[Day], by_context: bool, scorer: Scorer) -> Floats:
    forest, scores = Forest(by_context=by_context, scorer=scorer), []
    for day in days:
        if finding := forest.score(day):
            scores.append(finding.score)
        forest.learn(day)
    return np.array(scores)


def _score_table(days: Sequence[Day], protocol: str, scores: list[Floats]) -> pl.DataFrame:
    columns: dict[str, object] = {}
    for (model, method), own in zip(MODELS.items(), scores, strict=True):
        limit = PAPER_THRESHOLD if protocol == PAPER else recipe_for(method).limits().unusual
        columns |= {f"{model}_score": own, f"{model}_flagged": own > limit}
    dates = pl.Series([day.date for day in days], dtype=pl.Date)
    return pl.DataFrame({"date": dates, **columns}).insert_column(
        0, pl.lit(protocol).alias("protocol")
    )


def _changed_days(recording: Recording, days: Sequence[Day], seed: int) -> list[Day]:
    """Some of `days` as they look with a change of routine written in."""
    dates = [day.date for day in days[::-CHANGED_ONE_DAY_IN][:MAX_CHANGED_DAYS]]
    names = np.random.default_rng([seed, len(recording.events)]).permutation(ONE_DAY_CHANGES)
    wanted = list(zip(cycle(map(str, names)), dates, strict=False))
    twin = change_home(recording, wanted, seed, skip_impossible=True)
    (changed,) = read(twin.events, timezone=recording.home.timezone).recordings
    written = set(twin.changes["date"])
    return [d for d in _whole_days(Recording(twin.home, changed.events)) if d.date in written]


def _retraining(recording: Recording, days: list[Day], seed: int, scorer: Scorer) -> pl.DataFrame:
    """Forests grown on a home's first days, tried on its later ones, untouched and changed."""
    histories = [history for history in HISTORIES if len(days) >= history + MIN_TEST_DAYS]
    changed = _changed_days(recording, days[HISTORIES[0] :], seed) if histories else []
    parts = [pl.DataFrame()]
    for history in histories:
        later = [day for day in changed if day.date >= days[history].date]
        table = np.array([day_features(day) for day in (*days, *later)])
        training, tested = np.split(standardised(table[:history], table), [history])
        scores = {
            "home": recording.home.name,
            "history_days": history,
            "changed": np.arange(len(tested)) >= len(days) - history,
            "plain": scorer(training, tested, seed),
            "retrained": retrained_scores(training, tested, seed, scorer),
        }
        parts.append(pl.DataFrame(scores))
    return pl.concat(parts, how="diagonal")


def try_home(recording: Recording, seed: int, scorer: Scorer = isolation_scores) -> Trial | None:
    """None for a home with too few whole days."""
    if len(days := _whole_days(recording)) < LEARNING_DAYS:
        return None
    features, home = np.array([day_features(day) for day in days]), pl.lit(recording.home.name)
    past_only = [_past_only_scores(days, model == "context", scorer) for model in MODELS]
    scores = pl.concat(
        [
            _score_table(days, PAPER, paper_scores(features, seed, scorer)),
            _score_table(days[LEARNING_DAYS:], CORRECTED, past_only),
        ]
    )
    scaled = standardised(features, features)
    described = {"date": [day.date for day in days], "group": group_days(scaled, scaled, seed)[0]}
    table = pl.DataFrame(described | dict(zip(FEATURES, features.T, strict=True)))
    return Trial(
        scores.insert_column(0, home.alias("home")),
        table.insert_column(0, home.alias("home")),
        _retraining(recording, days, seed, scorer),
    )
