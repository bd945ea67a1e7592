#!/bin/sh
# Uploads files, changes them behind rclone's back without changing their sizes, and moves them down over the old ones.
set -eu

mkdir local
printf old >local/note
printf '{"n":1}' >local/count.json
touch -t 202001010000 local/*
rclone copy local ":s3:${ROOT}site"

printf new >new
fencegate put site/note new >&2
fencegate increment site/count.json /n >&2
rclone lsf --format ps ":s3:${ROOT}site"

rclone move ":s3:${ROOT}site" local
grep '' local/*
