"""One home under the GRU paper's protocol, or under the corrected one."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np

from hearthbeat.arrays import Flags, Floats
from hearthbeat.evaluation.gru_data import ZoneCounts, forward_filled
from hearthbeat.evaluation.study import PAPER, Row
from hearthbeat.routine import zone_forecast as zones
from hearthbeat.routine.folds import fold_errors
from hearthbeat.routine.gru import LOOKBACK_DAYS


@dataclass(frozen=True)
class Trial:
    """The paper forward-fills, scales folds by days that they have not reached, and takes its
    threshold from the residuals of the days that it trained on."""

    counts: ZoneCounts
    combinations: list[zones.Combination]
    protocol: str
    development_days: int
    seed: int

    @cached_property
    def hours(self) -> Floats:
        """Combination × day × hour."""
        hours = forward_filled(self.counts.hours) if self.protocol == PAPER else self.counts.hours
        return zones.combined(np.nan_to_num(hours), self.combinations)

    @cached_property
    def series(self) -> Floats:
        series: Floats = self.hours.sum(axis=-1)
        return series

    @cached_property
    def development(self) -> zones.Development:
        series = self.series[:, : self.development_days]
        return zones.develop(series, self.seed, leaky_scaling=self.protocol == PAPER)

    @property
    def chosen(self) -> int:
        return self.development.ranking[0]

    @property
    def test(self) -> slice:
        return slice(self.development_days, None)

    @cached_property
    def forecasts(self) -> dict[str, Floats]:
        """Each model's forecasts, out of sample, of the folds' days and the test days."""
        dates, series = self.counts.dates, self.series
        gru = self._final_forecast.copy()
        gru[:, : self.development_days] = self.development.held_out
        mean = np.full(series.shape, np.nan)
        for fold in (*self.development.folds, self.test):
            mean[:, fold] = series[:, : fold.start].mean(axis=1, keepdims=True)
        places = {day: place for place, day in enumerate(dates)}
        week_before = [places.get(day - timedelta(days=7), -1) for day in dates]
        or_missing = np.pad(series, ((0, 0), (0, 1)), constant_values=np.nan)
        previous = or_missing[:, np.arange(len(dates)) - 1]
        return {
            "gru": gru,
            "previous_day": previous,
            "seasonal_naive": or_missing[:, week_before],
            "mean": mean,
        }

    @cached_property
    def _final_forecast(self) -> Floats:
        return self.development.forecaster.predict(self.series)[:, :-1]

    @cached_property
    def band(self) -> tuple[Floats, Floats]:
        """For the chosen combination, the counts between which a day is not flagged."""
        predicted = self._final_forecast[self.chosen]
        if self.protocol == PAPER:
            fitted = np.abs(self.series[self.chosen] - predicted)[
                LOOKBACK_DAYS : self.development_days
            ]
            threshold = np.quantile(fitted, zones.THRESHOLD_QUANTILE)
            return predicted - threshold, predicted + threshold
        root, threshold = np.sqrt(predicted), self.development.thresholds[self.chosen]
        return np.sign(root - threshold) * (root - threshold) ** 2, (root + threshold) ** 2

    @property
    def flagged(self) -> Flags:
        actual = self.series[self.chosen]
        outside: Flags = (actual <= self.band[0]) | (actual >= self.band[1])
        return outside[self.test]

    def _keys(self, combination: int) -> Row:
        name = "+".join(self.combinations[combination])
        return {"home": self.counts.home, "protocol": self.protocol, "zones": name}

    def combination_errors(self) -> list[Row]:
        development, rows = self.development, []
        mae, rmse = development.errors(development.held_out)
        _, mean_rmse = development.errors(self.forecasts["mean"][:, : self.development_days])
        for n in range(len(self.combinations)):
            errors = {"rmse": rmse[n], "mae": mae[n], "rmse_of_mean": mean_rmse[n]}
            rows.append(self._keys(n) | errors | {"chosen": n == self.chosen})
        return rows

    def model_errors(self) -> list[Row]:
        """The paper's Table 4, on the days for which every model has a forecast."""
        shared = ~np.isnan(self.forecasts["seasonal_naive"])
        for period in (slice(self.development_days), self.test):
            shared[:, period] |= not shared[:, period].any()  # after a week away there are none
        span, rows = self.development.forecaster.scale.span, []
        for model, forecast in self.forecasts.items():
            forecast = np.where(shared, forecast, np.nan)
            mae, rmse = self.development.errors(forecast[:, : self.development_days])
            scaled = ((forecast - self.series) / span)[self.chosen]
            test_mae, test_rmse = fold_errors(scaled, [self.test])
            errors = {
                "rmse": rmse[self.chosen],
                "mae": mae[self.chosen],
                "test_rmse": float(test_rmse),
                "test_mae": float(test_mae),
            }
            rows.append(self._keys(self.chosen) | {"model": model} | errors)
        return rows

    def test_days(self) -> list[Row]:
        columns = {
            "date": self.counts.dates[self.test],
            "observed": self.series[self.chosen, self.test],
            "predicted": self.forecasts["gru"][self.chosen, self.test],
            "flagged_at_or_below": self.band[0][self.test],
            "flagged_at_or_above": self.band[1][self.test],
            "flagged": self.flagged.tolist(),
        }
        days = zip(*columns.values(), strict=True)
        return [self._keys(self.chosen) | dict(zip(columns, day, strict=True)) for day in days]

    @cached_property
    def profiles(self) -> tuple[Floats, Floats, Floats]:
        """Test day × hour: observed, the development mean, and a GRU for each hour of the day."""
        by_hour = self.hours[self.chosen].T
        developed = by_hour[:, : self.development_days]
        (forecaster,) = zones.fit_forecasters(developed, [self.development_days], self.seed)
        observed = by_hour[:, self.test].T
        forecast = forecaster.predict(by_hour)[:, self.development_days : -1].T
        return observed, np.broadcast_to(developed.mean(axis=1), observed.shape), forecast

    def profile_errors(self) -> Row:
        observed, mean, forecast = self.profiles
        errors = {
            "gru_mae": np.abs(forecast - observed).mean(),
            "mean_mae": np.abs(mean - observed).mean(),
        }
        return self._keys(self.chosen) | errors
