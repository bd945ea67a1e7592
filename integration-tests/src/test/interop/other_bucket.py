"""Looks for files in a bucket that the credentials are not for. No answer may read as "there are none"."""

import s3fs
from pyarrow import fs

arrow, folder = fs.FileSystem.from_uri("s3://another-bucket/tables")
selector = fs.FileSelector(folder, recursive=True, allow_not_found=True)
looks = {
    "s3fs glob": lambda: s3fs.S3FileSystem().glob(f"{folder}/*.parquet"),
    "s3fs info": lambda: s3fs.S3FileSystem().info(f"{folder}/a.parquet"),
    "pyarrow listing": lambda: arrow.get_file_info(selector),
    "pyarrow info": lambda: arrow.get_file_info(f"{folder}/a.parquet"),
}

for name, look in looks.items():
    try:
        print(name, "gave", look())
    except OSError as error:
        denied = isinstance(error, PermissionError) or "ACCESS_DENIED" in str(error)
        print(name, "was denied" if denied else f"raised {error!r}")
