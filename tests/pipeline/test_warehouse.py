"""What is published, and how training jobs read it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from projects import Folder, cli, cli_process, graded, query, true_scores

from rubric_pipeline import read_gated_scores

FORMAT_1 = Path(__file__).parent / "format-1"


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_unchanged_run_publishes_and_records_nothing(project):
    project.released()
    project.run()
    files = [sorted((project.root / name).rglob("*")) for name in ("warehouse", "records")]
    (project.root / "labels.csv").touch()
    project.rubric("style", "truth")
    assert "up to date" in project.run().stdout
    assert [sorted((project.root / name).rglob("*")) for name in ("warehouse", "records")] == files


def test_status_says_why_a_run_is_out_of_date(project):
    truth = project.released()
    assert "No run is published" in project.cli("status", status=3).stdout
    project.run()
    project.gold(truth[:250])
    (state,) = json.loads(project.cli("status", "--json", status=3).stdout)
    assert (state["status"], state["out_of_date_reasons"]) == ("released", ["The gold changed since the run."])


def test_every_table_has_the_key_and_no_nan(project):
    project.rubric()
    project.labels([("i", "a", "truth", 4)])
    project.evaluator()
    project.run()
    columns = project.sql("SELECT table_name, column_name, data_type FROM information_schema.columns")
    assert {table for table, name, _ in columns if name == "config_key"} == {table for table, _, _ in columns}
    for table, name, kind in columns:
        if kind == "DOUBLE" and table != "gated_scores":
            assert project.one(f'SELECT count(*) FROM {table} WHERE isnan("{name}")') == 0


def test_a_large_run_reads_as_a_small_one_does(project):
    truth = true_scores(26_000)
    rows = graded(truth, "ab")
    project.rubric()
    project.labels(rows)
    project.gold(truth[:400])
    project.evaluator(gold="gold.csv")
    project.run()
    assert sorted(project.sql("SELECT item_id, grader_id, dimension, score FROM labels")) == sorted(rows)
    assert project.sql("SELECT count(DISTINCT item_id), count(*), max(len(gates)) FROM grader_scores") == [
        (26_000, 52_000, 0)
    ]
    assert project.one("SELECT max(item_id) FROM consensus WHERE basis = 'graders'") == truth[-1][0]
    assert len(read_gated_scores("panel", project.root)) == 25_800


def test_a_reader_keeps_its_snapshot_and_can_pin_a_run(project):
    truth = project.released()
    project.run()
    first = project.current()
    with duckdb.connect(str(project.root / "warehouse/panel/current/results.duckdb"), read_only=True) as reader:
        project.labels(graded([*truth, ("new", "truth", 5), ("new", "style", 5)]))
        project.run()
        assert reader.execute("SELECT count(*) FROM gated_scores").fetchall() == [(80,)]
    sizes = [len(read_gated_scores("panel", project.root, run)) for run in (None, first.name, project.key())]
    assert sizes == [81, 80, 81]


@pytest.mark.parametrize(
    ("name", "read"),
    [("out.parquet", pd.read_parquet), ("out.csv", pd.read_csv), ("out.jsonl", lambda p: pd.read_json(p, lines=True))],
)
def test_export(project, name, read):
    project.released()
    project.run()
    project.cli("export", "panel", "--out", project.root / name)
    columns = ["config_key", "item_id", "overall", "status"]
    assert (
        read(project.root / name)[columns].values.tolist()
        == read_gated_scores("panel", project.root)[columns].values.tolist()
    )


def test_export_never_writes_over_an_input(project):
    project.released()
    project.run()
    assert "inputs" in project.cli("export", "panel", "--out", project.root / "gold.csv", status=1).stderr


def test_an_exported_id_is_no_formula(project):
    truth = project.released()
    project.labels(graded([*truth, ("=1+1", "truth", 5), ("=1+1", "style", 5)]))
    project.run()
    project.cli("export", "panel", "--out", project.root / "out.csv")
    assert pd.read_csv(project.root / "out.csv")["item_id"][0] == "'=1+1"


def test_reading_scores_does_not_load_dagster(project):
    project.released()
    project.run()
    scores = f"rubric_pipeline.read_gated_scores('panel', {str(project.root)!r})"
    assert python(f"import rubric_pipeline, sys; print(len({scores}), 'dagster' in sys.modules)") == "80 False\n"


def test_prune_keeps_current_and_signed_runs_and_all_records(project):
    truth = project.released(n_gold=12)
    runs = []
    for n in range(5):
        project.labels(graded(truth[: 300 + 2 * n]))
        project.run()
        runs.append(project.current())
        if n == 1:
            project.cli("sign-off", "panel", "--by", "lead", "--reason", "pilot")
            runs.append(project.current())
            project.evaluator(gold="gold.csv", release={"min_items": 31})
    records = sorted((project.root / "records").rglob("*"))
    project.cli("prune", "--keep", "1", "--dry-run")
    assert all(run.exists() for run in runs)
    project.cli("prune", "--keep", "1")
    assert [run.exists() for run in runs] == [False, True, True, False, False, True]
    assert sorted((project.root / "records").rglob("*")) == records


@pytest.mark.parametrize("keeps_links", [True, False])
def test_a_copied_project_reads_and_runs(project, tmp_path, keeps_links):
    truth = project.released()
    project.run()
    copy = Folder(
        shutil.copytree(
            project.root, tmp_path / "copy", symlinks=keeps_links, ignore=shutil.ignore_patterns(".dagster")
        )
    )
    shutil.rmtree(project.root)
    assert len(read_gated_scores("panel", copy.root)) == 80
    copy.labels(graded(truth[:-2]))
    copy.run()
    assert len(read_gated_scores("panel", copy.root)) == 79


def test_a_run_opens_in_duckdb_1_1(project):
    if not (folder := os.environ.get("RUBRIC_PIPELINE_OLD_DUCKDB")):
        pytest.skip("set RUBRIC_PIPELINE_OLD_DUCKDB to a folder that DuckDB 1.1 is installed in")
    project.released(n_items=26_000)
    project.evaluator("held")
    project.run()
    code = f"""
import duckdb
print(duckdb.__version__[:3])
for name in ("panel", "held"):
    connection = duckdb.connect({str(project.root)!r} + f"/warehouse/{{name}}/current/results.duckdb", read_only=True)
    for (table,) in connection.execute("SHOW TABLES").fetchall():
        try:
            connection.execute(f"FROM {{table}}").fetchall()
        except duckdb.Error as error:
            print(name, table, "is held" in str(error))
    print(connection.execute("SELECT count(*) FROM labels").fetchall())
"""
    assert python(code, PYTHONPATH=folder).splitlines() == [
        "1.1",
        "[(156000,)]",
        "held gated_scores True",
        "[(156000,)]",
    ]


def test_what_format_1_stored_opens_whole_and_counts_the_same(tmp_path):
    """The fixture has a first round, a rewording of `style`, a second round appended, and a sign-off."""
    old = Folder(shutil.copytree(FORMAT_1, tmp_path / "old", symlinks=True))
    stored = old.current()
    tables = {name: query(stored, f"FROM {name}") for (name,) in query(stored, "SHOW TABLES")}
    assert len(read_gated_scores("panel", old.root)) == len(tables["gated_scores"]) > 0
    assert old.key() == stored.parent.name

    old.evaluator(gold="gold.csv", max_invalid_share=0.01)
    old.run()
    assert old.current() != stored
    for sql in (
        "SELECT item_id, grader_id, dimension, score FROM labels",
        "SELECT file, line, reason FROM excluded_labels",
    ):
        assert sorted(old.sql(sql)) == sorted(query(stored, sql)) != []
    assert old.sql("SELECT status, is_signed_off, previous_run_id FROM run") == [("released", True, stored.name)]


def test_usage_and_bad_input_have_their_exit_statuses(tmp_path):
    assert cli_process("export").returncode == 2
    failed = cli_process("run", cwd=tmp_path)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "rubric-pipeline init" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_init_never_writes_over_a_file(tmp_path):
    Folder(tmp_path).write("evaluators/panel.yaml", "mine")
    assert "never writes over" in cli("init", tmp_path, status=1).stderr
    assert [path.name for path in tmp_path.rglob("*.*")] == ["panel.yaml"]
