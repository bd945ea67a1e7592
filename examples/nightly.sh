#!/bin/sh
# A job that runs once a night, however many hosts have this line in their crontab:
#
#   0 2 * * * FENCEGATE_URL=http://127.0.0.1:7400 /usr/local/bin/nightly.sh
#
# The name stays blocked for 20 hours after the job, so a host whose clock is late does not run it again.

fencegate run --lock jobs/nightly --lock reports/nightly.txt --keep-for 20h --max-hold 2h -- \
  sh -ec 'report="Report made under token $FENCEGATE_TOKEN_NUMBER"; echo "$report" | fencegate put reports/nightly.txt'
status=$?

# 75 means that another host has the job, which is no failure.
[ $status -eq 75 ] || exit $status
