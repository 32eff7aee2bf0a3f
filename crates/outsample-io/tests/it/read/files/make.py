"""Writes the sample files with other programs' libraries. All their numbers are invented.

Needs pandas, pyarrow, polars, openpyxl, odfpy and xlwt.
"""

from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HERE = Path(__file__).parent
DAYS = [date(2024, 3, day) for day in (12, 13, 14)]


def old_workbooks() -> None:
    book = xlwt.Workbook()
    book.dates_1904 = True
    sheet = book.add_sheet("Prices")
    as_date = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for row, cells in enumerate([("Date", "a"), (DAYS[0], 1.5), (43_902, "2.5"), (DAYS[2], 3)]):
        sheet.write(row, 0, cells[0], as_date if isinstance(cells[0], date) else xlwt.XFStyle())
        sheet.write(row, 1, cells[1])
    book.save(HERE / "1904.xls")
    sheet.write(65_535, 255, "stray")
    book.save(HERE / "stray.xls")


def new_workbooks() -> None:
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    for row in [("Date", "a"), (DAYS[0], 1.5), (43_902, "2.5"), (DAYS[2], 3)]:
        book.active.append(row)
    book.save(HERE / "1904.xlsx")
    index = pd.MultiIndex.from_product([[7, 10], pd.to_datetime(DAYS[:2])], names=["id", "date"])
    panel = pd.DataFrame({"x": [1.5, 2, 3, 4]}, index=index)
    panel.to_excel(HERE / "merged.xlsx")
    panel.to_excel(HERE / "merged.ods")
    panel.to_parquet(HERE / "panel.parquet")


def parquet_files() -> None:
    types = {
        "date": pa.array(DAYS),
        "f32": pa.array([0.5, None, float("nan")], pa.float32()),
        "f16": pa.array(np.array([0.5, -2, 3], np.float16)),
        "u32": pa.array([1, 2, 2**32 - 1], pa.uint32()),
        "u64": pa.array([1, None, 2**63], pa.uint64()),
        "i8": pa.array([-1, 0, 1], pa.int8()),
        "money": pa.array([Decimal("-1.10"), None, Decimal("0.07")], pa.decimal128(20, 2)),
        "flag": [True, False, None],
        "text": pa.array(["1.5", "n/a", "$2"]).dictionary_encode(),
        "list": [[1], [], [2, 3]],
    }
    pq.write_table(pa.table(types), HERE / "types.parquet", row_group_size=2, compression="zstd")

    hours = [datetime(2024, 3, 12, hour, 30) for hour in (9, 10, 11)]
    times = {unit: pa.array(hours, pa.timestamp(unit)) for unit in ("ms", "us", "ns")}
    times["zoned"] = pa.array(hours, pa.timestamp("us", "-05:00"))
    times["day"] = pa.array([DAYS[0]] * 3)
    times["time"] = pa.array([time(hour, 30) for hour in (9, 10, 11)])
    table = pa.table({"x": [1, 2, 3], **times})
    pq.write_table(table, HERE / "times.parquet", data_page_version="2.0", compression="gzip")
    old = table.select(["ns", "x"])
    pq.write_table(old, HERE / "int96.parquet", use_deprecated_int96_timestamps=True)
    packed = {
        "date": "DELTA_BYTE_ARRAY",
        "x": "DELTA_BINARY_PACKED",
        "y": "DELTA_LENGTH_BYTE_ARRAY",
    }
    table = pa.table({"date": [str(day) for day in DAYS], "x": [1, 2, 3], "y": ["4", "5", "6"]})
    path = HERE / "delta.parquet"
    pq.write_table(table, path, use_dictionary=False, column_encoding=packed, compression="none")

    tokyo = pd.to_datetime(DAYS).tz_localize("Asia/Tokyo")
    frame = pd.DataFrame({("Close", "N"): [1.0, 2, 3]}, index=tokyo)
    frame.to_parquet(HERE / "tokyo_pandas.parquet")
    frame = pd.DataFrame({"date": tokyo, "N Close": [1.0, 2, 3]})
    pl.from_pandas(frame).write_parquet(HERE / "tokyo_polars.parquet")
    quarters = pd.period_range("1969Q4", periods=2, freq="Q")
    pd.DataFrame({"x": [1, 2]}, index=quarters).to_parquet(HERE / "quarters.parquet")


old_workbooks()
new_workbooks()
parquet_files()
