"""Does the GRU beat the plain mean on long series? Tries each stretch of them in turn.

python benchmarks/gru_against_mean.py HOURLY_COUNTS...
"""

import sys

import polars as pl

import hearthbeat

PROTOCOLS = ((21, 7), (84, 28), (280, 56))


def main(paths: list[str]) -> None:
    print("| Development + test days | Stretches | GRU wins | RMSE, GRU | Mean | Previous day |")
    print("|---|---|---|---|---|---|")
    for development, test in PROTOCOLS:
        stretches = []
        for path in paths:
            table = pl.read_csv(path)
            day = pl.first().str.head(10)
            table = table.filter(pl.sum_horizontal(pl.nth(range(1, 7))).sum().over(day) > 0)
            # Two days to spare, as the first and the last may be partial.
            stretch = (day.rank("dense") - 1) // (development + test + 2)
            stretches.append(table.with_columns(home=pl.format("{} {}", pl.lit(path), stretch)))
        table = pl.concat(stretches, how="diagonal")
        study = hearthbeat.reproduce("gru", table, development_days=development, test_days=test)
        errors = study["models"].filter(protocol="corrected")
        errors = errors.pivot("model", index="home", values="test_rmse")
        means = " | ".join(f"{errors[m].mean():.3f}" for m in ("gru", "mean", "previous_day"))
        wins = (errors["gru"] < errors["mean"]).sum()
        print(f"| {development} + {test} | {len(errors)} | {wins} | {means} |")


if __name__ == "__main__":
    main(sys.argv[1:])
