from datetime import timedelta
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from homes import FIRST, at, labelled, plain_days
from hypothesis import given
from hypothesis import strategies as st

import hearthbeat
from hearthbeat.activities.words import by_frequency, numbered
from hearthbeat.evaluation import activities, activities_trial
from hearthbeat.evaluation.activities_data import Stream
from hearthbeat.evaluation.association_rules import MINERS, Transactions, rules_of
from hearthbeat.networks.classifiers import FCN, LSTM, NARROW, UNET, WHOLE
from hearthbeat.options import Grid
from hearthbeat.training.labelled import earlier_events, labelled_homes

EVENTS = labelled(plain_days(10)).with_columns(pl.col("label").replace("Toilet", "Other_Activity"))


@pytest.fixture(scope="module")
def stream():
    ((home,), _) = labelled_homes(hearthbeat.read(EVENTS).recordings)
    return Stream.of(*home, earlier_events(*home))


def test_words_are_numbered_by_frequency_and_zero_is_kept():
    vocabulary = by_frequency(pl.Series(list("abbccc")))
    assert numbered(pl.Series(list("cbaz")), vocabulary).tolist() == [1, 2, 3, 0]


def test_the_paper_s_windows_stop_at_the_start_of_the_activity(stream):
    third = np.flatnonzero(stream.classes == stream.labels.index("Cook"))[2:3]
    cut, whole = (stream.windows(third, 25, stream.first_seen(p)) for p in ("paper", "corrected"))
    assert (np.count_nonzero(cut), np.count_nonzero(whole)) == (3, 25)


def test_the_paper_s_split_is_stratified_and_leaves_other_out(stream):
    fitted, watched, tested = stream.split("paper", 1, seed=0)
    assert sorted([*fitted, *watched, *tested]) == np.flatnonzero(stream.named).tolist()
    assert not stream.named.all()
    shares = np.bincount(stream.classes[tested]) / np.bincount(stream.classes)
    assert all(share == 0 or abs(share - 0.3) < 0.1 for share in shares)


def test_no_honest_test_window_reaches_the_earlier_days(stream):
    assert stream.earlier == len(plain_days(7))
    for fold in range(3):
        fitted, watched, tested = stream.split("corrected", fold, seed=0)
        assert sorted([*fitted, *watched]) == list(range(stream.earlier))
        assert tested.min() - max(activities.WINDOWS) >= stream.earlier


def test_the_full_grid_is_the_paper_s():
    trials = activities._trials(Grid.FULL)
    for model in (LSTM, FCN, UNET, NARROW):
        assert len({trial for trial in trials if trial.model == model}) == 2 * 2 * 4 * 3


@pytest.mark.parametrize("model", [LSTM, WHOLE])
def test_the_full_grid_trains_to_early_stopping_and_learns(stream, model, monkeypatch):
    monkeypatch.setattr(activities_trial, "MOST_EPOCHS", 25)
    trial = activities.ONE_PASS if model == WHOLE else activities.PAPERS_FORM._replace(model=model)
    assert activities_trial.run_trial(stream, trial, Grid.FULL, 0, None)["weighted_f1"] > 0.8


def test_reproduce_activities_gives_both_protocols_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(activities, "run_all", lambda _, tasks, *a, **k: [t() for t in tasks])
    monkeypatch.setattr(activities, "QUICK_WINDOWS", {UNET: (25,), FCN: (25,)})
    monkeypatch.setattr(activities_trial, "QUICK_STEPS", 2)
    monkeypatch.setattr(activities_trial, "QUICK_ROUNDS", dict.fromkeys((UNET, FCN, WHOLE), 1))
    study = hearthbeat.reproduce("activities", EVENTS, resume=tmp_path / "fits")
    table = study["protocols"]
    assert table.filter(model=FCN).null_count().row(0) == (0,) * table.width
    assert table.filter(model="own recogniser")["corrected_weighted_f1"].item() > 0.95
    assert study["speed"]["model"].to_list() == [UNET, WHOLE]
    assert study["published"].filter(home="Milan", model=UNET, embedded=True).row(0)[3:] == (
        25, 0.95, 0.9215,
    )  # fmt: skip
    study.write(tmp_path)
    monkeypatch.setattr(activities_trial.Fitted, "fit", lambda *_: pytest.fail("fitted again"))
    again = hearthbeat.reproduce("activities", EVENTS, resume=tmp_path / "fits")
    assert again["fits"].equals(study["fits"])


@given(st.integers(0, 1000), st.sampled_from([0.3, 0.5, 0.75]))
def test_both_miners_find_what_counting_finds(seed, support):
    times = np.where(np.random.default_rng(seed).random((8, 5)) < 0.75, 1.0, np.nan)
    days = Transactions(list("abcde"), times, times)
    every = (frozenset(c) for size in (1, 2, 3) for c in combinations(range(5), size))
    expected = {items for items in every if days.having(items).mean() >= support}
    assert [set(days.frequent(support, miner)) for miner in MINERS] == [expected] * 2


def log(days):
    """Washing, then breakfast ten minutes later, which stops on day 14; reading hours later."""
    steps = [("00:00", "07:00", "Sleep"), ("07:05", "07:20", "Groom"), ("07:30", "07:50", "Eat")]
    steps += [("19:00", "21:00", "Read")]
    rows = [
        (at(d, a), at(d, b), s) for d in range(days) for a, b, s in steps if s != "Eat" or d < 14
    ]
    return pl.DataFrame(rows, ["start", "end", "label"], orient="row")


def test_rules_run_forward_in_time_and_know_their_gap():
    days = Transactions.of(log(5), (FIRST + timedelta(days=n) for n in range(5)))
    gaps = {
        tuple(days.items[n].split()[0] for n in rule.earlier + rule.later): rule.gap_minutes
        for rule in rules_of(days, 0.75)
    }
    assert (gaps["Groom", "Eat"], gaps["Groom", "Eat", "Read"]) == (10, 670)
    assert ("Eat", "Groom") not in gaps


def test_reproduce_habits_drops_far_steps_and_checks_later_days(tmp_path):
    study = hearthbeat.reproduce("habits", log(20))
    assert len(study["grid"]) == 2 * 20 * 20
    # Near each other: sleep → groom, which holds, and four rules with breakfast, which do not.
    assert study["ablation"].filter("gap_limit").select("rules", "valid").row(0) == (5, 1)
    assert study["ablation"].filter(gap_limit=False)["rules"].item() == 14
    assert not study["habits"].filter(pl.col("habit").str.starts_with("“Eat”"))["holds"].item()
    study.write(tmp_path)
    with pytest.raises(hearthbeat.InputError, match="needs 17"):
        hearthbeat.reproduce("habits", log(5))


def test_the_ablation_has_raw_sensors_and_both_unets():
    streams = hearthbeat.reproduce("habits", labelled(plain_days(18)))["ablation"]["stream"]
    assert set(streams) == {"labels", "raw sensors", "U-Net", "U-Net + embedding"}


def test_habits_hold_in_real_homes(real_data):
    summary = hearthbeat.reproduce("habits", sorted(real_data.glob("casas-intervals/*")))["summary"]
    assert summary["habits"].min() >= 8
    assert summary["holds"].sum() / summary["habits"].sum() > 0.85
