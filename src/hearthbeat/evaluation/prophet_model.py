"""Prophet, with its default settings, as the markers paper uses it."""

import logging
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from hearthbeat.arrays import Floats, Ints

# Prophet logs on import and on every fit.
for _name in ("prophet", "prophet.plot", "prophet.models", "cmdstanpy"):
    logging.getLogger(_name).disabled = True


def _dates(days: Ints) -> Any:
    return pd.DataFrame({"ds": pd.to_datetime([date.fromordinal(day) for day in days])})


def prophet_forecast(
    days: Ints, values: Floats, asked: Ints, seed: int, band: bool = False
) -> dict[str, Floats]:
    """`yhat`, `trend` and `weekly` for the `asked` days; with `band`, `yhat_lower` and `_upper`."""
    from prophet import Prophet

    model = Prophet(uncertainty_samples=300 if band else 0)
    model.fit(_dates(days).assign(y=values), seed=seed)
    np.random.seed(seed)  # Prophet samples its band from NumPy's global generator
    predicted = model.predict(_dates(asked))
    names = ["yhat", "trend", "weekly", *(["yhat_lower", "yhat_upper"] if band else [])]
    # It fits no weekly term to under two weeks.
    return {
        name: np.array(predicted.get(name, np.full(len(asked), np.nan)), float) for name in names
    }


def prophet_held_out(days: Ints, values: Floats, folds: list[slice], seed: int) -> Floats:
    predicted = np.full(len(values), np.nan)
    for fold in folds:
        earlier = slice(fold.start)
        predicted[fold] = prophet_forecast(days[earlier], values[earlier], days[fold], seed)["yhat"]
    return predicted
