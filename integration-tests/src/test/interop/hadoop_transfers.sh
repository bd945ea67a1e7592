#!/bin/sh
# Puts, renames and gets a small file, and one that is uploaded and copied in parts. Usage: hadoop_transfers.sh FOLDER_URL
set -eu

# Hadoop 3.3 does not read the endpoint from the environment.
fs() { java -XX:TieredStopAtLevel=1 org.apache.hadoop.fs.FsShell -D fs.s3a.endpoint="$AWS_ENDPOINT_URL" "$@"; }

mkdir files
echo text >files/small
seq 17000000 >files/large
fs -mkdir -p "$1"
fs -put files "$1/new"
fs -mv "$1/new" "$1/final"
fs -get "$1/final" back
cmp files/small back/small
cmp files/large back/large
echo same files
