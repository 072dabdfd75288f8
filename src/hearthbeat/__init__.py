"""Learn the routine of a person living alone from ambient sensors, and say what was unusual."""

from importlib import import_module
from typing import TYPE_CHECKING

from hearthbeat.errors import InputError

if TYPE_CHECKING:
    from hearthbeat.analysis import analyze
    from hearthbeat.evaluation.reproduction import reproduce
    from hearthbeat.evaluation.verdicts import evaluate
    from hearthbeat.models import load_models
    from hearthbeat.monitor import Monitor
    from hearthbeat.results import Analysis
    from hearthbeat.simulation.twin import change_home, simulate
    from hearthbeat.sources.reading import read
    from hearthbeat.training.homes import train
    from hearthbeat.watch.outages import shared_outages

__all__ = [
    "Analysis",
    "InputError",
    "Monitor",
    "analyze",
    "change_home",
    "evaluate",
    "load_models",
    "read",
    "reproduce",
    "shared_outages",
    "simulate",
    "train",
]

# Imported on first use, so that the command starts without loading Polars.
_MODULES = {
    "Analysis": "results",
    "analyze": "analysis",
    "change_home": "simulation.twin",
    "evaluate": "evaluation.verdicts",
    "load_models": "models",
    "Monitor": "monitor",
    "read": "sources.reading",
    "reproduce": "evaluation.reproduction",
    "shared_outages": "watch.outages",
    "simulate": "simulation.twin",
    "train": "training.homes",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'hearthbeat' has no attribute {name!r}")
    return getattr(import_module(f"hearthbeat.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
