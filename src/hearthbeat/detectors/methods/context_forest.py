"""The forest paper's forests by context."""

from hearthbeat.detectors.forests import Forest
from hearthbeat.detectors.methods import Limits, Recipe

RECIPE = Recipe(lambda *_: Forest(by_context=True), Limits(0.55, 0.58), Limits(0.53, 0.55))
