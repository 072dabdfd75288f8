"""Each `--method` is the module of its name here, so that only the one in use is loaded."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from hearthbeat.detectors.base import Detector
from hearthbeat.detectors.weighing import VerdictModel
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.sources.home import Home


@dataclass(frozen=True)
class Limits:
    watch: float
    unusual: float

    @property
    def highest_watch(self) -> float:
        return self.unusual - 0.001


@dataclass(frozen=True)
class Recipe:
    """Each method has a scale of its own; docs/verdict.md says how the limits were set."""

    detector: Callable[[Home, VerdictModel], Detector]
    normal: Limits
    high: Limits
    days_to_learn: int = LEARNING_DAYS

    def limits(self, sensitivity: Sensitivity = Sensitivity.NORMAL) -> Limits:
        return self.high if sensitivity == Sensitivity.HIGH else self.normal


def recipe_for(method: Method) -> Recipe:
    recipe: Recipe = import_module(f"{__name__}.{method.replace('-', '_')}").RECIPE
    return recipe
