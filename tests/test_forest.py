from datetime import date

import numpy as np
import pytest
from homes import plain_days, table
from sklearn.ensemble import IsolationForest
from sklearn.metrics import f1_score, roc_auc_score

import hearthbeat
from hearthbeat.detectors import isolation
from hearthbeat.detectors.augmentation import retrained_scores
from hearthbeat.detectors.day_features import FEATURES
from hearthbeat.detectors.forests import context_scores
from hearthbeat.evaluation.metrics import detection

CHANGES = [("day-in-bed", 20), ("night-wandering", 27), ("late-rising", 33)]


@pytest.mark.parametrize("days", [2, 13, 56, 300])
def test_scores_are_scikit_learn_s_but_for_chance(days, monkeypatch):
    monkeypatch.setattr(isolation, "TREES", 600)
    rng = np.random.default_rng(days)
    points = np.column_stack(
        [rng.standard_t(3, (days + 20, 4)), rng.integers(2, size=days + 20), np.ones(days + 20)]
    )
    theirs = (
        -IsolationForest(n_estimators=600, random_state=0).fit(points[:days]).score_samples(points)
    )
    np.testing.assert_allclose(isolation.isolation_scores(points[:days], points), theirs, atol=0.03)


def test_context_finds_a_day_that_is_odd_only_for_its_kind():
    rng = np.random.default_rng(0)
    # One kind of day is very regular; the other two vary widely in the last four features.
    kinds = [
        np.c_[rng.normal(place, 0.1, 30), rng.normal(0, spread, (30, 4))]
        for place, spread in ((-20, 0.1), (0, 1), (20, 1))
    ]
    days, asked = np.vstack(kinds), np.array([[-20, 0.4, -0.4, 0.4, -0.4]])
    assert context_scores(days, asked)[0] > 0.6 > isolation.isolation_scores(days, asked)[0]


def test_a_small_group_falls_back_on_the_global_forest():
    days = np.vstack([np.random.default_rng(0).normal(size=(30, 3)), [[50, 50, 50]]])
    assert context_scores(days, days[-1:], min_group_days=1)[0] == 0.5
    assert context_scores(days, days[-1:])[0] > 0.8


def test_retraining_grows_on_clean_days_and_their_copies():
    days, grown_on = np.random.default_rng(0).normal(size=(20, len(FEATURES))), []
    days[0], days[:, -1] = 30, 0

    def spy(training, scored, seed):
        grown_on.append(training)
        return isolation.isolation_scores(training, scored, seed)

    assert retrained_scores(days, days, scorer=spy).argmax() == 0
    assert grown_on[-1].shape[0] == 18 * 8
    assert grown_on[-1].max() < 10
    assert not grown_on[-1][:, -1].any()


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, scores = rng.random(200) < 0.2, rng.integers(10, size=200).astype(float)
    found = detection(truth, scores > 6, scores)
    assert found["auc"] == pytest.approx(roc_auc_score(truth, scores))
    assert found["f1"] == pytest.approx(f1_score(truth, scores > 6))


@pytest.fixture(scope="module")
def twin():
    return hearthbeat.simulate(days=40, seed=2, changes=CHANGES, faults=False)


def test_the_study_against_labels(twin, write):
    rows = "".join(f"{day:%d.%m.%Y};Agitation\n" for day in twin.changes["date"])
    labels = write(f"Date;Type\n{rows}20.01.2026;Weight\n", "labels.csv")
    study = hearthbeat.reproduce("forest", twin.events, labels=labels, label_type="agitation")
    paper = study["metrics"].row(0, named=True)
    assert (paper["protocol"], paper["model"], paper["days"], paper["positives"]) == (
        "paper",
        "global",
        40,
        3,
    )
    assert paper["auc"] > 0.85
    assert study["augmentation"]["history_days"].to_list() == [14, 28]
    assert "No home has enough days to test retraining on 56 of them." in study.notes
    assert set(study["features"]["group"]) == {0, 1, 2}

    tops = study["agreement"].row(0, named=True)
    assert tops["agreement"] == pytest.approx(
        len(set(tops["global"].split()) & set(tops["context"].split())) / 3, abs=1e-3
    )
    by_rules = hearthbeat.analyze(twin.events, method="forest", episodes="rules")
    past_only = by_rules.days["score"].drop_nulls()
    np.testing.assert_allclose(
        study["days"].filter(protocol="corrected")["global_score"], past_only, atol=1e-3
    )


def test_labels_that_list_normal_days_are_all_that_is_known(twin, write):
    labels = write("date,label\n2026-01-24,1\n2026-01-10,0\n2026-01-11,normal\n", "labels.csv")
    study = hearthbeat.reproduce("forest", twin.events, labels=labels)
    assert study["metrics"].select("days", "positives").row(0) == (3, 1)
    assert study["days"].filter(date=date(2026, 1, 12))["anomalous"].item() is None


def test_another_home_s_labels_are_not_used_and_earlier_metrics_do_not_linger(write, tmp_path):
    labels = write("home,date\nsomeone,2026-01-10\n", "labels.csv")
    study = hearthbeat.reproduce("forest", table(plain_days(14)), labels=labels)
    assert study.notes[0].startswith("1 anomalous day(s) of the labels are not scored")
    assert study["summary"]["top_3_agreement"].is_null().to_list() == [False, True]
    earlier = write("of an earlier run", "metrics.csv")
    study.write(tmp_path)
    assert not earlier.exists()


def test_days_all_alike_and_too_few_days():
    assert (
        hearthbeat.reproduce("forest", table(plain_days(12)))["days"]["global_score"].null_count()
        == 0
    )
    with pytest.raises(hearthbeat.InputError, match="under 12 whole days"):
        hearthbeat.reproduce("forest", table(plain_days(5)))
