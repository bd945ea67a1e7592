"""Writes a partitioned Parquet dataset twice over, and reads it back."""

import sys

import pyarrow as pa
import pyarrow.dataset as ds

location = sys.argv[1]
numbers = range(3_000_000)
table = pa.table({"id": numbers, "day": pa.array((n % 2 for n in numbers), pa.int32())})

for _ in range(2):
    ds.write_dataset(
        table,
        location,
        format="parquet",
        partitioning=["day"],
        partitioning_flavor="hive",
        existing_data_behavior="delete_matching",
    )

result = ds.dataset(location, partitioning="hive").to_table()
print("same rows:", result.sort_by("id").equals(table))
