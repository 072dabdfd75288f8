"""The GRU paper's errors by zone."""

from hearthbeat.detectors.methods import Limits, Recipe
from hearthbeat.detectors.zone_residuals import ZoneResiduals
from hearthbeat.routine.usual import DEVELOPMENT_DAYS

RECIPE = Recipe(lambda *_: ZoneResiduals(), Limits(0.8, 1.0), Limits(0.65, 0.8), DEVELOPMENT_DAYS)
