#!/bin/sh
# Puts and gets a file in parts, and syncs a folder up and down. Usage: s3cmd.sh FOLDER_URL
set -eu

# A --host-bucket without the bucket's name in it means path style.
host=${AWS_ENDPOINT_URL#*://}
s3() { s3cmd --host "$host" --host-bucket "$host" --no-ssl "$@" 2>>warnings; }
trap 'cat warnings; cat warnings >&2' EXIT

s3 put source/large "$1/single/" >&2
s3 get "$1/single/large" large >&2
cmp source/large large

echo "first sync: $(s3 sync source/ "$1/tree/" | grep -c ^upload)"
echo "second sync: $(s3 sync source/ "$1/tree/" | grep -c ^upload)"
printf next >'source/a b/é+.txt'
echo "after a change of the same size: $(s3 sync source/ "$1/tree/" | grep -c ^upload)"

mkdir back
s3 sync "$1/tree/" back/ >&2
diff -r source back
