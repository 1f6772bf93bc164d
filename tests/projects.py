"""Small projects on disk, driven through the commands."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import yaml
from click.testing import CliRunner

from rubric_pipeline.commands.main import main

REPOSITORY = Path(__file__).parent.parent
HEADER = ("item_id", "grader_id", "dimension", "score")
COMMAND = (sys.executable, "-m", "rubric_pipeline")


def cli(*arguments, status=0):
    """Runs a command in this process, which saves loading Dagster again. A traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def cli_process(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def query(folder, sql):
    with duckdb.connect(str((Path(folder) / "results.duckdb").resolve()), read_only=True) as connection:
        return connection.execute(sql).fetchall()


def dimension(key, scale=(1, 2, 3, 4, 5), **more):
    ends = scale.values() if isinstance(scale, dict) else scale
    anchors = {point: f"{key} at level {point}" for point in ends}
    return {"key": key, "question": f"How is its {key}?", "scale": scale, "anchors": anchors, **more}


def rubric(*dimensions, **more):
    """Dimensions are keys, or what `dimension` gives."""
    listed = [dimension(each) if isinstance(each, str) else each for each in dimensions or ("truth", "style")]
    return {"name": "quality", "version": "1", "overall_scale": [1, 2, 3, 4, 5], "dimensions": listed, **more}


def gate(key, at_or_below=2, cap=2):
    return {"dimension": key, "at_or_below": at_or_below, "caps_overall_at": cap}


def true_scores(n_items, seed=0, dimensions=("truth", "style")):
    """Gold rows. An item is as good on every dimension, so that about as many are accepted as rejected."""
    quality = np.random.default_rng(seed).choice([1, 2, 4, 5], n_items)
    return [(f"i{item:05d}", key, int(score)) for item, score in enumerate(quality) for key in dimensions]


def graded(gold, graders=("a", "b", "c"), slips=0.1, seed=0):
    """Simulated label rows, in which each grader slips by a point now and then, but never across the middle."""
    rng, slipped = np.random.default_rng(seed), {1: 2, 2: 1, 3: 3, 4: 5, 5: 4}
    return [
        (item, grader, key, slipped[score] if rng.random() < slips else score)
        for item, key, score in gold
        for grader in graders
    ]


class Folder:
    """A project folder. Its evaluator is `panel` unless another is named."""

    def __init__(self, root):
        self.root = Path(root)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def rubric(self, *dimensions, **more):
        return self.write("rubrics/rubric.yaml", yaml.safe_dump(rubric(*dimensions, **more), sort_keys=False))

    def evaluator(self, name="panel", **fields):
        """A field given as None is left out."""
        fields = {"rubric": "rubrics/rubric.yaml", "labels": "labels.csv"} | fields
        return self.write(f"evaluators/{name}.yaml", yaml.safe_dump({k: v for k, v in fields.items() if v is not None}))

    def table(self, name, rows, header=HEADER):
        path = self.write(name, "")
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([header, *rows])
        return path

    def labels(self, rows, *more_columns, name="labels.csv"):
        return self.table(name, rows, (*HEADER, *more_columns))

    def gold(self, rows, name="gold.csv"):
        return self.table(name, rows, ("item_id", "dimension", "score"))

    def released(self, n_items=200, n_gold=120):
        """A careful panel with enough gold. Returns the true scores."""
        truth = true_scores(n_items)
        self.rubric()
        self.labels(graded(truth))
        self.gold(truth[: 2 * n_gold])
        self.evaluator(gold="gold.csv")
        return truth

    def cli(self, *arguments, status=0):
        return cli(*arguments, "--project", self.root, status=status)

    def run(self, *names, status=0):
        return self.cli("run", *names, status=status)

    def current(self, name="panel"):
        return (self.root / "warehouse" / name / "current").resolve()

    def sql(self, sql, name="panel"):
        return query(self.current(name), sql)

    def one(self, sql, name="panel"):
        ((value,),) = self.sql(sql, name)
        return value

    def key(self, name="panel"):
        """The present configuration's key, whether or not it has been run."""
        result = CliRunner().invoke(main, ["status", name, "--json", "--project", str(self.root)])
        return json.loads(result.stdout)[0]["present_key"]

    def failed_rules(self, name="panel"):
        return {rule for (rule,) in self.sql("SELECT rule FROM release_checks WHERE NOT passed", name)}

    def reasons(self, name="panel"):
        """How many label rows were set aside, by reason."""
        return dict(self.sql("SELECT reason, count(*) FROM excluded_labels WHERE input = 'labels' GROUP BY 1", name))
