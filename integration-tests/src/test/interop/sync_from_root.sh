#!/bin/sh
# Mirrors more than the key may list. A listing that left the rest out would make these tools delete the local copies.
set -eu

attempt() {
  rm -rf local
  mkdir -p local/other
  echo copy >local/other/file
  if "$@" local >&2; then result=succeeded; else result=failed; fi
  echo "$1 $result, and left: $(find local -path '*/other/*' -type f)"
}

for above in "${ROOT%%/*}/" "$ROOT"; do
  attempt aws s3 sync --delete "s3://$above"
  attempt rclone sync ":s3:$above"
done
