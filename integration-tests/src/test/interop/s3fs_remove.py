"""Writes more files than one request can delete, and removes their folder."""

import sys

import s3fs

folder = sys.argv[1]
fs = s3fs.S3FileSystem()

fs.pipe({f"{folder}{n % 3}/{n}": b"x" for n in range(1200)})
print("before:", len(fs.find(folder)))
fs.rm(folder, recursive=True)
print("after:", len(fs.find(folder)))
