"""The detector behind each `--method`. JAX and scikit-learn load only for those that use them."""

from hearthbeat.detectors.base import Detector
from hearthbeat.detectors.broken_habits import BrokenHabits
from hearthbeat.detectors.deviation_cost import DeviationCost
from hearthbeat.detectors.forests import Forest
from hearthbeat.detectors.personal import PersonalRoutine
from hearthbeat.options import Method
from hearthbeat.sources.home import Home


def detector_for(method: Method, home: Home) -> Detector:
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
            return PersonalRoutine()
