"""Appends one row at a time to a Delta table, and prints what the table then holds."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import CommitProperties, DeltaTable, write_deltalake

table, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

for number in range(first, first + count):
    write_deltalake(
        table,
        pa.table({"id": [number]}),
        mode="append",
        commit_properties=CommitProperties(max_commit_retries=100),
    )

result = DeltaTable(table)
rows = pa.concat_tables(pq.read_table(uri) for uri in result.file_uris())
print("version", result.version(), sorted(rows["id"].to_pylist()))
