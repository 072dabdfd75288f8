"""The markers paper's choice among 19 regressors, and the top three stacked and blended.

It names six. Its logistic regression cannot forecast a number, and scikit-learn's histogram
boosting stands in for its XGBoost. Settings are the defaults, but for two.
"""

import warnings
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
from lightgbm import LGBMRegressor
from sklearn import ensemble, linear_model
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from hearthbeat.arrays import Floats, Ints
from hearthbeat.evaluation.markers_published import BLENDING, STACKING, TOP
from hearthbeat.routine.folds import fold_errors

MAX_NEIGHBOURS = 5
LASSO_PENALTY = 0.1  # on standardised values the default of 1 leaves nothing but the mean


def _regressors(seed: int, fewest_days: int) -> dict[str, Any]:
    models = [
        linear_model.LinearRegression(),
        linear_model.Ridge(),
        linear_model.Lasso(LASSO_PENALTY),
        linear_model.ElasticNet(LASSO_PENALTY),
        linear_model.Lars(),
        linear_model.LassoLars(LASSO_PENALTY),
        linear_model.OrthogonalMatchingPursuit(),
        linear_model.BayesianRidge(),
        linear_model.HuberRegressor(),
        linear_model.SGDRegressor(),
        SVR(),
        KNeighborsRegressor(min(MAX_NEIGHBOURS, fewest_days)),
        DecisionTreeRegressor(),
        ensemble.RandomForestRegressor(),
        ensemble.ExtraTreesRegressor(),
        ensemble.AdaBoostRegressor(),
        ensemble.GradientBoostingRegressor(),
        ensemble.HistGradientBoostingRegressor(),
        LGBMRegressor(n_jobs=1, verbose=-1),
    ]
    for model in models:
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
    return {type(model).__name__: model for model in models}


def _features(days: Ints) -> Floats:
    """The paper's: the date, the day of the month and of the week, the month, and the order."""
    dates = map(date.fromordinal, days)
    return np.array(
        [(d.toordinal(), d.day, d.weekday(), d.month, n) for n, d in enumerate(dates)], float
    )


def _held_out(model: Any, features: Floats, values: Floats, folds: list[slice]) -> Floats:
    """Features and values are standardised by each fold's past."""
    predicted = np.full(len(values), np.nan)
    for fold in folds:
        past = slice(fold.start)
        scaled = StandardScaler().fit(features[past]).transform(features)
        mean, spread = values[past].mean(), values[past].std() or 1.0
        fitted = clone(model).fit(scaled[past], (values[past] - mean) / spread)
        predicted[fold] = mean + spread * fitted.predict(scaled[fold])
    return predicted


def regressor_forecasts(
    days: Ints, values: Floats, folds: list[slice], seed: int, only: Sequence[str] = ()
) -> dict[str, Floats]:
    """Each model's forecasts of the folds' days. `only` names the regressors to try."""
    features, models = _features(days), _regressors(seed, fewest_days=folds[0].start // 2)
    # A dozen days and five collinear features leave several solvers short of convergence.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "Orthogonal matching pursuit|X does not have valid")
        found = {name: _held_out(models[name], features, values, folds) for name in only or models}
        top = sorted(found, key=lambda name: fold_errors(found[name] - values, folds)[0])[:TOP]
        found[BLENDING] = np.mean([found[name] for name in top], axis=0)
        if folds[0].start >= 2 * TOP:
            stack = ensemble.StackingRegressor(
                [(name, models[name]) for name in top], linear_model.RidgeCV(), cv=2
            )
            found[STACKING] = _held_out(stack, features, values, folds)
    return found
