import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from homes import analysed, at, doing, labelled, on_day, plain_days, table, without
from test_past_only import assert_past_only

import hearthbeat
from hearthbeat.activities.general import GeneralRecogniser
from hearthbeat.activities.outings import find_outings
from hearthbeat.routine.activity_markers import NAMES, measure_activities
from hearthbeat.timeline.minutes import timelines
from hearthbeat.training.kits import shop_kit

STORED = Path(__file__).parent / "stored" / "models-1"
DAYS = plain_days(16)
MEALS_ALONE = (
    pl.col("time")
    .dt.strftime("%H:%M")
    .replace_strict({"07:20": "Meds", "18:00": "Dinner"}, default=None)
)


@pytest.fixture(scope="module")
def trained():
    return hearthbeat.train(labelled(plain_days(8)), check=False)


def test_a_home_s_own_labels_reach_episodes_markers_and_habits(trained):
    result = analysed(DAYS, models=trained)
    assert [doing(result, 12, clock) for clock in ("07:40", "12:45", "15:00")] == [
         ("cook", "Cook_Breakfast"), ("cook", "Cook"),
        ("leisure", "Watch_TV"),
    ]  # fmt: skip
    assert doing(result, 12, "07:23")[1] == "Morning_Meds"
    markers = measure_activities(result.homes[0].judged[12].day.intervals)
    assert markers[NAMES.index("morning_medicine_time")] == pytest.approx(7 * 60 + 20, abs=2)
    assert result.habits["habit"].str.contains("“Morning meds”").any()


def test_a_collapse_is_given_none_of_the_labels(trained):
    result = analysed(without(DAYS, at(12, "07:23"), at(12, "20:00")), models=trained)
    assert doing(result, 12, "12:00") == ("other", None)


def test_labels_in_another_language_leave_sleep_and_meals_as_they_are(trained):
    (own,) = trained.own
    renamed = replace(own, labels=[f"Etikett {n}" for n in range(len(own.labels))])
    result = analysed(DAYS, models=replace(trained, own=(renamed,)))
    assert doing(result, 12, "02:00") == ("sleep", f"Etikett {own.labels.index('Sleep')}")
    assert on_day(result.markers, 12)["meals"] == 3


def test_among_homes_with_the_same_kit_only_the_named_one_gets_its_model(trained):
    homes = pl.concat(table(DAYS[:400]).with_columns(home=pl.lit(n)) for n in ("Annex", "home"))
    notes = [home.notes[-1] for home in hearthbeat.analyze(homes, models=trained).homes]
    assert ["trained on home" in note for note in notes] == [False, True]


def test_own_models_are_past_only(trained):
    assert_past_only(table(DAYS), lambda dates: dates.gather([3, 13]), models=trained)


def test_saved_models_give_the_same_episodes(trained, tmp_path):
    trained.write(tmp_path / "models")
    assert (tmp_path / "models").stat().st_mode & 0o077 == 0
    saved = analysed(DAYS, models=tmp_path / "models")
    assert saved.episodes.equals(analysed(DAYS, models=trained).episodes)


def test_a_home_with_other_sensors_gets_the_shipped_model_and_is_told(trained):
    rows = [(t, f"{sensor} motion".replace("Door motion", "Door"), v) for t, sensor, v in DAYS]
    result = analysed(rows, models=trained)
    assert "the shipped recogniser" in result.homes[0].notes[-1]
    assert result.episodes.equals(analysed(rows).episodes)


def test_the_command_trains_checks_and_is_used(command, tmp_path):
    labelled(plain_days(7)).write_csv(tmp_path / "labelled.csv")
    done = command("train", "labelled.csv", "--general")
    assert "home, own: weighted F1 1.00" in done.stdout, done.stderr
    assert "home, random forest: weighted F1" in done.stdout
    models = hearthbeat.load_models(tmp_path / "hearthbeat-models")
    general_alone = analysed(DAYS, models=tmp_path / "hearthbeat-models" / "general.npz")
    assert [own.home for own in models.own] == ["home"]
    assert [doing(general_alone, 9, t)[0] for t in ("02:00", "12:45")] == ["sleep", "cook"]
    used = command("analyze", "labelled.csv", "--models", "hearthbeat-models")
    assert "the recogniser trained on home" in used.stdout


@pytest.mark.parametrize(
    ("events", "why"),
    [
        (table(DAYS), "no activity labels"),
        (labelled(plain_days(2)), r"on 2 labelled day\(s\)"),
        (table(DAYS).with_columns(label=pl.lit("Sleep")), r"1 different label"),
        (table(DAYS).with_columns(label=pl.col("time").cast(str)), "from 2 to 200"),
        (table(DAYS).with_columns(label=MEALS_ALONE), "Dinner usually lasts 13 hours"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(events, why):
    with pytest.raises(hearthbeat.InputError, match=why):
        hearthbeat.train(events)


def test_a_shop_kit_has_one_sensor_a_room_that_is_blind_after_firing():
    rows = [(at(0, f"12:0{m}"), f"Kitchen {m % 2}", None) for m in range(6)]
    (recording,) = hearthbeat.read(table(rows)).recordings
    kit = shop_kit(recording, blind_s=90).events
    assert kit.select("sensor", pl.col("time").dt.minute()).rows() == [
        ("kitchen", 0), ("kitchen", 2), ("kitchen", 4),
    ]  # fmt: skip


def mean_chances(models):
    (recording,) = hearthbeat.read(table(plain_days(3))).recordings
    general, moments = GeneralRecogniser(recording.home, models.general), recording.events["time"]
    by_day = [general.chances(t, find_outings(t, False)).mean(0) for t in timelines(recording)]
    own = models.own[0].chances(recording.home, recording.events, moments.to_physical().to_numpy())
    return np.concatenate([*by_day, own.mean(0)])


def test_models_of_format_1_still_say_what_they_said():
    expected = json.loads((STORED / "chances.json").read_text())
    assert mean_chances(hearthbeat.load_models(STORED)) == pytest.approx(expected, abs=1e-4)


def spoiled(folder, change):
    with np.load(STORED / "general.npz") as stored:
        np.savez(folder / "general.npz", **change(dict(stored)))


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda a: a | {"about": np.array('{"format": 4}')}, "later Hearthbeat"),
        (lambda a: a | {"about": np.array("[]")}, "not a model"),
        (lambda a: a | {"0/output": np.array([print], object)}, "not a model"),
        (lambda a: a | {"0/input": a["0/input"][:, :5]}, "not a model"),
        (lambda a: a | {"0/output": a["0/output"] * np.nan}, "not a model"),
        (lambda a: {"weights": np.zeros(3)}, "not a model"),
    ],
)
def test_a_model_that_cannot_be_used_is_named(tmp_path, change, why):
    spoiled(tmp_path, change)
    with pytest.raises(hearthbeat.InputError, match=f"general.npz .*{why}"):
        hearthbeat.load_models(tmp_path)


def test_missing_cut_off_and_huge_models_are_refused(tmp_path):
    with pytest.raises(hearthbeat.InputError, match="holds no models"):
        hearthbeat.load_models(tmp_path / "nowhere")
    (tmp_path / "a.npz").write_bytes((STORED / "general.npz").read_bytes()[:5000])
    with pytest.raises(hearthbeat.InputError, match="damaged"):
        hearthbeat.load_models(tmp_path)
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("about.npy", bytes(65 * 2**20))
    with pytest.raises(hearthbeat.InputError, match="limit of 64 MiB"):
        hearthbeat.load_models(tmp_path)
