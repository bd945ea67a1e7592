"""Writes an array, overwrites it with a smaller one, and reads each."""

import sys

import numpy as np
import zarr

location = sys.argv[1]

for size in (1000, 200):
    array = zarr.open_array(location, mode="w", shape=size, chunks=100, dtype="i4")
    array[:] = np.arange(size)
    print("sum:", zarr.open_array(location, mode="r")[:].sum())
