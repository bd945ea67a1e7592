"""Writes a partitioned Parquet table with no rows, then in many small files, and compacts it to one for each day."""

import sys

from pyspark.sql import SparkSession

table = sys.argv[1]
spark = SparkSession.builder.getOrCreate()

orders = spark.range(0, 10_000, numPartitions=4).selectExpr("id", "id % 3 AS day")
orders.where("id < 0").write.partitionBy("day").parquet(table)
print("rows at first:", spark.read.schema(orders.schema).parquet(table).count())

orders.write.partitionBy("day").mode("append").parquet(table)
print("files before:", len(spark.read.parquet(table).inputFiles()))

compacted = spark.read.parquet(table).repartition("day").localCheckpoint()
compacted.write.partitionBy("day").mode("overwrite").parquet(table)

result = spark.read.parquet(table)
print("files after:", len(result.inputFiles()))
print("same rows:", sorted(result.collect()) == sorted(orders.collect()))
