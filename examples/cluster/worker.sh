#!/bin/sh
# Starts one worker, which takes one run at a time. Arguments go to `celery worker`.
set -eu
: "${RUBRIC_PIPELINE_PROJECT:?}" "${DAGSTER_HOME:?}" "${DAGSTER_POSTGRES_URL:?}"
: "${CELERY_BROKER_URL:?}" "${CELERY_RESULT_BACKEND:?}"

# A new process for each run gives its memory back. Without prefetching, no run waits behind a busy or dead worker.
exec celery --app dagster_celery.app worker \
    --concurrency 1 --max-tasks-per-child 1 --disable-prefetch --loglevel INFO "$@"
