import pytest
from homes import plain_days, table

from hearthbeat import InputError, analyze, read
from hearthbeat.sources.naming import Values, describe


@pytest.mark.parametrize(
    ("name", "values", "kind", "room"),
    [
        ("Kitchen", "ON_OFF", "motion", "kitchen"),
        ("Front Door", "ON_OFF", "entrance", "entrance"),
        ("Fridge Door", "ON_OFF", "contact", "kitchen"),
        ("Bedroom door", "OPEN_CLOSED", "contact", "bedroom"),
        ("Kitchen door", "ON_OFF", "door", "kitchen"),
        ("Sensor 7", "OPEN_CLOSED", "door", None),
        ("binary_sensor.bedroom_motion", "ON_OFF", "motion", "bedroom"),
        ("binary_sensor.hall", "ON_OFF", "motion", "hall"),
        ("binary_sensor.entrance_motion", "ON_OFF", "motion", "entrance"),
        ("binary_sensor.hall_light_motion", "ON_OFF", "motion", "hall"),
        ("binary_sensor.front_door_contact", "ON_OFF", "entrance", "entrance"),
        ("binary_sensor.door_window_sensor_158d0002ab", "ON_OFF", "door", None),
        ("binary_sensor.door_sensor_kitchen", "ON_OFF", "door", "kitchen"),
        ("binary_sensor.front_door_motion", "ON_OFF", "ignored", "entrance"),
        ("binary_sensor.front_door_ding", "ON_OFF", "ignored", "entrance"),
        ("binary_sensor.shed_door", "ON_OFF", "ignored", None),
        ("binary_sensor.living_room_tv", "ON_OFF", "ignored", "living"),
        ("binary_sensor.kitchen_cat_flap", "ON_OFF", "ignored", "kitchen"),
        ("binary_sensor.lounge_mmwave_occupancy", "ON_OFF", "presence", "living"),
        ("binary_sensor.hall_motion_battery_low", "ON_OFF", "battery", "hall"),
        ("binary_sensor.hall_motion_tamper", "ON_OFF", "ignored", "hall"),
        ("binary_sensor.garden_motion", "ON_OFF", "ignored", None),
        ("binary_sensor.workday", "ON_OFF", "ignored", None),
        ("automation.kitchen_motion", "ON_OFF", "ignored", "kitchen"),
        ("sensor.hall_motion_illuminance", "NUMBERS", "light", "hall"),
        ("Bedroom light", "NUMBERS", "light", "bedroom"),
        ("Bedroom light", "ON_OFF", "switch", "bedroom"),
        ("sensor.mr60bha2_real_time_respiratory_rate", "NUMBERS", "respiration", None),
        ("HeartRate", "NUMBERS", "heart-rate", None),
        ("Kitchen", "NUMBERS", "ignored", "kitchen"),
        ("LS301", "NUMBERS", "light", None),
        ("L003", "ON_OFF", "switch", None),
        ("T101", "NUMBERS", "ignored", None),
        ("Bewegungsmelder Küche", "ON_OFF", "motion", "kitchen"),
        ("binary_sensor.kuchenbewegung", "ON_OFF", "motion", "kitchen"),
        ("binary_sensor.gaste_wc_belegung", "ON_OFF", "motion", "bathroom"),
        ("HAUSTÜR", "ON_OFF", "entrance", "entrance"),
        ("Terrassentür", "ON_OFF", "entrance", "entrance"),
        ("Schlafzimmerfenster", "OPEN_CLOSED", "contact", "bedroom"),
        ("Salle de bains", "ON_OFF", "motion", "bathroom"),
        ("binary_sensor.porte_d_entree", "ON_OFF", "entrance", "entrance"),
        ("Chambre d'amis", "ON_OFF", "motion", "other"),
        ("Batterie détecteur de mouvement couloir", "ON_OFF", "battery", "hall"),
        ("Cuarto de baño", "ON_OFF", "motion", "bathroom"),
        ("Puerta de la nevera", "ON_OFF", "contact", "kitchen"),
        ("Luz del salón", "ON_OFF", "switch", "living"),
        ("binary_sensor.woonkamer_bewegingssensor", "ON_OFF", "motion", "living"),
        ("Voordeur", "ON_OFF", "entrance", "entrance"),
        ("Beweging achtertuin", "ON_OFF", "ignored", None),
        ("엄마 안방모션센서", "ON_OFF", "motion", "bedroom"),
        ("현관문", "ON_OFF", "entrance", "entrance"),
        ("거실 조도", "NUMBERS", "light", "living"),
        ("binary_sensor.hwajangsil_mosyeon", "ON_OFF", "motion", "bathroom"),
        ("Porte de la terrasse", "ON_OFF", "entrance", "entrance"),
        ("Luminosité détecteur de mouvement salon", "NUMBERS", "light", "living"),
        ("binary_sensor.front_door_window_door_is_open", "ON_OFF", "entrance", "entrance"),
        ("Living room TV", "ON_OFF", "ignored", "living"),
        ("주방 가스", "ON_OFF", "ignored", "kitchen"),
        ("Turn 2", "ON_OFF", "motion", None),
    ],
)
def test_kind_and_room_from_name_and_values(name, values, kind, room):
    sensor = describe(name, Values[values])
    assert (sensor.kind, sensor.room) == (kind, room)


def test_the_entrance_is_inferred_from_what_follows_its_use():
    rows = [(time, {"Front Door": "Door 1"}.get(s, s), v) for time, s, v in plain_days(3)]
    rows += [
        (t.replace(second=20), "Door 2", None)
        for t, s, _ in rows
        if s == "Kitchen" and t.minute == 30
    ]
    result = analyze(table(rows))
    kinds = dict(result.sensors.select("sensor", "kind").rows())
    assert (kinds["Door 1"], kinds["Door 2"]) == ("entrance", "door")
    assert result.markers["outing_minutes"].to_list()[1] == pytest.approx(90, abs=3)


def test_home_toml_corrects_every_home_or_one(write):
    events = write("time,sensor,home\n2026-01-05 07:00,X1,a\n2026-01-05 07:00,X1,b\n")
    settings = """
        timezone = "europe/paris"
        sensors.x1 = {room = "Kitchen"}
        homes.b = {timezone = "Asia/Seoul", sensors.X1.kind = "contact", sensors.X2.room = "hall"}
    """
    a, b = read(events, home=write(settings, "home.toml")).recordings
    assert (a.home.timezone, a.home.sensors[0].kind, a.home.sensors[0].room) == (
        "Europe/Paris",
        "motion",
        "kitchen",
    )
    assert (b.home.timezone, b.home.sensors[0].kind, b.home.sensors[0].room) == (
        "Asia/Seoul",
        "contact",
        "kitchen",
    )
    assert b.notes == ("home.toml names X2, which is not in the data.",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("timezone = London", "not valid TOML.*line 1"),
        ('timezone = "London"', "at timezone: 'London' is not a time zone"),
        ('zone = "UTC"', "at zone: there is no such setting"),
        ('sensors.Hall.room = "garret"', "at sensors.Hall.room: .*'bedroom'"),
    ],
)
def test_a_wrong_home_toml_names_the_mistake(write, settings, message):
    with pytest.raises(InputError, match=message):
        read(table(plain_days(1)), home=write(settings, "home.toml"))
