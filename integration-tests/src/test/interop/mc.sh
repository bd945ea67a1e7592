#!/bin/sh
# Mirrors a folder up and down with its attributes, and removes what has gone from it. Usage: mc.sh BUCKET/FOLDER
set -eu
export MC_HOST_gate="http://$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY@${AWS_ENDPOINT_URL#*://}"

chmod 750 source/large
echo old >source/outdated
mc mirror -a source "gate/$1" >&2
rm source/outdated
mc mirror -a --overwrite --remove source "gate/$1" >&2

mkdir back
mc mirror -a "gate/$1" back >&2
diff -r source back
echo "mode: $(stat -c %a back/large)"
