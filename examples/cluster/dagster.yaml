# Dagster's settings for a cluster. Copy this file into DAGSTER_HOME; docs/cluster.md has the rest.
storage:
  postgres:
    postgres_url: {env: DAGSTER_POSTGRES_URL}  # postgresql+psycopg2://user:password@host/database

run_launcher:
  module: dagster_celery.launcher
  class: CeleryRunLauncher
  config:
    # Celery's workers read these two variables by themselves.
    broker: {env: CELERY_BROKER_URL}
    backend: {env: CELERY_RESULT_BACKEND}

concurrency:
  runs:
    max_concurrent_runs: 2  # the number of workers

run_monitoring:
  enabled: true
  start_timeout_seconds: 3600  # a run that no worker takes
  max_runtime_seconds: 7200  # a run that hangs, or whose machine is cut off while it holds its lock

telemetry:
  enabled: false
nux:
  enabled: false
