"""Hearthbeat's own."""

from hearthbeat.detectors.joint import JointEvidence
from hearthbeat.detectors.methods import Limits, Recipe
from hearthbeat.routine.usual import FIRST_VERDICT_DAYS

RECIPE = Recipe(
    lambda _, model: JointEvidence(model), Limits(3.4, 4.0), Limits(3.0, 3.5), FIRST_VERDICT_DAYS
)
