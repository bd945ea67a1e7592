#!/usr/bin/env python3
"""A fenced read-modify-write with only the standard library. Usage: counter.py URL PATH"""

import json
import sys
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen


def call(method: str, url: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> bytes:
    with urlopen(Request(url, body, headers or {}, method=method), timeout=30) as response:
        return response.read()


def increment(server: str, path: str) -> int:
    lease = json.loads(call("POST", f"{server}/v1/leases", json.dumps({"names": [path], "waitMs": 20000}).encode()))
    token = {"Fencing-Token": lease["token"]}
    file = f"{server}/v1/files/{quote(path)}"
    try:
        try:
            # The token goes with the read too: from here on no older holder can change the file.
            count = int(call("GET", file, headers=token)) + 1
        except HTTPError as error:
            if error.code != 404:
                raise
            count = 1
        # 409 means that the lease was lost and nothing was written. 504 means that it may have been.
        call("PUT", file, str(count).encode(), token | {"Content-Type": "text/plain"})
        return count
    finally:
        try:
            call("POST", f"{server}/v1/leases/release", headers=token)
        except OSError:
            pass  # The lease runs out by itself.


if __name__ == "__main__":
    print(increment(sys.argv[1], sys.argv[2]))
