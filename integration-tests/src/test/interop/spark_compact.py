"""Writes a partitioned Parquet table in many small files, and compacts it to one file for each day."""

import sys

from pyspark.sql import SparkSession

table = sys.argv[1]
spark = SparkSession.builder.getOrCreate()

orders = spark.range(0, 10_000, numPartitions=4).selectExpr("id", "id % 3 AS day")
orders.write.partitionBy("day").parquet(table)
print("files before:", len(spark.read.parquet(table).inputFiles()))

compacted = spark.read.parquet(table).repartition("day").localCheckpoint()
compacted.write.partitionBy("day").mode("overwrite").parquet(table)

result = spark.read.parquet(table)
print("files after:", len(result.inputFiles()))
print("same rows:", sorted(result.collect()) == sorted(orders.collect()))
