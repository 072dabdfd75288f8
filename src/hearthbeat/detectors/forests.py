"""An Isolation Forest over a person's days, or one for each of their three kinds of day.

Source: the context-aware forest paper. Needs motion; doors, light and vitals add features.
Departures: forests are grown on earlier days only, so that an odd day cannot be a group of its
own; a day whose group is small is scored by the global forest; and since a forest gives no
reasons, those are the features furthest from usual.
"""

import warnings
from collections import deque

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.detectors.day_features import FEATURES, MOVEMENT_HOURS, day_features, standardised
from hearthbeat.detectors.isolation import Scorer, isolation_scores
from hearthbeat.routine.day import Day
from hearthbeat.routine.trail import WHOLE_HOME
from hearthbeat.routine.usual import HISTORY_DAYS, LEARNING_DAYS, Usual

GROUPS = 3
MIN_GROUP_DAYS = 8


def group_days(training: Floats, scored: Floats, seed: int) -> tuple[Ints, Ints]:
    """The K-Means group of each standardised training day, and of each scored one."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # days all alike
        kmeans = KMeans(GROUPS, random_state=seed).fit(training)
    return kmeans.labels_, kmeans.predict(scored)


def context_scores(
    training: Floats,
    scored: Floats,
    seed: int = 0,
    *,
    min_group_days: int = MIN_GROUP_DAYS,
    scorer: Scorer = isolation_scores,
) -> Floats:
    """Each standardised day's score in the forest of its own group."""
    groups, scored_groups = group_days(training, scored, seed)
    scores = np.empty(len(scored))
    for group in np.unique(scored_groups):
        own, asked = training[groups == group], scored_groups == group
        scores[asked] = scorer(own if len(own) >= min_group_days else training, scored[asked], seed)
    return scores


class Forest:
    def __init__(self, *, by_context: bool, scorer: Scorer = isolation_scores) -> None:
        self._by_context, self._scorer = by_context, scorer
        self._days: deque[Floats] = deque(maxlen=HISTORY_DAYS)

    def score(self, day: Day) -> Finding | None:
        if len(self._days) < LEARNING_DAYS or not day.is_whole:
            return None
        past, seen = np.array(self._days), day_features(day)
        training, today = standardised(past, past), standardised(past, seen[None])
        if self._by_context:
            (score,) = context_scores(training, today, scorer=self._scorer)
        else:
            (score,) = self._scorer(training, today, 0)
        usual = Usual(past)
        evidence = tuple(
            Evidence(
                what=WHOLE_HOME if name in MOVEMENT_HOURS else name,
                hours=MOVEMENT_HOURS.get(name),
                seen=seen[n],
                low=usual.low[n],
                high=usual.high[n],
                surprise=today[0, n],
            )
            for n, name in enumerate(FEATURES)
            if not np.isnan(seen[n] + usual.low[n])
        )
        return Finding(float(score), evidence)

    def learn(self, day: Day, finding: Finding | None = None) -> None:
        self._days.append(day_features(day))
