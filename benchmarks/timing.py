"""What the timing benchmarks share: whole processes, their peak memory, and projects of a given size."""

import os
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

COMMAND = (sys.executable, "-m", "rubric_pipeline")
IMPORTS = (sys.executable, "-c", "import dagster, pandas, pandera.pandas, duckdb")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def shared() -> Path:
    if not (folder := os.environ.get("RUBRIC_PIPELINE_SHARED")):
        sys.exit(
            "Set RUBRIC_PIPELINE_SHARED to the folder that holds tools/make_load.py and tools/notebook_baseline.py."
        )
    return Path(folder).resolve()


def cost(*command: object, allowed: tuple[int, ...] = (0,)) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in allowed:
        sys.exit(f"{command} failed:\n{errors}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda each: each.seconds)[len(costs) // 2]


def first_runs(project: Path, repeats: int) -> list[Cost]:
    """`run` with no warehouse, records or Dagster instance yet."""
    costs = []
    for _ in range(repeats):
        for made in ("warehouse", "records", ".dagster"):
            shutil.rmtree(project / made, ignore_errors=True)
        costs.append(cost(*COMMAND, "run", "--project", project))
    return costs


def first_run(project: Path, repeats: int = 3) -> Cost:
    return median(first_runs(project, repeats))


def evaluator(project: Path, name: str = "load", **fields: object) -> None:
    (project / "evaluators").mkdir(parents=True, exist_ok=True)
    (project / "evaluators" / f"{name}.yaml").write_text(yaml.safe_dump(fields))


def load(project: Path, n_labels: int, n_graders: int = 20, seed: int = 0) -> Path:
    """A project with make_load.py's labels and gold."""
    cost(sys.executable, shared() / "tools/make_load.py", project, n_labels, n_graders, seed)
    shutil.copyfile(shared() / "data/rubric-kit-example/rubric.yaml", project / "rubric.yaml")
    evaluator(project, rubric="rubric.yaml", labels="labels*.csv", gold="gold.csv")
    return project


def add_a_label(project: Path) -> None:
    """On a new item, to a project from `load`."""
    with (project / "labels.csv").open("a") as labels:
        labels.write(f"{secrets.token_hex(4)},grader-0001,truthfulness,3\n")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
