"""Creates an Iceberg table in a local SQL catalog, appends to it, and overwrites some of its rows."""

import os
import sys

import pyarrow as pa
from pyiceberg.catalog import load_catalog

# Without a region, PyIceberg asks AWS where the bucket is.
s3 = {
    "s3.endpoint": os.environ["AWS_ENDPOINT_URL"],
    "s3.region": os.environ["AWS_REGION"],
}
catalog = load_catalog("local", uri="sqlite:///catalog.db", warehouse=sys.argv[1], **s3)


def show(step):
    rows = catalog.load_table("shop.orders").scan().to_arrow()
    print(step, sorted(rows["id"].to_pylist()))


catalog.create_namespace("shop")
table = catalog.create_table("shop.orders", pa.schema({"id": pa.int64()}))
table.append(pa.table({"id": [1, 2]}))
table.append(pa.table({"id": [3, 4]}))
show("appended:")
table.overwrite(pa.table({"id": [9]}), overwrite_filter="id > 3")
show("overwritten:")
