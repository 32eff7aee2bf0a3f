"""An AR(1) for each company, scored on its last four quarters against the naive forecast.

Usage: quarters.py FILE numpy|polars. Prints r2_oos, rmse, smape, mase and the median company's
r2_oos. Both ways give no intervals, tests or live forecasts, and NumPy needs equal histories.
"""

import sys

import polars as pl

STEPS = 4
SEASON = 4


def read(path: str) -> pl.DataFrame:
    frame = pl.read_csv(path, schema_overrides={"date": pl.Date})
    company, date = pl.col("company"), pl.col("date")
    follows = (company != company.shift()) | (date > date.shift())
    in_order = frame["company"].is_sorted() and frame.select(follows.all()).item()
    return frame if in_order else frame.sort("company", "date")


def with_numpy(frame: pl.DataFrame) -> list[float]:
    import numpy as np

    quarters = frame["company"].rle().struct.field("len").unique().item()
    values = np.ascontiguousarray(frame["revenue"].to_numpy().reshape(-1, quarters).T)
    known, actual = values[:-STEPS], values[-STEPS:]
    x_mean, y_mean = known[:-1].mean(axis=0), known[1:].mean(axis=0)
    x = known[:-1] - x_mean
    slope = np.einsum("ij,ij->j", x, known[1:]) / np.einsum("ij,ij->j", x, x)
    forecasts, latest = np.empty_like(actual), known[-1]
    for step in range(STEPS):
        forecasts[step] = latest = y_mean + slope * (latest - x_mean)
    errors = np.abs(actual - forecasts)
    model, naive = np.square(errors).sum(axis=0), np.square(actual - known[-1]).sum(axis=0)
    return [
        1 - model.sum() / naive.sum(),
        np.sqrt(model.sum() / errors.size),
        200 * (errors / (np.abs(actual) + np.abs(forecasts))).mean(),
        (errors / np.abs(known[SEASON:] - known[:-SEASON]).mean(axis=0)).mean(),
        np.median(1 - model / naive),
    ]


def with_polars(frame: pl.DataFrame) -> list[float]:
    y, x = pl.col("revenue"), pl.col("x")
    rows = frame.lazy().with_columns(id=pl.col("company").rle_id())
    own = pl.col("id")
    rows = rows.with_columns(
        x=pl.when(own == own.shift()).then(y.shift()),
        change=pl.when(own == own.shift(SEASON)).then((y - y.shift(SEASON)).abs()),
        **{f"actual{step}": y.shift(-step) for step in range(1, STEPS + 1)},
    ).filter(own == own.shift(-STEPS), x.is_not_null())
    fits = rows.group_by("id").agg(
        pl.col("^actual.$").last(),
        pl.col("change").mean(),
        x=x.mean(),
        y=y.mean(),
        xx=(x * x).mean(),
        xy=(x * y).mean(),
        latest=y.last(),
    )
    fits = fits.with_columns(slope=(pl.col("xy") - x * pl.col("y")) / (pl.col("xx") - x * x))
    forecast, terms = pl.col("latest"), []
    for step in range(1, STEPS + 1):
        forecast, actual = pl.col("y") + pl.col("slope") * (forecast - x), pl.col(f"actual{step}")
        error = (actual - forecast).abs()
        relative = 200 * error / (actual.abs() + forecast.abs())
        terms.append(
            [error**2, (actual - pl.col("latest")) ** 2, relative, error / pl.col("change")]
        )
    model, naive, smape, mase = (pl.mean_horizontal(each) for each in zip(*terms, strict=True))
    scores = fits.select(
        r2=1 - model.sum() / naive.sum(),
        rmse=model.mean().sqrt(),
        smape=smape.mean(),
        mase=mase.mean(),
        median=(1 - model / naive).median(),
    )
    return list(scores.collect().row(0))


if __name__ == "__main__":
    print(*{"numpy": with_numpy, "polars": with_polars}[sys.argv[2]](read(sys.argv[1])))
