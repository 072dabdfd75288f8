from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from homes import analysed, at, on_day, plain_days, table, without

import hearthbeat
from hearthbeat.activities import intervals
from hearthbeat.detectors.deviation_cost import Deviations
from hearthbeat.evaluation.markers_data import marker_days
from hearthbeat.evaluation.sleep_associations import associate
from hearthbeat.routine.activity_markers import NAMES, NEED_LABELS
from hearthbeat.routine.forecast import fit_forecast
from hearthbeat.sources.mixed import read_mixed

DAY = [
    ("03:00", "03:05", "Bed_Toilet_Transition"),
    ("03:05", "07:00", "Sleep"),
    ("07:05", "07:15", "Personal_Hygiene"),
    ("07:20", "07:30", "Cook_Breakfast"),
    ("07:30", "07:45", "Eat_Breakfast"),
    ("07:50", "07:51", "Morning_Meds"),
    ("08:00", "09:00", "Other_Activity"),
    ("10:00", "10:01", "Leave_Home"),
    ("11:30", "11:31", "Enter_Home"),
    ("14:00", "14:40", "Sleep_Out_Of_Bed"),
    ("18:00", "18:20", "Bathe"),
    ("21:00", "21:05", "Personal_Hygiene"),
]


def log(days, bedtime=lambda day: 23 * 60):
    rows = [(at(day, a), at(day, b), label) for day in range(days) for a, b, label in DAY]
    rows += [
        (at(d, "00:00") + timedelta(minutes=bedtime(d)), at(d + 1, "03:00"), "Sleep")
        for d in range(days)
    ]
    return pl.DataFrame(rows, ["start", "end", "label"], orient="row")


def measured(source):
    (home,) = read_mixed(source).homes.values()
    return marker_days(home, {})


def test_the_paper_s_table_1(write):
    # Its times and activities; the last row stands for the cooking that goes on after the table.
    seconds = [7, 22, 25, 26, 27, 45, 46, 50, 129, 146, 147, 160]
    labels = ["Cook"] * 3 + ["Eat"] + ["Cook"] * 3 + ["Eat"] * 3 + ["cook", "Cook"]
    first = at(0, "09:58:20")
    lines = (
        f"{first + timedelta(seconds=s)} M007 Kitchen Stove ON {label} Breakfast\n"
        for s, label in zip(seconds, labels, strict=True)
    )
    (recording,) = hearthbeat.read(write("".join(lines), "hh.txt")).recordings
    found = intervals.split_by_day(intervals.prepared(intervals.from_labelled_events(recording)))
    assert found.rows()[:2] == [
        ("cook_breakfast", at(0, "09:58:27"), at(0, "09:59:06"), 39, date(2026, 1, 5), 4),
        ("eat_breakfast", at(0, "09:59:10"), at(0, "10:00:46"), 96, date(2026, 1, 5), 1),
    ]


def test_an_outage_is_not_a_long_activity(write):
    moments = [at(0, "17:00"), at(0, "17:30"), at(4, "16:00"), at(4, "16:30")]
    (recording,) = hearthbeat.read(
        write("".join(f"{t} M001 ON Relax\n" for t in moments), "a.txt")
    ).recordings
    found = intervals.from_labelled_events(recording).select("start", "end")
    assert found.rows() == [tuple(moments[:2]), tuple(moments[2:])]


def test_an_afternoon_s_sleep_is_a_nap_whatever_its_label():
    renamed = log(3).with_columns(pl.col("label").replace("Sleep_Out_Of_Bed", "Sleep"))
    np.testing.assert_array_equal(measured(renamed).values, measured(log(3)).values)


def test_a_rarely_skipped_meal_is_not_an_outlier():
    assert (
        measured(log(14).filter(pl.col("start") != at(5, "07:30"))).known("ate_breakfast")[1].sum()
        == 13
    )


def test_midnight_splits_everything_but_sleep():
    rows = [(at(0, "22:10"), at(1, "01:12"), "Watch_TV"), (at(1, "23:00"), at(2, "07:00"), "Sleep")]
    found = intervals.split_by_day(
        intervals.prepared(pl.DataFrame(rows, ["start", "end", "label"], orient="row"))
    )
    assert found.select("duration_s", pl.col("date").dt.day()).rows() == [
        (6600, 5),
        (4320, 6),
        (28800, 7),
    ]


def test_the_26_markers():
    markers = dict(zip(NAMES, measured(log(3)).values[1], strict=True))
    assert len(markers) == 26
    assert {name: value for name, value in markers.items() if value and not np.isnan(value)} == {
        "cook_breakfast_time": 440, "eat_breakfast_time": 450, "ate_breakfast": 1,
        "sleep_time": -60, "sleep_duration": 475, "wake_time": 420, "nap_duration": 40,
        "last_nap_end": 880, "hygiene_duration": 15, "last_hygiene_time": 1260,
        "night_toilet_visits": 1, "morning_medicine_time": 470, "bathe_duration": 20,
        "outing_duration": 90, "outings": 1, "cook_duration": 10,
    }  # fmt: skip


def test_away_nights_and_outliers_are_removed():
    rows = log(14, bedtime=lambda day: 20 * 60 + 70 if day == 9 else 23 * 60 + day % 3)
    home = measured(rows.filter(~pl.col("start").is_between(at(4, "10:30"), at(5, "11:00"))))
    assert home.away_nights == [date(2026, 1, 10)]
    days, _ = home.known("sleep_duration")
    assert {date.fromordinal(day).day for day in days} == set(range(6, 19)) - {10, 15}


def test_interval_tables_as_people_save_them(write):
    text = """Diary
        Start ;End ;Activity
        13.01.2026 07:00;13.01.2026 07:30; eat

        13.01.2026 09:00;13.01.2026 08:00;eat"""
    given = read_mixed(write(text, "ann.csv"))
    assert given.homes["ann"].intervals.rows() == [(at(8, "07:00"), at(8, "07:30"), "eat")]
    assert "(line 5): it ends before it starts" in given.notes[0]


def test_costs_follow_thresholds_and_weights():
    z = np.full(len(NAMES), np.nan)
    z[[NAMES.index(name) for name in ("sleep_duration", "wake_time", "outings")]] = -1.5, 3, 0.9
    published = Deviations(np.zeros(len(z)), z, np.ones(len(z)), {})
    assert (published.cost(weighted=False), published.cost(weighted=True)) == (4.5, 6)
    own = Deviations(
        np.zeros(len(z)),
        z,
        np.ones(len(z)),
        {"wake_time": {"threshold": 4}, "sleep_duration": {"weight": 5}},
    )
    assert (own.cost(weighted=False), own.cost(weighted=True)) == (1.5, 7.5)


def test_the_forecaster_finds_trend_and_weekday_despite_outliers_and_gaps():
    days = date(2026, 1, 5).toordinal() + np.arange(364)
    truth = 400 + 0.5 * np.arange(364) + 60 * (np.arange(364) % 7 == 5)
    values = truth + np.random.default_rng(0).normal(0, 10, 364)
    values[::30], values[3::11] = 0, np.nan
    forecast = fit_forecast(days, np.column_stack([values, np.full(364, np.nan), np.ones(364)]))
    predicted = forecast.predict(days)
    assert np.abs(predicted[:, 0] - truth).mean() < 5
    assert forecast.weekday_effects[:, 0].argmax() == 5
    assert np.isnan(predicted[:, 1]).all()
    assert predicted[:, 2] == pytest.approx(1)


def test_home_toml_sets_what_counts(write):
    rows = without(plain_days(24), at(20, "04:00"), at(20, "12:00"))
    day = on_day(analysed(rows, method="markers", episodes="rules").days, 20)
    assert day["status"] == "unusual"
    assert "Woke: 12:01; expected 06:45–07:15." in day["reasons"]
    relaxed = write("".join(f"markers.{name}.threshold = 99\n" for name in NAMES), "home.toml")
    assert (
        on_day(analysed(rows, method="markers", episodes="rules", home=relaxed).days, 20)["status"]
        == "usual"
    )
    with pytest.raises(hearthbeat.InputError, match="'sleep' is not one of the markers"):
        analysed(
            rows,
            method="markers",
            episodes="rules",
            home=write("markers.sleep.weight = 2", "home.toml"),
        )


def test_medicine_and_bathing_are_unavailable_without_labels():
    home = measured(hearthbeat.simulate(days=14, kit="basic").events)
    assert {home.why_left_out(name) for name in NEED_LABELS} == {"unavailable: needs labels"}
    assert {"sleep_duration", "cook_breakfast_time", "night_toilet_visits"} <= set(home.modelled)


def test_the_marker_that_goes_with_abnormal_sleep_ranks_first_unless_it_defines_it():
    markers = np.random.default_rng(0).normal(size=(90, len(NAMES)))
    z = 2 * markers[:, NAMES.index("nap_duration")]
    markers[:, NAMES.index("wake_time")] = z
    found = associate(markers, z, np.arange(90) % 3, "corrected", 1.8, seed=0)
    assert max(found.importances, key=found.importances.get) == "nap_duration"
    assert "wake_time" not in found.importances
    assert found.metrics["auc"] > 0.8


@pytest.fixture(scope="module")
def study():
    minutes = np.random.default_rng(0).normal(24 * 60, 20, 40).round()
    homes = [
        log(40, lambda day: minutes[day]).with_columns(home=pl.lit("hh102")),
        log(3).with_columns(home=pl.lit("brief")),
    ]
    return hearthbeat.reproduce("markers", pl.concat(homes))


def test_the_study_compares_every_model_with_the_published_ones(study):
    models = study["models"].filter(marker="sleep_duration")
    assert len(models) == 19 + 2 + 3
    assert models.filter(model="Prophet")["published_mae"].item() == 3683
    assert models.filter(model="Prophet")["mae"].item() == pytest.approx(16 * 60, rel=0.5)
    assert study["homes"].select("home", "published_mae").rows() == [("hh102", 2802)]
    assert "brief is left out" in study.notes[0]
    assert (
        study["availability"]
        .filter(marker="bathe_duration")["status"]
        .item()
        .startswith("constant")
    )


def test_only_the_paper_s_protocol_averages_bedtimes_across_midnight(study):
    errors = study["marker_errors"].row(by_predicate=pl.col("marker") == "sleep_time", named=True)
    assert errors["prophet_mae"] > 6 * 3600
    assert errors["corrected_mae"] < 1800


def test_a_day_can_be_chosen_in_the_figures(study, browser, tmp_path):
    study.write(tmp_path)
    assert not any("NaN" in path.read_text(encoding="utf-8") for path in tmp_path.iterdir())
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.goto((tmp_path / "report.html").as_uri())
    page.get_by_role("link", name="Mon 2 Feb").click()
    assert "Total cost" in page.locator(".day:visible").inner_text()
    assert page.locator(".day:visible .expected").count() > 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()


@pytest.mark.parametrize(
    "source", [table(plain_days(5)), log(9).with_columns(label=pl.lit("idle"))]
)
def test_nothing_to_model_gets_a_message(source):
    with pytest.raises(hearthbeat.InputError, match="no marker varies"):
        hearthbeat.reproduce("markers", source)


def test_a_home_typed_in_two_letter_cases_is_one_home():
    names = ("Flat Two", "flat two")
    rows = log(2).with_columns(home=pl.Series([names[n % 2] for n in range(26)]))
    homes = read_mixed(rows).homes
    assert {name: len(own.intervals) for name, own in homes.items()} == {"Flat Two": 26}
