"""examples/cluster, with real Redis and PostgreSQL servers and two workers on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from operation.processes import (
    answers,
    environment,
    eventually,
    free_port,
    half_written,
    program,
    published,
    running,
    served,
    set_night,
    stalled_publishing,
)
from projects import REPOSITORY, Folder, cli_process, dimension, graded

pytestmark = pytest.mark.xdist_group("cluster")

EXAMPLE = REPOSITORY / "examples" / "cluster"
NAMES = ("north", "east", "south", "west")
SCRIPTS = Path(sys.executable).parent


def start_postgres(stack, logs):
    """PostgreSQL refuses to run as root."""
    initdb = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    programs, port = Path(initdb).resolve().parent, free_port()
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    user = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
    if user:
        shutil.chown(folder, "nobody")
    subprocess.run([initdb, "-D", folder, "-U", "dagster", "-A", "trust", "-E", "UTF8", "-N"], check=True, **user)
    server = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
    stack.enter_context(running(server, logs / "postgres.log", stop=signal.SIGQUIT, **user))
    is_ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "dagster", "-d", "postgres"]
    eventually(lambda: subprocess.run(is_ready).returncode == 0, "PostgreSQL")
    return f"postgresql+psycopg2://dagster@127.0.0.1:{port}/postgres"


def start_redis(stack, logs):
    port = free_port()
    server = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", logs]
    stack.enter_context(running(server, logs / "redis.log"))
    eventually(lambda: answers(port), "Redis")
    return f"redis://127.0.0.1:{port}/0"


def four_evaluators(root):
    project = Folder(root)
    truth = project.released()
    (project.root / "evaluators" / "panel.yaml").unlink()
    for seed, name in enumerate(NAMES):
        project.labels(graded(truth, seed=seed), name=f"{name}.csv")
        project.evaluator(name, labels=f"{name}.csv", gold="gold.csv")
    return project


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    program("dagster-celery", SCRIPTS)
    logs = tmp_path_factory.mktemp("cluster")
    project = four_evaluators(logs / "project")
    set_night(project, [720])
    project.write(".dagster/dagster.yaml", (EXAMPLE / "dagster.yaml").read_text())
    with ExitStack() as stack:
        redis = start_redis(stack, logs)
        variables = {
            "RUBRIC_PIPELINE_PROJECT": project.root,
            "DAGSTER_HOME": project.root / ".dagster",
            "DAGSTER_POSTGRES_URL": start_postgres(stack, logs),
            "CELERY_BROKER_URL": redis,
            "CELERY_RESULT_BACKEND": redis,
            "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
        }
        workers = {}
        for name in ("first", "second"):
            log, command = logs / f"{name}.log", [EXAMPLE / "worker.sh", "--hostname", name]
            workers[log] = stack.enter_context(running(command, log, env=environment(**variables), cwd=logs))
        eventually(lambda: all(" ready." in log.read_text() for log in workers), "the workers")
        ui = stack.enter_context(served(project, **variables))
        first_runs = ui.finished(len(NAMES), sensor_name="changed_files")
        yield SimpleNamespace(project=project, ui=ui, workers=workers, first_runs=first_runs, variables=variables)


def worker_of(cluster, run):
    (worker,) = (each for log, each in cluster.workers.items() if run["dagster-celery/task_id"] in log.read_text())
    return worker


def tables_of(folder):
    """Every table, less what says when the run was made."""
    columns = "COLUMNS(lambda c: c NOT IN ('run_id', 'created_at'))"
    with duckdb.connect(str(folder / "results.duckdb"), read_only=True) as run:
        names = [name for (name,) in run.execute("SHOW TABLES").fetchall()]
        return {name: run.execute(f'SELECT {columns} FROM "{name}" ORDER BY ALL').fetchall() for name in names}


def test_four_partitions_spread_over_both_workers_give_a_local_runs_tables(cluster, tmp_path):
    assert [run["status"] for run in cluster.first_runs] == ["SUCCESS"] * 4
    assert len({worker_of(cluster, run).pid for run in cluster.first_runs}) == 2
    local = four_evaluators(tmp_path / "local")
    local.run()
    for name in NAMES:
        tables = tables_of(cluster.project.current(name))
        assert len(tables["labels"]) == 1200
        assert tables == tables_of(local.current(name))


def test_a_killed_workers_run_fails_publishes_nothing_and_succeeds_when_run_again(cluster):
    project, ui = cluster.project, cluster.ui
    key, before = project.key("north"), published(project, "north")
    with stalled_publishing(project, "north") as wait:
        with (project.root / "north.csv").open("a") as file:
            file.write("new-item,a,truth,4\n")
        wait()
        run = ui.runs(partition=key)[-1]
        os.killpg(worker_of(cluster, run).pid, signal.SIGKILL)
    assert ui.finished(id=run["id"])[0]["status"] == "FAILURE"
    assert published(project, "north") == before == [project.current("north")]

    assert ui.materialize(key)["status"] == "SUCCESS"
    assert project.one("SELECT count(*) FROM labels WHERE item_id = 'new-item'", "north") == 1
    assert not half_written(project, "north")


def test_a_run_from_the_command_line_is_logged_in_postgresql(cluster):
    # A rewording, which the sensor leaves for a person.
    cluster.project.rubric(dimension("truth") | {"question": "Is it so?"}, "style")
    result = cli_process("run", "south", env=environment(**cluster.variables))
    assert result.returncode == 0, result.stderr
    (run,) = cluster.ui.runs(partition=cluster.project.key("south"))
    assert (run["status"], "dagster-celery/task_id" in run) == ("SUCCESS", False)
