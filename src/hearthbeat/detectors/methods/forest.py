"""The forest paper's global forest."""

from hearthbeat.detectors.forests import Forest
from hearthbeat.detectors.methods import Limits, Recipe

RECIPE = Recipe(lambda *_: Forest(by_context=False), Limits(0.54, 0.57), Limits(0.52, 0.54))
