import re

import polars as pl
import pytest
from homes import analysed, at, plain_days, table, without
from playwright.sync_api import expect

import hearthbeat

HOSTILE = '../<script>alert("x")</script>'
LATE = without(plain_days(20), at(17, "04:00"), at(17, "12:00"))


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 360, "height": 740}, offline=True)
    yield context.new_page()
    context.close()


def test_a_carer_reads_the_summary_and_opens_any_day_on_a_phone(page, tmp_path):
    analysed(LATE).write(tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert len(requests) == 1
    assert page.locator("h2").first.inner_text() == "One of the last seven days was unusual."
    assert "Up at" in page.locator("#summary").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#radars figure").count() == 7
    assert (
        page.locator("#radars .today.unusual").evaluate("e => getComputedStyle(e).stroke")
        == "rgb(179, 38, 30)"
    )
    assert page.locator("#actogram a.row").count() == 20
    assert "!" in page.get_by_label("Thu 22 January: Unusual").inner_text()

    ordinary = page.locator("#day-2026-01-19")
    assert not ordinary.is_visible()
    page.get_by_label("Mon 19 January: Usual").click()
    ordinary.get_by_text("This day in figures").click()
    up_at = ordinary.get_by_role("row", name="Up at").inner_text()
    assert re.fullmatch(r"Up at(\s+07:0\d){2}", up_at)


def test_the_report_lists_alerts_and_charts_the_time_to_notice(page, tmp_path):
    analysed(without(plain_days(20), at(17, "13:01"), at(18, "07:00"))).write(tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    still = page.locator("#alerts li", has_text="Unusually still").inner_text()
    assert re.search(r"to the carer\s+No movement for .*All-clear 1\d h", still, re.DOTALL)
    assert re.search(
        r"about [123] h.* by day and \d h.* at night", page.locator("#delays").inner_text()
    )
    assert (
        page.locator("#delays .plot .columns").get_attribute("d").count("M") == 22
    )  # two hours are spent out
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_homes_are_ranked_and_their_names_stay_text(page, tmp_path):
    homes = {"Annex": plain_days(20), HOSTILE: [*LATE, (at(3, "09:00"), HOSTILE, None)]}
    events = pl.concat(table(rows).with_columns(home=pl.lit(name)) for name, rows in homes.items())
    hearthbeat.analyze(events).write(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    page.goto((tmp_path / "out/report.html").as_uri())
    assert page.locator(".homes h3").all_inner_texts() == [HOSTILE, "Annex"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".homes a").first.click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.locator("script").count() == 0


def test_a_notebook_shows_the_report(page):
    page.set_content(analysed(LATE)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.get_by_label("Mon 19 January: Usual").click()
    expect(frame.locator("#day-2026-01-19")).to_be_visible()


def test_a_single_event_gives_a_report_that_says_what_it_lacks(tmp_path):
    analysed([(at(0, "09:00"), "Hall", None)]).write(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "It is too soon to say" in report
    assert "No entrance sensor is known" in report


def test_a_sensor_that_is_still_down_is_in_the_summary(tmp_path):
    rows = [row for row in plain_days(5) if row[1] != "Bathroom" or row[0] < at(2, "00:00")]
    analysed([*rows, (at(2, "00:00"), "Bathroom", "unavailable")]).write(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Bathroom is unavailable, and was last heard at 22:23 on Tue 6 January" in report


def test_an_earlier_run_s_pages_do_not_outlive_it(tmp_path):
    hearthbeat.analyze([table(plain_days(1)).with_columns(home=pl.lit(n)) for n in "ab"]).write(
        tmp_path
    )
    (tmp_path / "homes/notes.html").touch()
    analysed(plain_days(1)).write(tmp_path, report=False)
    assert [page.name for page in tmp_path.rglob("*.html")] == ["notes.html"]
