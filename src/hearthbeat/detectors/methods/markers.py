"""The markers paper's deviation cost."""

from hearthbeat.detectors.deviation_cost import DeviationCost
from hearthbeat.detectors.methods import Limits, Recipe

RECIPE = Recipe(lambda home, _: DeviationCost(home.markers), Limits(1.3, 1.7), Limits(1.05, 1.3))
