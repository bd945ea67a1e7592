#!/bin/sh
# Changes files without changing their sizes or times, on either side, so that only their MD5s can tell.
set -eu
remote=:s3:${ROOT}site

# Each file starts with the word. The large ones go in parts.
write() {
  for name in rclone put; do
    echo "$2" >"$1/$name-small"
    { echo "$2" && seq 2000000; } >"$1/$name-large"
  done
  touch -t 202001010000 "$1"/*
}
put() { for name in put-small put-large; do fencegate put "site/$name" "$1/$name" >&2; done; }
check() { rclone check --combined - "$1" "$remote" 2>log | LC_ALL=C sort | xargs; }
export RCLONE_S3_UPLOAD_CUTOFF=10M

mkdir local other
write local one
rclone copy --include 'rclone-*' local "$remote"
put local
echo "uploaded: $(check local)"
echo "without a hash: $(grep -c 'could not be checked' log)"

write local two
echo "changed here: $(check local)"
rclone sync --checksum local "$remote"
echo "synced up: $(rclone cat --head 4 "$remote" | xargs)"

write other six
put other
fencegate put site/rclone-small other/rclone-small >&2
fencegate put site/rclone-large other/rclone-large >&2
echo "changed there: $(check local)"
rclone sync --checksum "$remote" local
echo "synced down: $(head -qn 1 local/* | xargs)"
