"""Runs a streaming query that drops duplicates, and twice restarts it from its checkpoint."""

import sys

from pyspark.sql import SparkSession

folder = sys.argv[1]
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 1).getOrCreate()


def run_query():
    source = spark.readStream.schema("id LONG").parquet(f"{folder}/in")
    query = (
        source.dropDuplicates()
        .writeStream.option("checkpointLocation", f"{folder}/checkpoint")
        .trigger(availableNow=True)
        .start(f"{folder}/out")
    )
    query.awaitTermination()
    read = sum(progress.numInputRows for progress in query.recentProgress)
    rows = spark.read.parquet(f"{folder}/out").collect()
    print("read", read, "and has", sorted(row.id for row in rows))


for first in (0, 2):
    batch = spark.range(first, first + 3, numPartitions=1)
    batch.write.mode("append").parquet(f"{folder}/in")
    run_query()
run_query()
