"""The figures that Zheng and Papapanagiotou (2022) publish: MAE and RMSE in seconds."""

EXAMPLE_HOME = "hh102"
TOP = 3
STACKING, BLENDING = "Stacking (top 3)", "Blending (top 3)"

# Table 3: sleep duration of the example home.
MODELS = {
    "Prophet": (3683, 4532),
    "RandomForestRegressor": (4200, 5065),
    "KNeighborsRegressor": (4306, 5394),
    "ExtraTreesRegressor": (4552, 5436),
    STACKING: (5943, 6551),
    BLENDING: (4214, 5127),
}

# Table 4: Prophet on the example home.
MARKERS = {
    "cook_breakfast_time": (3745, 3939),
    "eat_breakfast_time": (4185, 4611),
    "cook_lunch_time": (4233, 5127),
    "eat_lunch_time": (6121, 6651),
    "cook_dinner_time": (1264, 1580),
    "eat_dinner_time": (1687, 2116),
    "sleep_time": (2727, 3160),
    "sleep_duration": (3876, 4543),
    "medicine_time": (4615, 4934),
    "morning_medicine_time": (2251, 2825),
    "bathe_duration": (187, 274),
    "outing_duration": (3416, 4944),
}

# Table 5: Prophet on sleep duration.
HOMES = {
    "hh101": (3959, 4864),
    "hh102": (2802, 3153),
    "hh103": (1177, 1443),
    "hh104": (2975, 3492),
    "hh105": (2013, 2181),
    "hh106": (1218, 1443),
    "hh107": (1940, 1957),
    "hh108": (2671, 2963),
    "hh109": (1537, 2286),
    "hh110": (560, 805),
    "hh111": (1533, 1784),
}

# Table 6, by z: all eleven homes pooled.
CLASSIFICATION_COLUMNS = ("normal", "abnormal", "accuracy", "auc", "recall", "precision", "f1")
CLASSIFICATION = {
    1.0: (268, 226, 0.5478, 0.5892, 0.5914, 0.5815, 0.5858),
    1.3: (330, 164, 0.6812, 0.6145, 0.8707, 0.7067, 0.7799),
    1.5: (359, 135, 0.7304, 0.6705, 0.9145, 0.7565, 0.8279),
    1.8: (390, 104, 0.8058, 0.7001, 0.9814, 0.8094, 0.8871),
    2.0: (405, 89, 0.8348, 0.6703, 0.9857, 0.8395, 0.9067),
    2.3: (422, 72, 0.8580, 0.6709, 0.9966, 0.8581, 0.9222),
}
