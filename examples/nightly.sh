#!/bin/sh
# A job that runs once a night, however many hosts have this line in their crontab:
#
#   0 2 * * * FENCEGATE_URL=http://127.0.0.1:7400 /usr/local/bin/nightly.sh
#
# After a success, jobs/nightly stays blocked until 20 hours after the start, so a host whose clock is late does not run
# the job again. After a failure it is free for a retry. The report is locked only while the job runs.

fencegate run --lock jobs/nightly --lock reports/nightly.txt --keep-for 20h --max-hold 2h -- \
  fencegate put reports/nightly.txt -- sh -c 'echo "Report made under token $FENCEGATE_TOKEN_NUMBER"'
status=$?

# 75 means that another host has done the job, or is doing it and will report its own failure.
[ $status -eq 75 ] || exit $status
