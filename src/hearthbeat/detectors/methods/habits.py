"""The habit-mining paper's broken habits."""

from hearthbeat.detectors.broken_habits import BrokenHabits
from hearthbeat.detectors.methods import Limits, Recipe

RECIPE = Recipe(lambda *_: BrokenHabits(), Limits(5.3, 6.7), Limits(3.3, 5.3))
