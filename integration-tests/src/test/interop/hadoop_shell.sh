#!/bin/sh
# Puts two files into a new folder, and moves and deletes folders, empty ones too. Usage: hadoop_shell.sh FOLDER_URL
set -eu

fs() { java -XX:TieredStopAtLevel=1 org.apache.hadoop.fs.FsShell "$@"; }

echo first >one
echo second >two
fs -mkdir -p "$1/inbox" "$1/done" "$1/old/empty" "$1/old/gone/deep"
fs -put -f one "$1/inbox"
fs -put -f two "$1/inbox"
fs -mv "$1/inbox" "$1/old" "$1/done"
fs -cat "$1/done/inbox/*"
fs -rm -r "$1/done/old/gone" "$1/done/inbox/one" >&2
fs -ls -R -C "$1" | sed "s|^$1/||"
