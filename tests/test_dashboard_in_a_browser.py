"""Chromium, from the first set-up to a reviewed alert, and every page under axe-core."""

import re
from datetime import timedelta

import pytest
from homes import at, plain_days, table, without
from playwright.sync_api import expect
from serving import FELL_AT

from hearthbeat.service.store import schema, users

HOSTILE = '<img src=x onerror="window.hacked=1">'
PAGES = [
    *("/homes", "/faults", "/settings", "/add-a-home", "/sign-in", "/nowhere", "/homes/1"),
    *(f"/homes/1/days/2026-01-28{part}" for part in ("", "/review")),
    *(f"/homes/1/over-time/{part}" for part in ("calendar", "trends", "habits")),
    *(f"/homes/1/{part}" for part in ("alerts", "alerts/1/review", "summary")),
    *(f"/homes/1/set-up/{step}" for step in ("sources", "rooms", "recipients", "people")),
    *(f"/homes/1/set-up/{step}" for step in ("sensitivity", "away", "markers", "itself")),
]


@pytest.fixture
def page(browser, served):
    with (
        served.on_the_web() as url,
        browser.new_context(base_url=url, timezone_id="UTC") as context,
    ):
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))
        page.home_url = url
        yield page
        assert (errors, page.evaluate("window.hacked")) == ([], None)


def sign_in(page, served):
    page.context.add_cookies(
        [{"name": "hearthbeat", "value": served.session, "url": page.home_url}]
    )


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def test_from_first_set_up_to_a_reviewed_alert(page, served, tmp_path):
    rows = [(t, s.replace("Lounge", HOSTILE), v) for t, s, v in plain_days(16) if t < FELL_AT]
    table(rows[:-20]).write_csv(tmp_path / "history.csv")
    served.go_to(FELL_AT)
    with served.store.writing() as records:
        records.remove(schema.users)
        welcome = users.welcome_path(records, None)
    page.clock.install()
    page.goto(welcome)
    page.get_by_label("Your name").fill("Anna")
    page.get_by_label("password").fill("correct horse")
    page.keyboard.press("Enter")
    press(page, "Add a home", "link")
    page.get_by_label("name").fill("Mum")
    expect(page.get_by_label("time zone")).to_have_value("UTC")
    press(page, "Add a home")
    page.get_by_label("Choose files").set_input_files(tmp_path / "history.csv")
    press(page, "Upload")
    expect(page.get_by_role("status")).to_contain_text(f"{len(rows) - 20:,} events were stored")
    page.get_by_text("Your own program").click()
    press(page, "Make a token")
    served.tokens[1] = page.locator("code").inner_text()
    press(page, "Next: Rooms", "link")
    page.get_by_label(f"Room {HOSTILE}").select_option("living")
    press(page, "Save")
    press(page, "Next: Messages", "link")
    page.get_by_label("Who it is").fill("Anna")
    page.get_by_label("Where to send").fill(served.webhook.url("anna"))
    press(page, "Send a test and add")
    expect(page.get_by_role("status")).to_contain_text("test message was sent")

    served.post(rows[-20:])
    served.go_to(FELL_AT)
    press(page, "Now", "link")
    expect(page.get_by_role("heading", name="Up and about")).to_be_visible()
    served.go_to(FELL_AT + timedelta(hours=5))
    page.clock.fast_forward(16_000)
    expect(page.get_by_role("heading", name="no sure sign of life")).to_be_visible()
    assert served.webhook.titles("anna") == ["Hearthbeat: a test", "Mum: Unusually still"]
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Acknowledge":
            break
    page.keyboard.press("Enter")
    expect(page.get_by_text("Anna is dealing with it.")).to_be_visible()

    page.route("**/homes/1*", lambda route: route.abort())
    page.clock.fast_forward(16_000)
    expect(page.get_by_role("alert")).to_contain_text("cannot update itself")
    page.unroute_all()
    page.clock.fast_forward(16_000)
    expect(page.locator("#stale")).to_be_hidden()

    press(page, "Say what it was", "link")
    page.get_by_label("A real concern").check()
    page.get_by_label("Note").fill(HOSTILE)
    press(page, "Save")
    expect(page.get_by_text(f"A real concern, says Anna. {HOSTILE}")).to_be_visible()
    expect(page.locator(".routine div").first).to_have_text("A real concern1")
    press(page, "Undo")
    expect(page.locator(".routine div").first).to_have_text("A real concern0")


def test_a_form_on_another_site_changes_nothing(page, served):
    served.add_home()
    sign_in(page, served)
    page.goto(served.webhook.url("elsewhere", "http"))  # the same host, so the cookie is sent
    form = f'<form method="post" action="{page.home_url}/homes/1/set-up/itself/erase">'
    page.set_content(f'{form}<input name="sure" value="Mum"><button>Win</button></form>')
    press(page, "Win")
    expect(page.get_by_text("another site")).to_be_visible()
    assert len(served.rows("homes")) == 1


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1100, "light")])
def test_every_page_is_accessible_and_fits(page, served, axe, width, scheme):
    served.add_home(HOSTILE)
    served.add_recipient("anna")
    served.live_through(without(plain_days(26), at(23, "07:00"), at(23, "12:29")), at(25, "12:40"))
    served.go_to(at(25, "18:00"))
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    faults = {}
    for path in [*PAGES, "/my-home"]:
        if path == "/my-home":
            served.sign_in_as("Mum", homes=[1], is_resident=True)
        sign_in(page, served)
        assert page.goto(path).status == (404 if path == "/nowhere" else 200)
        page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
        page.evaluate(axe)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        found = [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        found += ["too wide"] * (page.evaluate("document.documentElement.scrollWidth") > width)
        faults |= {path: found} if found else {}
    assert faults == {}


def test_the_doctor_s_summary_is_one_page(page, served, eventful):
    served.add_home(timezone="Europe/London")
    rows = eventful.events.select("time", "sensor", "value").rows()
    served.clock.advance(rows[-1][0] - served.clock.now())
    for first in range(0, len(rows), 20_000):
        served.post(rows[first : first + 20_000])
    served.go_to(served.clock.now())
    sign_in(page, served)
    page.goto("/homes/1/summary")
    expect(page.get_by_role("row", name="Night's sleep")).to_be_visible()
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
