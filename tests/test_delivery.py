"""Getting an alert to a person."""

import email
import re
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from aiosmtpd.controller import Controller
from homes import at, plain_days, without
from servers import free_port
from serving import FELL, on_both

from hearthbeat.service.delivery.recipients import Preferences
from hearthbeat.timeline.frame import from_us, to_us

STILL = "Mum: Unusually still"


@pytest.fixture
def family(served):
    """Anna, then Ben, and Tom who fixes things. The alert has just been raised."""
    served.add_home()
    served.add_recipient("anna", audience="carer")
    served.add_recipient("ben", audience="carer", rank=2)
    served.add_recipient("tom", audience="technician")
    served.api("PATCH", "/settings", {"public_url": "https://care.example/"})
    due = served.fall()
    served.go_to(due - timedelta(minutes=1))
    assert not any(served.webhook.got.values())
    return lambda: served.go_to(due + timedelta(seconds=20))


def link_for(served, name):
    return re.search(r"https://care\.example(/a/\S+)", served.webhook.got[name][-1]["message"])[1]


def counts(served):
    return [len(served.webhook.got[name]) for name in ("anna", "ben", "tom")]


@on_both
def test_it_goes_down_the_line_with_two_reminders(served, family):
    family()
    assert served.webhook.titles("anna") == [STILL]
    assert served.webhook.got["anna"][0]["type"] == "failure"
    served.wait(minutes=14)
    assert counts(served) == [1, 0, 0]
    served.wait(minutes=1)
    assert counts(served) == [1, 1, 0]
    assert served.webhook.got["ben"][0]["message"].startswith("Nobody has acknowledged")
    for _ in range(4):
        served.wait(hours=1)
    assert counts(served) == [3, 3, 0]


def test_a_link_acknowledges_only_when_its_button_is_pressed(served, family):
    family()
    served.wait(minutes=15)
    link = link_for(served, "ben")
    assert "I am dealing with it" in served.client.get(link).text
    assert served.client.head(link).status_code == 200
    assert served.alerts()[0]["acknowledged"] is None
    assert served.client.post(link).status_code == 303
    assert "ben has acknowledged" in served.client.get(link).text
    served.wait(hours=3)
    assert served.webhook.got["anna"][-1]["message"] == "ben has acknowledged this alert."
    assert counts(served) == [2, 1, 0]
    assert served.ask("GET", "/api/homes", token=link.removeprefix("/a/")).status_code == 401


def test_a_link_expires(served, family):
    family()
    link = link_for(served, "anna")
    served.clock.advance(timedelta(hours=24))
    assert (served.client.get(link).status_code, served.client.post(link).status_code) == (404, 404)


def test_an_all_clear_goes_to_those_who_were_told_and_ends_the_escalation(served, family):
    family()
    now = served.clock.now()
    served.clock.advance(timedelta(minutes=1))
    served.post(
        [(now + timedelta(seconds=30), "Kitchen", None), (served.clock.now(), "Lounge", None)]
    )
    served.step()
    assert served.webhook.titles("anna") == [STILL, f"Over. {STILL}"]
    served.wait(minutes=30)
    assert counts(served) == [2, 0, 0]


@on_both
def test_a_dead_recipient_is_passed_over_reported_and_tried_across_restarts(served, family):
    served.webhook.down.add("anna")
    family()
    assert counts(served) == [0, 1, 0]
    served.wait(seconds=20)
    assert [own["is_failing"] for own in served.api("GET", "/recipients")] == [True, False, False]
    assert "Messages to anna are failing" in served.webhook.got["tom"][0]["message"]
    served.restart()
    served.webhook.down.clear()
    served.step()
    assert counts(served) == [0, 1, 1]
    served.wait(seconds=45)
    assert served.webhook.titles("anna") == [STILL]
    assert "mended" in served.webhook.got["tom"][1]["message"]
    assert not served.problems()


def test_an_alert_that_ended_before_it_could_be_sent_is_told_as_over(served, family):
    served.webhook.down.add("anna")
    family()
    served.post([(served.clock.now(), "Front Door", None)])
    served.webhook.down.clear()
    served.step()
    (message,) = served.webhook.got["anna"]
    assert re.search("No movement.*That is over", message["message"], re.DOTALL)


def test_quiet_hours_hold_a_sensor_fault_but_not_a_night_exit(served):
    served.add_home()
    served.add_recipient("anna", audience="carer")
    served.add_recipient("tom", audience="technician")
    rows = [*plain_days(15), (at(14, "12:00"), "Kitchen battery", "12")]
    rows += [(at(15, "01:00"), "Bedroom", None), (at(15, "01:01"), "Lounge", None)]
    rows += [(at(15, "01:02"), "Front Door", None), (at(14, "19:00"), "Lounge battery", "11")]
    for moment in (at(14, "11:00"), at(14, "18:01"), at(15, "00:01"), at(15, "01:20")):
        served.live_through(rows, moment)
    assert served.webhook.titles("anna") == ["Mum: Out at night"]
    assert served.webhook.titles("tom") == ["Mum: Sensor"]
    served.go_to(at(15, "07:00"))
    assert "Lounge battery" in served.webhook.got["tom"][1]["message"]


def test_an_urgent_alert_goes_to_someone_whatever_their_role(served):
    served.add_home()
    served.add_recipient("tom", audience="technician", urgency="routine")
    served.go_to(served.fall() + timedelta(minutes=1))
    assert served.webhook.titles("tom") == [STILL]


def test_an_alert_for_nobody_is_a_problem_and_goes_to_the_first_recipient(served):
    served.add_home()
    served.go_to(served.fall() + timedelta(minutes=1))
    assert "nobody to send it to" in served.home()["problems"][0]
    served.add_recipient("anna")
    served.wait(minutes=1)
    assert (served.home()["problems"], served.webhook.titles("anna")) == ([], [STILL])


def test_the_morning_message_joins_homes_and_says_well_only_of_a_usual_day(served):
    odd = without(plain_days(23), at(20, "07:00"), at(20, "12:29"))
    served.add_home(), served.add_home("Dad")
    served.clock.advance(at(20, "23:00") - at(0, "00:00"))
    served.post(list(plain_days(21)), 1)
    served.post([row for row in odd if row[0] < at(21, "00:00")], 2)
    served.go_to(at(20, "23:00"))
    served.add_recipient("nurse", None, all_well=True, weekly=True)
    served.add_recipient("early", 2, waits_for_morning=False, quiet=None)
    for clock in ("06:01", "07:58", "08:00", "08:30"):
        served.clock.advance(at(21, clock) - served.clock.now().replace(tzinfo=None))
        for home in (1, 2):
            served.post([row for row in odd if at(21, "00:00") < row[0] <= at(21, clock)], home)
        served.go_to(served.clock.now())
        assert len(served.webhook.got["nurse"]) == (clock >= "08:00")
        assert served.webhook.titles("early") == ["Dad: Unusual day"]
    body = served.webhook.got["nurse"][0]["message"]
    assert set(re.findall("^(?:Mum|Dad): .*", body, re.MULTILINE)) == {
        *("Mum: All seems well", "Dad: This morning", "Dad: Unusual day"),
        *("Mum: The past week", "Dad: The past week"),
    }


@pytest.mark.parametrize(
    ("day", "hours"), [("2026-03-28", 7), ("2026-10-24", 9), ("2026-06-01", 8)]
)
def test_quiet_hours_end_by_the_home_s_clock(day, hours):
    zone = ZoneInfo("Europe/London")
    now_us = to_us(datetime.fromisoformat(f"{day} 23:00").replace(tzinfo=zone))
    end_us = Preferences().after_quiet_us(now_us, zone)
    assert (from_us(end_us, zone).time(), (end_us - now_us) / 3.6e9) == (time(7), hours)


def test_mail_arrives_and_a_name_in_it_stays_text(served):
    class Inbox(list):
        async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    smtp = Controller(inbox := Inbox(), "127.0.0.1", free_port())
    smtp.start()
    try:
        served.add_home()
        url = f"mailto://127.0.0.1:{smtp.port}?from=us@example.org&to=anna@example.org"
        number = served.add_recipient("<b>Änna</b>", url=url)
        assert served.api("POST", f"/recipients/{number}/test") == {"is_sent": True}
    finally:
        smtp.stop()
    assert inbox[0]["Subject"] == "Hearthbeat: a test"
    assert inbox[0].get_content_type() == "text/plain"
    assert "<b>Änna</b>" in inbox[0].get_content()
    assert served.api("POST", f"/recipients/{number}/test") == {"is_sent": False}
    assert served.api("GET", "/recipients")[0]["is_failing"]


def test_the_heartbeat_comes_only_while_homes_are_watched(served):
    served.api("PATCH", "/settings", {"heartbeat_url": served.webhook.url("beat", "http")})
    served.step()
    served.service.beat()
    assert served.client.get("/healthz").status_code == 200
    served.clock.advance(timedelta(seconds=61))
    served.service.beat()
    assert (len(served.webhook.got["beat"]), served.client.get("/healthz").status_code) == (1, 503)
    served.webhook.down.add("beat")
    served.step()
    served.service.beat()
    assert "heartbeat" in served.problems()


def test_a_sender_that_stops_beating_makes_the_home_unseen_and_not_still(served):
    served.add_home()
    served.add_recipient("anna", audience="carer")
    served.live_through(FELL, at(12, "13:00"))
    for _ in range(3 * 48):
        served.live_through(FELL, served.clock.now() + timedelta(minutes=30, seconds=-6))
        served.post([])
    served.go_to(served.clock.now() + timedelta(hours=3))
    assert served.webhook.titles("anna") == ["Mum: Not being watched"]
    assert served.home()["now"]["state"] == "cannot-see"
