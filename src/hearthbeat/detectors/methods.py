"""The detector behind each `--method`. JAX and scikit-learn load only for those that use them."""

from hearthbeat.detectors.base import Detector
from hearthbeat.detectors.broken_habits import BrokenHabits
from hearthbeat.detectors.deviation_cost import DeviationCost
from hearthbeat.detectors.forests import Forest
from hearthbeat.detectors.joint import JointEvidence
from hearthbeat.detectors.weighing import VerdictModel
from hearthbeat.options import Method
from hearthbeat.routine.usual import DEVELOPMENT_DAYS, FIRST_VERDICT_DAYS, LEARNING_DAYS
from hearthbeat.sources.home import Home


def detector_for(method: Method, home: Home, model: VerdictModel) -> Detector:
    match method:
        case Method.GRU:
            from hearthbeat.detectors.zone_residuals import ZoneResiduals

            return ZoneResiduals()
        case Method.MARKERS:
            return DeviationCost(home.markers)
        case Method.FOREST | Method.CONTEXT_FOREST:
            return Forest(by_context=method == Method.CONTEXT_FOREST)
        case Method.HABITS:
            return BrokenHabits()
        case _:
            return JointEvidence(model)


def days_to_learn(method: Method) -> int:
    return {Method.DEFAULT: FIRST_VERDICT_DAYS, Method.GRU: DEVELOPMENT_DAYS}.get(
        method, LEARNING_DAYS
    )
