"""Sinks a small Parquet file and one that is uploaded in parts, and scans them with a glob."""

import sys

import polars as pl

folder = sys.argv[1]

for name, rows in (("small", 10), ("large", 10_000_000)):
    frame = pl.select(id=pl.int_range(rows)).lazy()
    frame.sink_parquet(f"{folder}/{name}.parquet", compression="uncompressed")

result = pl.scan_parquet(f"{folder}/*.parquet")
print("rows and sum:", result.select(pl.len(), pl.sum("id")).collect().row(0))
