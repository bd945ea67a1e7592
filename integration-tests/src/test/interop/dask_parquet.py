"""Writes a Parquet dataset, overwrites it with a smaller one, and reads each."""

import sys

import dask.dataframe as dd
import pandas as pd

location = sys.argv[1]

for rows, files in ((1000, 4), (100, 2)):
    frame = dd.from_pandas(pd.DataFrame({"id": range(rows)}), npartitions=files)
    frame.to_parquet(location, overwrite=True)
    print("sum:", dd.read_parquet(location)["id"].sum().compute())
