"""The markers paper's random forest: which other markers go with a night of abnormal length.

The paper pools all residents into random folds, keeps the markers that define sleep duration,
reports recall of the normal days, and ranks markers by impurity. Corrected: folds keep homes apart
(or, for one home, stretches of time), falling asleep and waking are left out, recall is of the
abnormal days, and importance is the AUC lost on held-out days when a marker is shuffled.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.detectors.deviation_cost import Deviations
from hearthbeat.evaluation import markers_published as published
from hearthbeat.evaluation.metrics import auc, detection
from hearthbeat.evaluation.study import PAPER, Study
from hearthbeat.routine.activity_markers import NAMES
from hearthbeat.views.figures import Bars
from hearthbeat.workers import run_all

TARGET = "sleep_duration"
DEFINING = ("sleep_time", "wake_time")
Z_VALUES = (1.0, 1.3, 1.5, 1.8, 2.0, 2.3)
CHOSEN_Z = 1.8
FOLDS = 10
SHUFFLES = 5


@dataclass(frozen=True)
class Association:
    protocol: str
    z: float
    metrics: dict[str, float]
    importances: dict[str, float]


def associate(
    markers: Floats, sleep_z: Floats, homes: Ints, protocol: str, z: float, seed: int
) -> Association | None:
    """None if either kind of night is too rare to put one in every fold."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

    abnormal, rng = np.abs(sleep_z) > z, np.random.default_rng(seed)
    if min(abnormal.sum(), (~abnormal).sum()) < FOLDS:
        return None
    left_out = (TARGET,) if protocol == PAPER else (TARGET, *DEFINING)
    varies = [len(set(column[~np.isnan(column)])) > 1 for column in markers.T]
    names = [name for name, ok in zip(NAMES, varies, strict=True) if ok and name not in left_out]
    if not names:
        return None
    features = markers[:, [NAMES.index(name) for name in names]]
    if protocol == PAPER:
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(features, abnormal)
    elif (count := len(set(homes))) > 1:
        folds = GroupKFold(min(FOLDS, count)).split(features, groups=homes)
    else:
        folds = KFold(FOLDS).split(features)

    # The held-out days as they are, then with each marker shuffled in turn.
    shuffled = np.repeat(
        np.arange(len(names)), SHUFFLES if protocol != PAPER and z == CHOSEN_Z else 0
    )
    chances, impurities = np.zeros((1 + len(shuffled), len(abnormal))), []
    for training, held_out in folds:
        forest = RandomForestClassifier(random_state=seed).fit(
            features[training], abnormal[training]
        )
        versions = np.tile(features[held_out], (len(chances), 1, 1))
        for version, column in zip(versions[1:], shuffled, strict=True):
            version[:, column] = rng.permutation(version[:, column])
        chance = forest.predict_proba(versions.reshape(-1, len(names))) @ forest.classes_
        chances[:, held_out] = chance.reshape(len(chances), -1)
        impurities.append(forest.feature_importances_)

    sign = -1 if protocol == PAPER else 1
    positive, said = (abnormal, chances[0] > 0.5) if sign > 0 else (~abnormal, chances[0] <= 0.5)
    metrics = detection(positive, said, sign * chances[0])
    lost = np.array([metrics["auc"] - auc(abnormal, chance) for chance in chances[1:]])
    importances = (
        lost.reshape(-1, SHUFFLES).mean(axis=1) if len(lost) else np.mean(impurities, axis=0)
    )
    counts = {"normal": int((~abnormal).sum()), "abnormal": int(abnormal.sum())}
    reported = {name: metrics[name] for name in ("accuracy", "auc", "recall", "precision", "f1")}
    majority = {"majority_accuracy": max(counts.values()) / len(abnormal)}
    return Association(
        protocol, z, counts | reported | majority, dict(zip(names, importances, strict=True))
    )


def add_to(
    study: Study, found: dict[str, dict[str, Deviations]], seed: int, progress: bool
) -> None:
    """Table 6 and Figure 6, from each protocol's deviations in each home."""
    tasks = []
    for protocol, homes in found.items():
        z = np.concatenate([own.z[:, NAMES.index(TARGET)] for own in homes.values()])
        markers = np.vstack([own.actual for own in homes.values()])
        groups = np.repeat(np.arange(len(homes)), [len(own.actual) for own in homes.values()])
        judged = ~np.isnan(z)
        study_at = partial(associate, markers[judged], z[judged], groups[judged], protocol)
        tasks += [partial(study_at, value, seed) for value in Z_VALUES]
    results = [result for result in run_all("Classifying nights", tasks, progress) if result]
    if len(results) < len(tasks):
        study.notes.append(
            f"Table 6 leaves out {len(tasks) - len(results)} of {len(tasks)} rows, at which under "
            f"{FOLDS} nights are abnormal, or normal."
        )
    rows: list[dict[str, object]] = [
        {"protocol": r.protocol, "z": r.z, **r.metrics} for r in results
    ]
    if rows and found[PAPER].keys() & published.HOMES.keys():
        for value, figures in published.CLASSIFICATION.items():
            theirs = dict(zip(published.CLASSIFICATION_COLUMNS, figures, strict=True))
            rows.append({"protocol": "published", "z": value, **theirs})
    study.add(
        "classification", "Telling nights of abnormal length from other markers (Table 6)", rows
    )
    importances: list[dict[str, object]] = []
    for result in (result for result in results if result.z == CHOSEN_Z):
        ranked = sorted(result.importances, key=result.importances.__getitem__, reverse=True)
        values = [result.importances[name] for name in ranked]
        measure = "impurity" if result.protocol == PAPER else "AUC lost"
        title = f"What goes with abnormal sleep, {result.protocol} protocol (Figure 6)"
        study.figures.append(Bars(title, ranked, {measure: values}))
        importances += [
            {"protocol": result.protocol, "marker": m, "measure": measure, "importance": v}
            for m, v in zip(ranked, values, strict=True)
        ]
    study.add("importances", "Importance of each marker", importances)
