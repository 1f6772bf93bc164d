"""Kills, runs at once, a full disk and a changing input, each with real processes."""

import random
import resource
import signal
import socket
import subprocess
import sys

import pytest
from operation.processes import PATIENCE, eventually, half_written, published, running, stalled_publishing
from projects import COMMAND, REPOSITORY, cli_process, graded, true_scores

from rubric_pipeline.durable import locked


def run_of(project, name, log):
    return running([*COMMAND, "run", name, "--project", project.root], log)


def test_killed_runs_tear_no_read_and_lose_nothing():
    benchmark = [sys.executable, REPOSITORY / "benchmarks" / "kills.py", "--kills", "3"]
    result = subprocess.run(benchmark, capture_output=True, text=True, timeout=3 * PATIENCE)
    assert result.returncode == 0, result.stderr
    assert "3 kills" in result.stdout


def test_runs_at_once_in_a_new_project_all_succeed(project, tmp_path):
    project.released()
    project.evaluator("other", gold="gold.csv", min_graders=2)
    logs = [tmp_path / f"{number}.log" for number in range(3)]
    with run_of(project, "panel", logs[0]) as a, run_of(project, "panel", logs[1]) as b:  # noqa: SIM117
        with run_of(project, "other", logs[2]) as c:
            # Both evaluators are then in the midst of publishing together.
            with stalled_publishing(project, "panel"):
                eventually(lambda: half_written(project, "panel") and half_written(project, "other"), "both runs")
                eventually(lambda: "waiting for another run" in logs[0].read_text() + logs[1].read_text(), "a wait")
            assert [process.wait(PATIENCE) for process in (a, b, c)] == [0, 0, 0]
    assert [len(published(project, name)) for name in ("panel", "other")] == [1, 1]
    index = (project.root / "warehouse" / "index.html").read_text()
    assert all(project.current(name).name in index for name in ("panel", "other"))
    project.cli("status")


@pytest.mark.parametrize(("limit", "place"), [(20_000, ".dagster"), (6_000_000, "results.duckdb")])
def test_a_full_disk_is_a_clear_error_and_the_last_run_stays(project, limit, place):
    """No file may grow past `limit` bytes, which stops either Dagster's log or the run's own tables."""
    project.released()
    project.run()
    last = project.current()
    rows = graded(true_scores(3_000))
    noise = random.Random(0)
    project.labels([(*row, noise.randbytes(500).hex()) for row in rows], "note")
    full = cli_process(
        "run", "--project", project.root, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert (full.returncode, "Traceback" in full.stderr) == (1, False), full.stderr
    assert place in full.stderr
    assert "free space" in full.stderr
    assert published(project, "panel") == [last] == [project.current()]
    assert not half_written(project, "panel")
    project.run()
    assert project.one("SELECT count(*) FROM labels") == len(rows)


@pytest.mark.parametrize("change", ["grows", "is removed"])
def test_an_input_that_changes_after_it_was_digested_stops_the_run(project, tmp_path, change):
    project.released()
    log, labels = tmp_path / "run.log", project.root / "labels.csv"
    # A run opens Dagster's instance after it has digested its inputs, and before it reads them.
    with run_of(project, "panel", log) as process:
        with locked(project.root / ".dagster" / ".lock"):
            eventually(lambda: "running" in log.read_text(), "the digests")
            if change == "grows":
                project.labels(graded(true_scores(201)))
            else:
                labels.unlink()
        assert process.wait(PATIENCE) == 1
    assert "labels.csv" in log.read_text()
    assert ("changed while it was being read" in log.read_text()) == (change == "grows")
    assert "Traceback" not in log.read_text()
    assert not published(project, "panel")
    assert not list(project.root.glob("records/*/*"))


def test_an_input_that_changes_after_it_was_read_gives_a_whole_run_of_the_old_rows(project, tmp_path):
    project.released()
    with run_of(project, "panel", tmp_path / "run.log") as process:
        with stalled_publishing(project, "panel") as wait:
            wait()
            project.labels(graded(true_scores(201)))
        assert process.wait(PATIENCE) == 0
    assert project.one("SELECT count(*) FROM labels") == 1200
    assert "The labels changed since the run." in project.cli("status", status=3).stdout


def test_ctrl_c_ends_a_run_quietly_and_leaves_nothing(project, tmp_path):
    project.released()
    log = tmp_path / "run.log"
    with stalled_publishing(project, "panel") as wait, run_of(project, "panel", log) as process:
        (folder,) = wait()
        eventually((folder / "summary.json").exists, "the tables to be written")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 1
    assert "Traceback" not in log.read_text()
    assert not published(project, "panel") and not half_written(project, "panel")


def test_ui_refuses_a_port_that_is_in_use(project):
    project.released()
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "Choose another with --port" in project.cli("ui", "--port", server.getsockname()[1], status=1).stderr


def test_a_mistake_in_dagsters_settings_is_a_clear_error(project):
    project.released()
    project.write(".dagster/dagster.yaml", "telemtry: {enabled: false}")
    assert 'dagster.yaml: Received unexpected config entry "telemtry"' in project.run(status=1).stderr
