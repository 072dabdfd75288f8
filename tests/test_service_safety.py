"""Who may see and do what, and the limits on what they send."""

import io
import logging
import re
import zipfile
from collections import defaultdict
from datetime import timedelta

import pytest
from homes import at, plain_days
from servers import free_port
from serving import as_events, on_both

from hearthbeat.service.inputs.batches import MAX_EVENTS
from hearthbeat.service.store import users
from hearthbeat.service.web import administration_api, guards, homes_api, machines_api
from hearthbeat.service.web.app import PAGES
from hearthbeat.service.web.pages import (
    home,
    home_people,
    home_settings,
    home_sources,
    lists,
    review,
    settings,
)

FOR_CARERS, FOR_ADMINISTRATORS = (
    (home, review),
    (home_sources, home_settings, home_people, settings),
)
PASSWORD = "correct horse"
PUBLIC = {"/healthz", "/style.css", "/live.js", "/sign-in", "/sign-out"}
SAMPLES = {"source": "mqtt", "day": "2026-01-05", "part": "trends"}


def calls(*parts, home=1):
    return [
        (method, path)
        for part in parts
        for route in part.router.routes
        for method in route.methods
        for path in [route.path.format_map(defaultdict(lambda: 1, SAMPLES, home=home))]
        if route.path not in PUBLIC and (method, route.path) != ("POST", "/api/session")
    ]


def test_nothing_is_answered_to_a_stranger_or_to_a_home_s_events_token(served):
    served.add_home(), served.add_home("Dad")
    every = calls(administration_api, homes_api, machines_api, *PAGES)
    assert len(every) > 80
    for method, path in every:
        for token in ("guess", served.tokens[2]):
            reply = served.ask(method, path, token=token)
            is_turned_away = reply.headers.get("location") == "/sign-in"
            is_link = path.startswith(("/a/", "/welcome/")) and reply.status_code == 404
            assert reply.status_code == 401 or is_turned_away or is_link, (method, path)


def test_a_carer_has_only_their_homes_and_no_administration(served):
    served.add_home(), served.add_home("Dad")
    served.sign_in_as("Anna", homes=[1])
    assert [home["name"] for home in served.api("GET", "/homes")] == ["Mum"]
    assert "Dad" not in "".join(
        served.ask("GET", p).text for p in ("/homes", "/faults", "/labels.csv")
    )
    for method, path in calls(homes_api, *FOR_CARERS, home=2):
        assert "/2" not in path or served.ask(method, path).status_code == 404, (method, path)
    for method, path in calls(administration_api, *FOR_ADMINISTRATORS) + calls(
        *FOR_ADMINISTRATORS, home=2
    ):
        assert served.ask(method, path).status_code == 403, (method, path)
    assert served.ask("POST", "/api/homes/1/events", []).status_code == 401


def test_a_resident_has_their_own_page_and_no_other(served):
    served.add_home()
    served.sign_in_as("Mum", homes=[1], is_resident=True)
    assert served.ask("GET", "/").headers["location"] == "/my-home"
    assert served.ask("GET", "/my-home").status_code == 200
    for method, path in calls(
        homes_api, administration_api, lists, *FOR_CARERS, *FOR_ADMINISTRATORS
    ):
        assert path == "/" or served.ask(method, path).status_code == 403, (method, path)


def test_every_form_refuses_another_site(served):
    served.add_home()
    sent = {"Cookie": f"hearthbeat={served.session}", "Sec-Fetch-Site": "cross-site"}
    posts = [path for method, path in calls(*PAGES, homes_api) if method == "POST"]
    assert {served.client.post(path, headers=sent).status_code for path in posts} == {403}


def test_inviting_again_keeps_a_carer_s_homes(served):
    served.add_home()
    for given in ({"name": "Cara", "homes": [1]}, {"name": "cara"}):
        served.api("POST", "/users", given)
    assert served.api("GET", "/users")[1]["homes"] == [1]


def test_another_home_s_alert_cannot_be_reached_through_one_s_own(served):
    served.add_home(), served.add_home("Dad")
    served.go_to(served.fall() + timedelta(minutes=1))
    served.sign_in_as("Ben", homes=[2])
    assert served.ask("POST", "/api/homes/2/alerts/1/acknowledgement").status_code == 404
    note = {"date": "2026-01-20", "text": "Hello", "alert": 1}
    assert served.ask("POST", "/api/homes/2/notes", note).status_code == 404


def invited(served, name="Anna"):
    path = served.api("POST", "/users", {"name": name})["welcome"]
    assert "10 characters" in served.client.post(path, data={"password": "short"}).text
    assert served.client.post(path, data={"password": PASSWORD}).status_code == 303
    assert served.client.post(path, data={"password": "another password"}).status_code == 404


def sign_in(served, password, name="anna"):
    return served.client.post("/api/session", json={"name": name, "password": password})


@on_both
def test_signing_in_is_limited_and_sessions_end(served):
    invited(served)
    token = sign_in(served, PASSWORD).json()["token"]
    assert [sign_in(served, "guess").status_code for _ in range(11)] == [401] * 10 + [429]
    assert sign_in(served, PASSWORD).status_code == 429
    assert sign_in(served, "", "nobody").status_code == 401
    served.clock.advance(timedelta(minutes=15))
    served.api("DELETE", "/session", token=(other := sign_in(served, PASSWORD).json()["token"]))
    assert [served.ask("GET", "/api/homes", token=t).status_code for t in (token, other)] == [
        200,
        401,
    ]
    served.clock.advance(timedelta(days=30))
    assert served.ask("GET", "/api/homes", token=token).status_code == 401


def test_the_first_link_is_dead_once_there_is_an_administrator(served):
    with served.store.writing() as records:
        path = users.welcome_path(records, None)
    assert served.client.post(path, data={"name": "Eve", "password": PASSWORD}).status_code == 404
    assert "only administrator" in served.ask("DELETE", "/api/users/1").text


@pytest.mark.parametrize(
    "sent", [{"Origin": "http://127.0.0.1:9"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_another_site_cannot_use_the_cookie(served, sent):
    invited(served)
    assert served.client.post("/sign-out", headers=sent).status_code == 403
    assert served.client.get("/api/homes").status_code == 200


def test_secrets_reach_no_reply_log_or_export_and_tokens_are_stored_hashed(served, caplog):
    caplog.set_level(logging.DEBUG, "apprise")
    caplog.set_level(logging.DEBUG, "hearthbeat")
    served.add_home()
    invited(served)
    nowhere = f"me:s3cret@127.0.0.1:{free_port()}"
    number = served.add_recipient("anna", url=f"json://{nowhere}/s3cret")
    replies = [
        served.ask("POST", f"/api/recipients/{number}/test"),
        served.ask("POST", "/api/recipients", {"label": "b", "url": "s3cret"}),
        served.ask("PUT", "/api/homes/1/sources/mqtt", {"url": f"mqtt://{nowhere}"}),
        served.ask("PUT", "/api/homes/1/sources/mqtt", {"url": "mqtt://me:s3cret/@127.0.0.1"}),
        *(
            served.ask("GET", f"/api/{part}")
            for part in ("recipients", "problems", "audit", "users")
        ),
    ]
    assert [reply.status_code for reply in replies[:4]] == [200, 422, 422, 422]
    with zipfile.ZipFile(io.BytesIO(served.ask("GET", "/api/homes/1/export").content)) as archive:
        exported = b"".join(map(archive.read, archive.namelist())).decode()
    assert not re.search("s3cret|argon", caplog.text + exported + "".join(r.text for r in replies))
    files = [path for path in served.store.folder.rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files)
    assert not any(own.encode() in stored for own in (PASSWORD, served.session, served.tokens[1]))
    assert b"$argon2id$" in stored
    assert {path.stat().st_mode & 0o077 for path in [served.store.folder, *files]} == {0}


@on_both
def test_a_batch_is_stored_once_however_it_is_spelled(served):
    served.add_home()
    served.go_to(at(1, "00:00"))
    batch = [{"time": "2026-01-05T08:00:00+01:00", "sensor": "Front  Door", "value": "Open"}]
    again = [{"time": 1767596400, "sensor": "front door\0", "value": True}]
    wrong = [{"time": time, "sensor": "Hall"} for time in (0, "2099-01-01T00:00Z")]
    receipts = [
        served.api("POST", "/homes/1/events", b, served.tokens[1]) for b in (batch, again + wrong)
    ]
    assert receipts == [
        {"stored": 1, "known": 0, "refused": []},
        {"stored": 0, "known": 1, "refused": [1, 2]},
    ]
    assert served.api("GET", "/homes/1/sensors") == [
        {"name": "Front Door", "kind": "entrance", "room": "entrance"}
    ]


def test_a_sensor_that_turns_out_to_measure_is_no_sign_of_life(served):
    served.add_home()
    served.go_to(at(1, "00:00"))
    for clock, value, kind in (("01:00", "1", "motion"), ("02:00", "21.5", "ignored")):
        served.post([(at(0, clock), "Kitchen 7", value)])
        assert served.api("GET", "/homes/1/sensors")[0]["kind"] == kind


@pytest.mark.parametrize(
    ("batch", "words"),
    [
        (
            [{"time": "2026-01-05T00:00:00", "sensor": "Hall"}],
            "at 1.time: Input should have timezone",
        ),
        ([{"time": "2026-01-05T00:00Z", "sensor": "Hall", "state": "off"}], "at 1.state"),
        ([{"time": "2026-01-05T00:00Z", "sensor": " "}], "at 1.sensor"),
        ([{"time": 5, "sensor": "Hall"}], "check the clock"),
        ({"events": []}, "valid array"),
        ([{"time": 1767571200, "sensor": "a"}] * (MAX_EVENTS + 1), "at most 20000"),
        ([{"time": 1767571200, "sensor": f"s{n}"} for n in range(1001)], "1,000 sensors"),
    ],
)
def test_a_bad_batch_is_refused_whole_and_in_words(served, batch, words):
    served.add_home()
    reply = served.ask("POST", "/api/homes/1/events", batch, served.tokens[1])
    assert (reply.status_code, served.rows("events")) == (422, [])
    assert words in reply.json()["detail"]


def test_size_and_rate_are_limited(served, monkeypatch):
    served.add_home()
    assert served.ask("POST", "/api/homes", {"name": "x" * guards.BODY_BYTES}).status_code == 413
    huge = [{"sensor": "x" * guards.BATCH_BYTES}]
    assert served.ask("POST", "/api/homes/1/events", huge, served.tokens[1]).status_code == 413
    monkeypatch.setattr(guards, "REQUESTS", 3)
    served.restart()
    assert [served.ask("GET", "/api/homes").status_code for _ in range(4)] == [200] * 3 + [429]
    served.clock.advance(timedelta(seconds=10))
    assert served.ask("GET", "/api/homes").status_code == 200


def test_names_stay_text_in_pages_and_headers(served):
    served.add_home("<script>=1+1")
    assert "<h1>&lt;script&gt;=1+1</h1>" in (reply := served.ask("GET", "/homes/1")).text
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert served.ask("PATCH", "/api/homes/1", {"name": "a\nBcc: b"}).status_code == 422


def test_metrics_and_the_api_s_description(served):
    served.add_home()
    served.live_through(plain_days(1), at(0, "12:00"))
    text = served.ask("GET", "/metrics", token=served.api("POST", "/metrics-token")["token"]).text
    assert f"hearthbeat_events_taken {len(served.rows('events'))}.0" in text
    assert "hearthbeat_well 1.0" in text
    assert "Mum" not in text
    posting = served.client.get("/openapi.json").json()["paths"]["/api/homes/{home}/events"]["post"]
    described = posting["requestBody"]["content"]["application/json"]["schema"]["items"]
    assert as_events(plain_days(1))[0].keys() <= described["properties"].keys()
