"""What the pages say and do, without a browser."""

import re
import shutil
from datetime import timedelta

import pytest
from homes import at, plain_days, table, without
from servers import until
from serving import FELL, FELL_AT, on_both

import hearthbeat
from hearthbeat.service import demo
from hearthbeat.service.inputs.history import import_history
from hearthbeat.service.store import schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.sources.labels import read_labels
from hearthbeat.sources.rows import SetAside
from hearthbeat.wording import say

ODD = without(plain_days(26), at(23, "07:00"), at(23, "12:29"))
ODD_DAY = str(at(23, "00:00").date())


@pytest.fixture
def odd(served):
    served.add_home()
    served.live_through(ODD, at(25, "12:40"))
    return served


def test_each_empty_state_says_what_to_do(served):
    assert "Add one, connect its sensors" in served.text("/homes")
    served.add_home()
    assert "Connect its sensors" in served.text("/homes/1")
    assert "first day appears" in served.text("/homes/1/over-time/calendar")
    assert "Choose another day" in served.text("/homes/1/days/2026-01-01")
    assert "Choose a longer" in served.text("/homes/1/summary")
    served.live_through(plain_days(4), at(3, "12:40"))
    now = served.text("/homes/1")
    assert all(words in now for words in ("Still learning", "Say where to send alerts"))
    assert "Trends need 14 days" in served.text("/homes/1/over-time/trends")
    served.clock.advance(timedelta(minutes=5))
    assert "not keeping up" in served.text("/homes/1")
    assert "no such page" in served.ask("GET", "/homes/1/days/yesterday").text


@on_both
def test_now_a_day_and_over_time(odd):
    now = odd.text("/homes/1")
    assert "Up and about. Last seen in the kitchen 0 min ago." in now
    assert re.search(r"Up at 07:0\d usually 07:0\d", now)
    day = odd.text(f"/homes/1/days/{ODD_DAY}")
    assert re.search(r"Unusual Up at 12:29; usually 07:0\d.*18 Bedroom.*Total \d.*Woke: 12:29", day)
    assert "judged at 06:00" in odd.text("/homes/1/days/2026-01-30")
    assert odd.ask("GET", "/homes/1/days").headers["location"].endswith("2026-01-29")
    assert (
        'aria-label="Wed 28 January: Unusual"' in odd.ask("GET", "/homes/1/over-time/calendar").text
    )
    assert "Getting up" in odd.text("/homes/1/over-time/trends")
    assert "●" * 3 in odd.text("/homes/1/over-time/habits").replace(" ", "")
    assert re.search(r"Unusual days Wed 28 Jan: Up at 12:29", odd.text("/homes/1/summary"))


def test_the_papers_methods_and_the_sensitivities_give_what_analyze_gives(odd):
    def ready(path):
        return until(lambda: "Working it out" not in (text := odd.text(path)) and text, 120, 0.3)

    scores = re.findall(r"Score (\S+)", ready(f"/homes/1/days/{ODD_DAY}/methods"))
    for method, score in zip(("markers", "forest"), scores[-4:], strict=False):
        days = hearthbeat.analyze(table(ODD), method=method).days
        assert float(score) == pytest.approx(days["score"][23], abs=0.006)
    assert len(scores) == 4  # every day is the same, so the GRU has nothing to learn
    rates = re.findall(
        r"here: (\S+) alerts a month", trials := ready("/homes/1/set-up/sensitivity")
    )
    high = hearthbeat.analyze(table(ODD), sensitivity="high").alerts
    assert rates[1] == f"{30 * len(high) / 25:.1f}"
    assert trials.count("by day and") == 2


def test_a_home_with_only_history_gets_its_charts_back(served, tmp_path):
    table(plain_days(5)).write_csv(tmp_path / "a.csv")
    served.add_home(), served.go_to(at(9, "00:00"))
    import_history(served.store, [tmp_path / "a.csv"], "a test")
    served.go_to(served.clock.now())
    shutil.rmtree(served.store.checkpoints)
    served.restart()
    assert "worked out again" in served.text("/homes/1/days/2026-01-07")
    served.go_to(served.clock.now())
    assert "Movement by zone" in served.text("/homes/1/days/2026-01-07")


@pytest.mark.parametrize(
    ("outcome", "status", "is_learned", "label"),
    [
        ("concern", "unusual", False, True),
        ("visitor", "watch", False, True),
        ("fault", "unusual", False, None),
        ("false-alarm", "unusual", True, False),
    ],
)
def test_a_review_feeds_the_baseline_exports_and_can_be_undone(
    odd, tmp_path, outcome, status, is_learned, label
):
    def judged():
        odd.go_to(odd.clock.now())
        return odd.rows("verdicts")[23].status, Archive(odd.store, 1).days()[23].learned

    (alert,) = odd.alerts(kind="unusual-day")
    assert "Unusual day" in odd.text("/homes")
    assert (
        odd.submit(f"/homes/1/alerts/{alert['id']}/review", outcome=outcome, note="Flu").status_code
        == 303
    )
    assert judged() == (status, is_learned)
    assert "says Admin. Flu" in odd.text(f"/homes/1/days/{ODD_DAY}")
    assert "Unusual day" not in odd.text("/homes")
    (tmp_path / "labels.csv").write_bytes(odd.ask("GET", "/labels.csv").content)
    if label is not None:
        labels = read_labels(tmp_path / "labels.csv", None, None, "utf-8", SetAside())
        assert labels == {("Mum", at(23, "00:00").date()): label}
    odd.submit("/homes/1/reviews/1/undo")
    assert judged() == ("unusual", True)
    assert {"reviewed", "review undone"} <= {row.action for row in odd.rows("audit")}


def test_homes_are_ranked_searched_and_filtered_and_an_outage_is_one_fault(served):
    names = ["Ash", "Birch", *(f"Flat {number}" for number in range(6))]
    homes = [served.add_home(name) for name in names]
    served.api("POST", "/users", {"name": "Cara", "homes": [2]})
    served.add_recipient("nurse", None)
    served.clock.advance(FELL_AT - at(0, "00:00"))
    for home in homes:
        served.post(FELL, home)
    served.go_to(FELL_AT)
    for _ in range(20):
        served.live_through(plain_days(16), served.clock.now() + timedelta(minutes=15), 1)
        served.post([(served.clock.now(), "Lounge battery", "90")], 2)
    assert re.findall(r"Ash|Birch|Flat 0", listed := served.text("/homes")) == [
        "Birch",
        "Flat 0",
        "Ash",
    ]
    assert re.search(
        r"7 homes need.*Act now Unusually still .* 2 h \d+ min ago · Owner: Cara", listed
    )
    assert re.findall(r"Ash|Birch|Flat \d", served.text("/homes?q=flat+3")) == ["Flat 3"]
    assert "Birch" not in served.text("/homes?owner=none") + served.text("/homes?need=unseen")
    served.submit(f"/homes/2/alerts/{served.alerts(2)[0]['id']}/acknowledge")
    assert re.findall(r"Birch|Ash|In hand Un", served.text("/homes?owner=me")) == [
        "Birch",
        "In hand Un",
    ]
    assert served.text("/faults").count("Shared outage") == 1
    assert "6 homes" in served.text("/faults")


def roster(served, text):
    return served.submit("/settings/upload", {"files": ("rota.csv", text.encode())})


def test_a_roster_adds_homes_and_carers_and_whoever_is_on_call_is_told_first(served):
    anna, ben = (served.webhook.url(name) for name in ("anna", "ben"))
    text = f"""Our rota\r\n\r\nHome;Time zone;Carer;Notify;Days;From;To\r
Mum;utc;Anna;{anna};Mon-Fri;6pm;08:00\r\nMUM;;Ben;{ben};tue;8:00;18:00\r\nDad;UTC;anna;;;;\r\n"""
    assert roster(served, text).text.count("/welcome/") == 2
    assert "Homes added: 0" in roster(served, text).text
    assert [user["homes"] for user in served.api("GET", "/users")[1:]] == [[1, 2], [1]]
    assert "On call: Tue 08:00–18:00" in served.text("/homes/1/set-up/recipients")
    assert "not used: phone" in roster(served, "home,carer,phone\nMum,Anna,1\n").text
    served.tokens[1] = served.api("POST", "/homes/1/token")["token"]
    served.go_to(served.fall() + timedelta(minutes=1))
    assert [len(served.webhook.got[name]) for name in ("ben", "anna")] == [1, 0]
    served.wait(minutes=15)
    assert len(served.webhook.got["anna"]) == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name\nMum\n", "needs a header"),
        ("home,timezone\nMum,UTC\nDad,\n", "line 3"),
        ("home,timezone,notify\nMum,UTC,json://127.0.0.1\n", "Name the carer"),
        ("home,timezone\nMum,UTC\nMum,Asia/Seoul\n", "line 2: Mum is in Asia/Seoul"),
        ("home,timezone,carer,days\nMum,UTC,Anna,mon\n", "no notify URL"),
    ],
)
def test_a_roster_that_cannot_be_used_adds_nothing(served, text, words):
    assert words in roster(served, text).text
    assert served.rows("homes") == []


@pytest.mark.parametrize("days", ["Mon–Wed", "mon — wed", "Mon - Wed", "mon~wed", "mon..wed"])
def test_a_range_of_days_on_call_keeps_its_middle_however_it_is_typed(served, days):
    roster(
        served, f"home,timezone,carer,notify,days\nMum,UTC,Al,{served.webhook.url('a')},{days}\n"
    )
    assert "On call: Mon, Tue, Wed" in served.text("/homes/1/set-up/recipients")


def test_a_roster_does_not_list_the_time_zones_anew_for_each_row(served, monkeypatch):
    served.add_home()
    monkeypatch.delattr("hearthbeat.sources.settings.available_timezones")
    assert "Homes added: 1" in roster(served, "home,timezone\nDad,UTC\n").text


def test_a_pause_records_and_raises_nothing_and_ends_by_itself(served):
    served.add_home()
    served.add_recipient("anna")
    served.live_through(rows := plain_days(16), at(15, "12:40"))
    administrator = served.session
    served.sign_in_as("Mum", homes=[1], is_resident=True)
    served.submit("/my-home/pause", hours=4)
    count = len(served.rows("events"))
    for clock in ("14:00", "16:30"):
        served.live_through(rows, at(15, clock))
    assert "Paused until 16:40" in served.text("/my-home")
    assert len(served.rows("events")) == count
    for clock in ("16:41", "16:44", "17:30"):
        served.live_through(rows, at(15, clock))
    served.session = administrator
    assert (served.alerts(), served.home()["now"]["state"]) == ([], "up")
    assert served.webhook.titles("anna") == ["Mum: Paused by Mum"]
    served.go_to(at(16, "03:00"))
    assert served.alerts(kind="stillness")


def test_rooms_and_markers_are_kept_in_the_home_s_settings(served):
    served.add_home(settings='Timezone = "UTC"\n[[visits]]\nfrom = "09:00"\nto = "10:00"')
    served.post([(served.clock.now(), "PIR 7", None), (served.clock.now(), "Hall", None)])
    assert "room of PIR 7 is not known" in served.text("/homes/1/set-up/rooms")
    chosen = {"kind1": "motion", "room1": "kitchen", "kind2": "motion", "room2": "hall"}
    served.submit("/homes/1/set-up/rooms", **chosen, life2="true", pet="on")
    served.submit("/homes/1/set-up/markers", **{"weight-sleep_duration": "3"})
    assert (
        "greater than 0"
        in served.submit("/homes/1/set-up/markers", **{"threshold-outings": "0"}).text
    )
    settings = hearthbeat.sources.settings.parse_settings(served.rows("homes")[0].settings, "")
    assert settings.model_dump(exclude_defaults=True, exclude={"visits"}) == {
        "pet": True,
        "sensors": {"PIR 7": {"room": "kitchen"}, "Hall": {"sign_of_life": True}},
        "markers": {"sleep_duration": {"weight": 3}},
    }
    assert len(settings.visits) == 1
    assert served.text("/homes/1/set-up/rooms").count(say("room.unplaced")) == 1  # not the hall


def test_a_refused_form_comes_back_as_it_was_left_and_changes_no_other(served):
    served.add_home()
    sources = "/homes/1/set-up/sources"
    refused = served.submit(f"{sources}/home-assistant", url="not an address").text
    assert 'name="discovery" checked' in refused
    refused = served.submit(f"{sources}/mqtt", broker="ftp://127.0.0.1", zigbee="").text
    assert 'name="zigbee" type="text" value=""' in refused
    assert 'name="discovery" checked' not in refused


def test_neither_a_review_nor_the_rooms_form_silences_an_emergency(served):
    served.add_home()
    served.add_recipient("anna"), served.add_recipient("ben", rank=2)
    served.go_to(served.fall() + timedelta(minutes=1))
    served.submit("/homes/1/alerts/1/review", outcome="visitor")
    never = {
        f"{key}{n}": value
        for n in range(1, 6)
        for key, value in (("kind", "motion"), ("life", "false"))
    }
    assert re.search(
        "keep at least one.*may withdraw it",
        served.submit("/homes/1/set-up/rooms", **never).text,
        re.DOTALL,
    )
    served.go_to(served.clock.now() + timedelta(minutes=15))
    assert served.webhook.titles("ben") == ["Mum: Unusually still"]


def test_going_live_after_old_history_alerts_only_if_nothing_is_heard_for_an_hour(served, tmp_path):
    table(plain_days(3)).write_csv(tmp_path / "a.csv")
    served.add_home(), served.go_to(at(9, "12:00"))
    import_history(served.store, [tmp_path / "a.csv"], "a test")
    with served.store.writing() as records:
        records.change(schema.homes, 1, live_us=records.now_us)
    for clock, count in (("12:01", 0), ("12:55", 0), ("13:01", 1)):
        served.go_to(at(9, clock))
        assert len(served.alerts()) == count
    assert "Nobody would be told" in served.text("/faults")


def test_a_second_address_does_not_replace_a_working_one(served):
    served.add_home()
    replies = [
        served.submit("/homes/1/set-up/recipients", label="Anna", url=served.webhook.url(name))
        for name in ("anna", "typo")
    ]
    assert [reply.status_code for reply in replies] == [303, 422]
    assert [row.url for row in served.rows("recipients")] == [served.webhook.url("anna")]


def test_the_demo_has_a_fall_a_decline_a_holiday_and_a_dead_sensor(served):
    served.clock.advance(timedelta(days=150, hours=9))
    with demo.living(served.store, lambda _: None):
        served.go_to(served.clock.now())
        listed = served.text("/homes")
        assert re.search(r"Birch House[^a-z]*Act now Unusually still", listed)
        assert re.search(r"Cedar Lodge[^a-z]*To review Slow change", listed)
        assert re.search("Seems to be out.*Marked away until", served.text("/homes/3"))
        assert re.search("Fern Bank Sensor .* Kitchen", served.text("/faults"))
