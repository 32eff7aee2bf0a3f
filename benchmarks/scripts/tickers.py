"""For each ticker, tomorrow's return on the moments of its own returns and the index's.

Usage: tickers.py PRICES INDEX MOMENTS WINDOW. Prints the pooled r2_oos and rmse. It gives no
intervals or tests.
"""

import sys

import polars as pl
from one_series import errors, scores


def moments(returns: pl.Expr, window: int, prefix: str) -> dict[str, pl.Expr]:
    def tails(level: float) -> pl.Expr:
        upper, lower = (returns.rolling_quantile(q, "linear", window) for q in (level, 1 - level))
        return upper / lower.abs()

    each = [
        returns.rolling_mean(window),
        returns.rolling_std(window),
        returns.rolling_skew(window, bias=False),
        returns.rolling_kurtosis(window, bias=False),
        tails(0.95),
        tails(0.75),
    ]
    # Its normal equations are not centred, and lose digits unless the columns are of one size.
    sizes = [1e3, 1e2, 1, 1, 1, 1]
    return {f"{prefix}{at}": it * sizes[at] for at, it in enumerate(each)}


def backtest(prices: pl.DataFrame, index: pl.DataFrame, span: int, window: int) -> list[float]:
    r = pl.col("r")
    own, shared = moments(r, span, "own"), moments(pl.col("INDEX").pct_change(), span, "index")
    rows = prices.join(index.sort("date").select("date", **shared), "date", maintain_order="left")
    # A query for each ticker spreads the fits over the cores better than `over` does.
    queries = []
    for ticker in rows.partition_by("ticker", include_key=False):
        in_order = ticker if ticker["date"].is_sorted() else ticker.sort("date")
        query = in_order.lazy().with_columns(r=pl.col("price").pct_change())
        query = query.with_columns(next=r.shift(-1), mean=r.cum_sum() / r.cum_count(), **own)
        pairs = query.slice(span, ticker.height - span - 1)
        queries.append(errors(pairs, [*own, *shared], window).slice(window))
    return list(scores(queries))


if __name__ == "__main__":
    prices, index = (pl.read_csv(it, schema_overrides={"date": pl.Date}) for it in sys.argv[1:3])
    print(*backtest(prices, index, int(sys.argv[3]), int(sys.argv[4])))
