"""The service gives what `analyze` gives, however events arrive and whatever befalls it."""

import shutil
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from homes import at, busy, plain_days, table, with_states, without
from serving import FELL, FELL_AT, on_both, utc
from test_live import troubled

import hearthbeat
from hearthbeat.service.inputs.history import import_history
from hearthbeat.service.store import gaps
from hearthbeat.service.watching import findings


def assert_as_analysed(served, result, home=1, *, is_live=True):
    """The days that a live home has not yet settled are left out."""
    stored = [
        (row.date, row.status, row.score and round(row.score, 3), " ".join(row.reasons) or None)
        for row in served.rows("verdicts", home=home)
    ]
    days = result.days.select("date", "status", "score", "reasons").rows()
    assert len(stored) >= len(days) - 2 * is_live
    assert stored == days[: len(stored)]
    end_us = served.rows("homes", id=home)[0].last_event_us
    alerts = [a for a in served.rows("alerts", home=home) if a.state != "withdrawn"]
    raised = result.alerts.select(pl.col("time").dt.epoch("us"), "kind", "message", "audience")
    assert sorted(
        (a.time_us, a.kind, a.message, a.audience) for a in alerts if a.time_us < end_us
    ) == (sorted(raised.filter(pl.col("time") < end_us).rows()))
    cleared = result.all_clears.select(pl.col("time").dt.epoch("us"), "message")
    assert sorted((a.ended_us, a.ending) for a in alerts if a.ended_us and a.ended_us < end_us) == (
        sorted(cleared.filter(pl.col("time") < end_us).rows())
    )


def play(served, rows, seed, *, mishaps):
    """In batches of minutes to days; with `mishaps`, some late, some twice, and with restarts."""
    rng, rows, held_back = np.random.default_rng(seed), sorted(rows, key=lambda row: row[0]), []
    served.clock.set(rows[0][0])
    with served.store.writing() as records:
        records.set_fact("first_served_us", records.now_us)
    served.start()
    while rows or held_back:
        served.clock.advance(timedelta(minutes=int(rng.choice([2, 50, 400, 2000]))))
        if not rows or served.clock.now() > utc(rows[-1][0]):
            due, rows, held_back = rows + held_back, [], []
            served.clock.advance(max(utc(t) for t, _, _ in due) - served.clock.now())
        else:
            count = sum(utc(row[0]) <= served.clock.now() for row in rows)
            due, rows = rows[:count], rows[count:]
        luck = rng.random() if mishaps and rows else 1
        if luck < 0.15:
            due, held_back = held_back + due[::2], due[1::2]
        for _ in range(bool(due) * (1 + (0.15 < luck < 0.3))):
            served.post(due)
        served.go_to(served.clock.now())
        if 0.3 < luck < 0.4:
            served.restart()
            shutil.rmtree(served.store.checkpoints if luck < 0.33 else "", ignore_errors=True)
            served.step()
    served.wait(minutes=3)


@on_both
@pytest.mark.parametrize("in_memory", [1, 0])
def test_a_troubled_home_gets_the_verdicts_and_alerts_of_analyze(served, monkeypatch, in_memory):
    monkeypatch.setattr("hearthbeat.service.watching.scheduler.HOMES_IN_MEMORY", in_memory)
    rows = troubled()
    served.add_home()
    play(served, rows, 1 + served.store.is_sqlite, mishaps=True)
    assert_as_analysed(served, hearthbeat.analyze(table(rows), timezone="UTC"))
    assert len({alert["kind"] for alert in served.alerts()}) >= 7


def test_so_does_a_simulated_one_over_a_clock_change(served, eventful):
    events = eventful.events.select(
        pl.col("time").dt.convert_time_zone("UTC").dt.truncate("1ms"), "sensor", "value"
    )
    served.add_home(timezone="Europe/London")
    play(served, events.rows(), 3, mishaps=False)
    assert_as_analysed(served, hearthbeat.analyze(events, timezone="Europe/London"))


def test_so_does_a_real_tihm_home(served, real_data):
    own = pl.read_csv(real_data / "tihm/Activity.csv.gz").filter(patient_id="55cd4")
    (recording,) = hearthbeat.read(own, timezone="Europe/London").recordings
    served.add_home(timezone="Europe/London")
    rows = [(time, sensor, None) for time, sensor in recording.events["time", "sensor"].rows()]
    play(served, rows, 4, mishaps=True)
    assert_as_analysed(served, hearthbeat.analyze(own, timezone="Europe/London"))
    assert served.alerts()


@on_both
def test_imported_history_is_judged_alike_and_wakes_nobody(served, tmp_path):
    table(troubled()).write_csv(path := tmp_path / "history.csv")
    served.add_home()
    served.add_recipient("anna")
    served.go_to(at(40, "12:00"))
    (first,), _ = import_history(served.store, [path], "a test")
    (again,), _ = import_history(served.store, [path], "a test")
    served.go_to(served.clock.now())
    assert (first.known, again.stored, again.known) == (0, 0, first.stored)
    assert_as_analysed(served, hearthbeat.analyze(path, timezone="UTC"), is_live=False)
    assert "no live source" in served.home()["now"]["sentence"]

    served.live_through(with_states(plain_days(42)), at(40, "19:00"))
    days = {day["date"]: day["status"] for day in served.api("GET", "/homes/1/days")}
    assert days[str(at(33, "00:00").date())] == "no-data"
    assert served.home()["now"]["state"] == "up"
    assert not served.webhook.got["anna"]


def test_late_events_judge_a_day_again_without_repeating_its_alert(served):
    rows = without(plain_days(24), at(21, "07:00"), at(21, "12:29"))
    late = busy(21, "11:50", "12:26", "Lounge")
    served.add_home()
    served.add_recipient("anna", kinds=["unusual-day"], urgency="routine")
    served.live_through(rows, at(21, "01:00"))
    served.live_through(rows, at(22, "06:30"))
    served.live_through(rows, at(22, "08:01"))
    before = served.api("GET", "/homes/1/days")[-1]
    assert served.webhook.titles("anna") == ["Mum: Unusual day"]
    served.post(late)
    served.live_through(rows, at(22, "12:40"))
    after = served.api("GET", "/homes/1/days")[-1]
    assert (after["date"], after["status"]) == (before["date"], "unusual")
    assert after["score"] != before["score"]
    assert len(served.webhook.got["anna"]) == len(served.alerts(kind="unusual-day")) == 1


def test_late_movement_withdraws_an_alert_and_says_so(served):
    served.add_home()
    served.add_recipient("anna")
    served.go_to(served.fall() + timedelta(minutes=1))
    served.post([row for row in plain_days(16) if utc(FELL_AT) < utc(row[0]) < served.clock.now()])
    served.go_to(served.clock.now())
    assert [alert["state"] for alert in served.alerts()] == ["withdrawn"]
    assert served.webhook.titles("anna") == ["Mum: Unusually still", "Over. Mum: Unusually still"]
    assert "withdrawn" in served.webhook.got["anna"][1]["message"]


def test_a_backlog_that_is_still_coming_raises_nothing(served):
    served.add_home()
    served.add_recipient("anna")
    rows = plain_days(17)
    served.live_through(rows, at(14, "12:00"))
    served.clock.advance(timedelta(days=2))
    for hours in range(0, 48, 4):
        start = at(14, "12:00") + timedelta(hours=hours)
        if part := [row for row in rows if start < row[0] <= start + timedelta(hours=4)]:
            served.post(part)
        served.wait(seconds=1)
    served.wait(seconds=10)
    assert (served.alerts(), served.webhook.got["anna"]) == ([], [])


@on_both
def test_a_restart_neither_resets_a_silence_nor_repeats_an_alert(served):
    served.add_home()
    served.add_recipient("anna")
    due = served.fall()
    served.wait(minutes=30)
    served.restart(down_for=timedelta(minutes=20))
    served.step()
    served.go_to(due + timedelta(seconds=20))
    assert [alert["time"] for alert in served.alerts()] == [due.isoformat(timespec="seconds")]
    for _ in range(2):
        served.restart()
        served.step()
        served.wait(minutes=1)
        shutil.rmtree(served.store.checkpoints)
    assert served.webhook.titles("anna") == [
        "Hearthbeat: Something needs mending",
        "Mum: Unusually still",
    ]
    assert served.home()["now"]["state"] == "still"


def test_a_new_model_leaves_what_the_old_one_said(served, monkeypatch):
    served.add_home()
    served.add_recipient("anna")
    served.go_to(served.fall() + timedelta(minutes=1))
    before = served.rows("verdicts")
    monkeypatch.setattr("hearthbeat.service.running.model_version", lambda _: "next")
    served.restart()
    served.step()
    served.go_to(at(16, "06:01"))
    after = served.rows("verdicts")
    assert (after[:-1], after[-1].model) == (before, "next")
    assert before[0].model.startswith("0.")
    assert len(served.alerts(kind="stillness")) == 1


def test_an_open_alert_that_is_worded_anew_is_the_same_alert(served):
    served.add_home()
    served.go_to(served.fall() + timedelta(minutes=1))
    (row,) = served.rows("alerts")
    anew = hearthbeat.watch.alerts.Alert(row.time_us - 3 * 3600 * 10**6, row.kind, "Other words.")
    with served.store.writing() as records:
        findings.settle(records, served.rows("homes")[0], findings.Findings(), [anew], "next")
    assert [(a.id, a.state, a.message) for a in served.rows("alerts")] == [
        (1, "open", "Other words.")
    ]


def test_a_marked_absence_changes_its_days_and_can_be_undone(served):
    served.add_home()
    served.live_through(without(plain_days(20), at(16, "10:01"), at(18, "11:29")), at(19, "12:00"))
    period = {"kind": "away", "from": "2026-01-21", "to": "2026-01-23", "note": "At Anna's"}
    number = served.api("POST", "/homes/1/periods", period)["id"]
    served.go_to(served.clock.now())
    assert [a["state"] for a in served.alerts(kind="not-back")] == ["withdrawn"]
    served.api("DELETE", f"/homes/1/periods/{number}")
    served.go_to(served.clock.now())
    assert [a["state"] for a in served.alerts(kind="not-back")] == ["over"]


def test_homes_that_fall_silent_together_get_one_message_and_no_stillness(served):
    homes = [served.add_home(f"Home {number}") for number in range(6)]
    served.add_recipient("nurse", None)
    served.clock.advance(FELL_AT - at(0, "00:00"))
    for home in homes:
        served.post(FELL, home)
    served.go_to(FELL_AT)
    for _ in range(20):
        served.wait(minutes=15)
    assert [alert.kind for alert in served.rows("alerts")] == ["outage"] * 6
    assert served.webhook.titles("nurse") == ["Hearthbeat: 6 homes at once"]


def test_one_broken_home_is_reported_and_stops_no_other(served, monkeypatch):
    served.add_home()
    served.add_home("Broken")
    served.add_recipient("anna", None, audience="carer")
    feed = hearthbeat.Monitor.feed
    monkeypatch.setattr(
        hearthbeat.Monitor,
        "feed",
        lambda own, *a: 1 / 0 if own.home.name == "Broken" else feed(own, *a),
    )
    served.clock.advance(timedelta(hours=4))
    served.post(FELL[:4], 2)
    served.post(FELL[:4])
    served.go_to(served.fall() + timedelta(minutes=1))
    assert served.webhook.titles("anna") == [
        "Broken: Something needs mending",
        "Mum: Unusually still",
    ]
    assert served.home(2)["now"]["state"] == "cannot-see"
    monkeypatch.undo()
    served.wait(minutes=2)
    assert "watch" not in served.problems()


def test_among_thousands_of_homes_alerts_and_verdicts_wait_for_no_tick(served, monkeypatch):
    monkeypatch.setattr("hearthbeat.service.watching.scheduler.HOMES_IN_MEMORY", 0)
    monkeypatch.setattr("hearthbeat.service.watching.scheduler.TICK_US_A_HOME", 10**12)
    served.add_home()
    served.live_through(plain_days(3), at(2, "05:50"))
    served.wait(minutes=10, seconds=3)
    assert len(served.rows("verdicts")) == 1
    served.wait(seconds=2)
    assert len(served.rows("verdicts")) == 2

    served.live_through(plain_days(3), opened := at(2, "14:00"))
    served.post(
        [(opened - timedelta(seconds=9), "Front door", "closed"), (opened, "Front door", "open")]
    )
    served.go_to(opened + timedelta(minutes=80))
    walk = enumerate(("Hall", "Kitchen", "Living room", "Kitchen"))
    served.post([(served.clock.now() - timedelta(seconds=20 * n), room, None) for n, room in walk])
    served.step()
    served.wait(minutes=10, seconds=3)
    assert served.alerts(kind="door-open") == []
    assert "in the hall 10 min ago" in served.home()["now"]["sentence"]
    served.wait(seconds=2)
    assert len(served.alerts(kind="door-open")) == 1


def test_a_long_stay_in_the_bathroom_waits_for_no_other_home_s_news(served, monkeypatch):
    monkeypatch.setattr("hearthbeat.service.watching.scheduler.NEWS_SECONDS", 0)
    monkeypatch.setattr("hearthbeat.service.watching.scheduler.TICK_US_A_HOME", 10**12)
    served.add_home("Dad")
    served.add_home()
    stay = [(at(2, "14:00") + timedelta(minutes=10 * n), "Bathroom", None) for n in range(7)]
    rows = without(plain_days(3), at(2, "13:55"), at(3, "00:00")) + stay
    served.live_through(rows, at(2, "15:05"), home=2)
    served.clock.advance(timedelta(minutes=5))
    for home in (1, 2):
        served.post([(served.clock.now(), "Bathroom", None)], home)
    assert served.alerts(2, "bathroom") == []
    served.service.watch()
    assert len(served.alerts(2, "bathroom")) == 1


def test_nor_does_an_alert_that_a_pause_held_back(served, monkeypatch):
    monkeypatch.setattr("hearthbeat.service.watching.scheduler.TICK_US_A_HOME", 10**12)
    served.add_home()
    due = served.fall()
    served.go_to(due - timedelta(minutes=20))
    with served.store.writing() as records:
        gaps.pause(records, 1, 1)
    served.step()
    served.wait(minutes=59)
    served.wait(minutes=1, seconds=1)
    assert "paused" not in served.home()["now"]["sentence"].lower()
    served.wait(minutes=3)
    assert [alert["state"] for alert in served.alerts(kind="stillness")] == ["open"]
