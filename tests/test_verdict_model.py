"""The parts of the default detector, and fitting and storing its model."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from homes import analysed, at, on_day, plain_days, table, without
from hypothesis import given
from hypothesis import strategies as st

import hearthbeat
from hearthbeat.detectors.calibration import LANDMARKS, Calibration
from hearthbeat.detectors.expected import Expected, Moments, rooted
from hearthbeat.detectors.weighing import weigh
from hearthbeat.models import Models, shipped_verdict
from hearthbeat.observer import observed
from hearthbeat.routine.stretches import COLUMNS, ROWS, figures_of
from hearthbeat.routine.trail import ROW, Source, Trail, hourly_measures
from hearthbeat.simulation.draft import Draft
from hearthbeat.simulation.random_changes import KINDS
from hearthbeat.training import verdict

STORED = Path(__file__).parent / "stored" / "models-2"


@pytest.fixture(scope="module")
def seen():
    """The 13th day has no afternoon."""
    rows = without(plain_days(14), at(12, "13:10"), at(12, "20:00"))
    return observed(hearthbeat.read(table(rows)).recordings[0])


def test_a_plain_day_s_measures(seen):
    totals = seen[3].day.measures.sum(axis=1)
    assert totals[ROW["bathroom_visits"]] == 3
    assert totals[ROW["outing"]] == 90
    assert np.array_equal(seen[3].day.measures[:9], seen[3].day.active_minutes)


def test_a_door_that_rattles_in_the_night_is_no_outing():
    rooms = np.array([0, 6, 6, 0])
    trail = Trail(np.array([-60.0, 120, 180, 420]), rooms, Source.ENTRANCE * (rooms == 6))
    assert hourly_measures(trail)[ROW["outing"]].sum() == 0


@pytest.mark.parametrize("kind", KINDS)
@given(seed=st.integers(0, 2**31), fitted=st.sets(st.integers(0, 7), min_size=1))
def test_a_random_change_keeps_order_and_invents_no_sensor(seen, kind, seed, fitted):
    trail = seen[3].trail.only(np.isin(seen[3].trail.rooms, list(fitted)))
    kind(draft := Draft(trail, sorted(fitted), np.random.default_rng(seed)))
    assert (np.diff(draft.trail.minutes) >= 0).all()
    assert set(draft.trail.rooms) <= fitted
    assert hourly_measures(draft.trail).max() <= 60


def test_a_short_history_is_less_sure_and_a_constant_one_still_has_a_spread():
    history = rooted(np.full((56, len(ROWS), len(COLUMNS)), 9, "f"))
    short, long = (Expected.of(Moments.of(history[:n]), shipped_verdict().spreads) for n in (8, 56))
    assert (short.above > long.above)[:9].all()
    assert long.above.min() > 0.2


def test_calibration_gives_the_stated_rates_in_homes_that_run_high_or_low():
    rng = np.random.default_rng(0)
    fitted = Calibration.fit([rng.normal(rng.normal(0, 0.3), 1, 300) for _ in range(20)])
    for level in (-1, 0, 1):
        home, scores = Calibration(fitted.level, fitted.landmarks), []
        for odds in rng.normal(level, 1, 2000):
            scores.append(home.score(odds))
            home.past.append(odds)
        assert 0.4 < np.mean(np.array(scores[400:]) >= 4) / LANDMARKS[4.0] < 2


def test_a_few_bad_days_do_not_deafen_a_new_home():
    home = Calibration(shipped_verdict().level, shipped_verdict().landmarks)
    home.past.extend([home.level] * 20)
    before = home.score(home.landmarks[-1] + 1)
    home.past.extend([9] * 3)
    assert before >= home.score(home.landmarks[-1] + 1) >= 4


def test_a_model_fitted_on_other_homes_is_stored_and_finds_a_change(monkeypatch, tmp_path):
    for name, value in {"NETWORKS": 2, "STEPS": 150, "MOST_DAYS": 60, "MIN_DAYS": 100}.items():
        monkeypatch.setattr(verdict, name, value)
    twins = (hearthbeat.simulate(days=20, seed=n, kit="basic", faults=False) for n in range(8))
    homes = [twin.events.with_columns(home=pl.lit(str(n))) for n, twin in enumerate(twins)]
    hearthbeat.train(homes, verdict=True).write(tmp_path)
    assert hearthbeat.load_models(tmp_path).verdict.homes == list("01234567")
    twin = hearthbeat.simulate(days=32, seed=50, kit="basic", changes=[("pacing", 30)])
    own, shipped = (hearthbeat.analyze(twin.events, models=m).days for m in (tmp_path, None))
    assert own["score"].arg_max() == 29
    assert not own["score"].equals(shipped["score"])


def test_each_fold_leaves_its_homes_out(monkeypatch):
    monkeypatch.setattr(verdict, "fit_verdict", lambda lessons, *_: set(lessons))
    assert verdict.fit_by_folds("abcde", 2, seed=0) == [set("bd"), set("ace")]


def stored_odds(seen, model):
    roots = np.array([rooted(figures_of(s.day.measures, s.day.measured)) for s in seen])
    expected = Expected.of(Moments.of(roots[1:11]), model.spreads)
    return [odds for day in roots[11:13] for odds in weigh(day, expected, model).parts.values()]


def test_a_model_of_format_2_still_says_what_it_said(seen):
    model, said = (
        hearthbeat.load_models(STORED).verdict,
        json.loads((STORED / "odds.json").read_text()),
    )
    assert stored_odds(seen, model) == pytest.approx(said, abs=1e-2)
    assert (
        on_day(analysed(plain_days(10), models=STORED, episodes="rules").days, 8)["status"]
        == "usual"
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda m: {"spreads": m.spreads * np.nan},
        lambda m: {"tails": m.tails * 0},
        lambda m: {"tails": m.tails[:1]},
        lambda m: {"landmarks": m.landmarks[::-1]},
        lambda m: {"level": 10**400},
        lambda m: {"networks": []},
    ],
)
def test_a_damaged_verdict_model_is_refused(tmp_path, spoil):
    Models(verdict=replace(shipped_verdict(), **spoil(shipped_verdict()))).write(tmp_path)
    with pytest.raises(hearthbeat.InputError, match="damaged"):
        hearthbeat.load_models(tmp_path)
