from homes import analysed, at, doing, plain_days, without

DAYS = plain_days(24)


def urgent(rows, **options):
    alerts = analysed(rows, **options).alerts.rows()
    return [
        (t.replace(tzinfo=None), kind, text) for _, t, kind, text in alerts if kind != "unusual-day"
    ]


def test_ordinary_days_raise_nothing():
    assert analysed(DAYS).alerts.is_empty()


def test_a_collapse_is_one_alert_that_says_what_was_seen():
    ((time, kind, message),) = urgent(without(DAYS, at(20, "13:01"), at(22, "09:00")))
    assert (time, kind) == (at(20, "16:00"), "stillness")
    assert "since 13:00 on Sun 25 January, when there was some in the kitchen" in message


def test_high_sensitivity_notices_sooner():
    rows = without(DAYS, at(20, "13:01"), at(22, "09:00"))
    assert urgent(rows, sensitivity="high")[0][0] == at(20, "14:30")


def test_not_getting_up():
    assert urgent(without(DAYS, at(20, "04:00"), at(21, "09:00")))[0][:2] == (
        at(20, "09:30"),
        "stillness",
    )


def test_it_watches_from_the_first_day():
    assert urgent(without(DAYS, at(0, "13:01"), at(1, "09:00")))[0][:2] == (
        at(0, "19:30"),
        "stillness",
    )


def test_a_collapse_just_after_coming_home_still_alarms():
    ((time, kind, _),) = urgent(without(DAYS, at(20, "11:32"), at(22, "09:00")))
    assert (time, kind) == (at(20, "18:01"), "not-back")


def test_sensors_that_say_they_are_down_are_a_sensor_alert():
    down = [(at(20, "13:05"), sensor, "unavailable") for sensor in {row[1] for row in DAYS}]
    ((_, kind, _),) = urgent(without(DAYS, at(20, "13:01"), at(22, "09:00")) + down)
    assert kind == "sensor"


def test_an_unusual_day_is_told_the_next_morning():
    alerts = analysed(without(DAYS, at(20, "04:00"), at(20, "12:00"))).alerts.filter(
        kind="unusual-day"
    )
    assert alerts["time"].dt.replace_time_zone(None).to_list() == [at(21, "06:00")]


def test_a_fall_in_the_bathroom_at_bedtime_is_not_given_a_night_s_grace():
    rows = without(DAYS, at(20, "22:24"), at(21, "07:00"))
    assert urgent(rows)[0][:2] == (at(21, "01:23"), "stillness")
    assert doing(analysed(rows), 21, "02:00")[0] == "other"


def test_the_kitchen_after_the_door_means_at_home():
    bins = [(at(20, "14:00"), "Front Door", None), (at(20, "14:01"), "Kitchen", None)]
    rows = without(DAYS, at(20, "14:00"), at(22, "09:00")) + bins
    assert urgent(rows)[0][:2] == (at(20, "17:01"), "stillness")
    assert "away" not in analysed(rows).days["status"]
