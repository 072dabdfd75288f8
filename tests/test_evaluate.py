import numpy as np
import polars as pl
import pytest
from homes import plain_days, table

import hearthbeat
from hearthbeat.evaluation.verdict_scores import AT_EQUAL_RATE, Scored, with_intervals
from hearthbeat.simulation.twin import changed_recording


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    twin = hearthbeat.simulate(days=44, kit="basic", faults=False, changes=[("day-in-bed", 30)])
    labels = tmp_path_factory.mktemp("labels") / "labels.csv"
    labels.write_text(f"date\n{twin.changes['date'].item()}\n2026-01-15\n")
    return hearthbeat.evaluate(twin.events, labels=labels)


def test_every_method_is_scored_on_the_same_days(study):
    days = (
        study["scores"].filter("compared").group_by("method").agg(pl.struct("date", "case").sort())
    )
    assert len(days) == 8
    assert days["date"].n_unique() == 1


def test_the_default_beats_the_papers_a_count_and_chance(study):
    aucs = dict(study["methods"].select("method", "auc").rows())
    assert max(aucs, key=aucs.get) == "default"
    assert abs(aucs["chance"] - 0.5) < 0.25
    assert study["reasons"]["named"].mean() >= 0.8


def test_labels_are_scored_only_where_every_method_has_learned(study):
    assert study["labelled"].filter(method="default")["auc_within_homes"].item() == 1
    assert any(note.startswith("1 anomalous day(s)") for note in study.notes)


def scored(separation, homes=10):
    rng = np.random.default_rng(0)
    changed = rng.random(3000) < 0.3
    scores = (rng.normal(size=3000) + separation * changed).round()
    rows = pl.DataFrame({"home": np.arange(3000) % homes, "score": scores, "flagged": False})
    return Scored.of(rows, pl.lit(pl.Series(changed)), seed=0)


def test_rates_are_equal_even_where_scores_tie():
    days = scored(1)
    assert days.share(days.at_equal_rate(), changed=False) == pytest.approx(1 / 30, abs=0.001)


def test_f1_is_at_the_paper_s_prevalence():
    days = scored(100)
    assert days.f1(days.changed) == 1
    assert days.f1(days.at_equal_rate()) == pytest.approx(48 / (48 + 418 / 30), abs=0.005)


def test_intervals_hold_the_figure_and_need_five_homes():
    row = with_intervals(scored(0), AT_EQUAL_RATE, seed=0)
    assert 0.45 < row["auc_low"] < row["auc"] < row["auc_high"] < 0.55
    assert np.isnan(with_intervals(scored(0, homes=4), AT_EQUAL_RATE, seed=0)["auc_low"])


def test_a_copy_without_changes_shows_the_same_days(eventful):
    (recording,) = hearthbeat.read(eventful.events).recordings
    copy = changed_recording(recording, {}, np.random.default_rng(0))
    before, after = (hearthbeat.Monitor(r.home).feed(r.events) for r in (recording, copy))
    assert [day.verdict for day in after] == [day.verdict for day in before]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({}, "more than 21 whole days"),
        ({"rounds": 1.5}, "--rounds is from"),
        ({"folds": 2}, "needs 8 homes"),
        ({"label_type": "fall"}, "goes with --labels"),
    ],
)
def test_what_cannot_be_evaluated_says_why(options, why):
    with pytest.raises(hearthbeat.InputError, match=why):
        hearthbeat.evaluate(table(plain_days(5)), **options)
