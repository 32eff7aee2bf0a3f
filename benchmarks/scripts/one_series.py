"""A walk-forward regression from a CSV file to its scores, as a user of polars would script it.

Usage: one_series.py FILE WINDOW. The file has `date`, `y` and the features. Prints r2_oos and
rmse.
"""

import sys

import polars as pl
import polars_ds


def errors(rows: pl.LazyFrame, features: list[str], window: int) -> pl.LazyFrame:
    fit = polars_ds.rolling_lin_reg(*features, target="next", window_size=window, add_bias=True)
    # The latest pair whose outcome is known is the one before the origin.
    fitted = rows.with_columns(fit=fit.struct.field("coeffs").shift(1))
    term = pl.col("fit").list.get
    forecast = sum((term(i) * pl.col(name) for i, name in enumerate(features)), term(-1))
    return fitted.select(model=pl.col("next") - forecast, benchmark=pl.col("next") - pl.col("mean"))


def scores(pieces: list[pl.LazyFrame]) -> tuple[float, float]:
    squares = pl.concat(pieces).select((pl.all() ** 2).mean()).collect(engine="in-memory")
    model, benchmark = squares.row(0)
    return 1 - model / benchmark, model**0.5


def main(path: str, window: int) -> None:
    frame = pl.read_csv(path, schema_overrides={"date": pl.Datetime("us")})
    features = frame.columns[2:]
    if not frame["date"].is_sorted():
        frame = frame.sort("date")
    y = pl.col("y")
    frame = frame.with_columns(next=y.shift(-1), mean=y.cum_sum() / y.cum_count()).head(-1)
    # polars-ds gives a rolling fit one thread, so each core gets a piece of the rows.
    size = -(-(frame.height - window) // pl.thread_pool_size())
    pieces = [
        errors(frame.slice(start, size + window).lazy(), features, window).slice(window)
        for start in range(0, frame.height - window, size)
    ]
    print(*scores(pieces))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
