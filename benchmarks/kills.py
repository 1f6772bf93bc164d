"""Kills runs with SIGKILL while a reader loops, and checks that nothing is torn, blocked or lost.

    python benchmarks/kills.py [--kills 50] [--seed 0]

Runs are forked from a process that has loaded the package, so that no kill is spent on imports. Exits 1 on any fault.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import duckdb

from rubric_pipeline.commands.main import main as command

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["rubric_pipeline.commands.main", "rubric_pipeline.assets.execute"])
RUN_FILES = {"results.duckdb", "report.md", "report.html", "summary.json", "disputes.jsonl", "queue.csv"}
AIMS = ("writing the run", "recording it", "creating the instance", "anywhere", "swapping the link")


def run_command(*arguments: str) -> None:
    os.environ.pop("DAGSTER_HOME", None)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    command(list(arguments))


def start(*arguments: object) -> Any:
    process = FORKS.Process(target=run_command, args=tuple(map(str, arguments)))
    process.start()
    return process


def read_for_ever(current: Path, stop: Any, results: Any) -> None:
    """Reads as a training job would, and compares the tables with what the run says of itself."""
    n_reads, longest, faults = 0, 0.0, []
    while not stop.wait(0.02):
        began = time.perf_counter()
        try:
            folder = current.resolve(strict=True)
            with duckdb.connect(str(folder / "results.duckdb"), read_only=True) as connection:
                ((run_id, is_whole),) = connection.execute(
                    "SELECT run_id, n_labels = (SELECT count(*) FROM labels) "
                    "AND n_gated = (SELECT count(*) FROM gated_scores) FROM run"
                ).fetchall()
            summary = json.loads((folder / "summary.json").read_bytes())
            if not (is_whole and summary["run_id"] == run_id and {path.name for path in folder.iterdir()} >= RUN_FILES):
                faults.append(f"a torn read of {folder.name}")
        except (duckdb.Error, OSError, ValueError) as error:
            faults.append(f"a failed read: {error}")
        n_reads, longest = n_reads + 1, max(longest, time.perf_counter() - began)
    results.put((n_reads, longest, faults))


class Trial:
    def __init__(self, root: Path, seed: int) -> None:
        self.root, self.random, self.items = root, random.Random(seed), count()
        self.current = root / "warehouse" / "panel" / "current"
        self.faults: list[str] = []
        start("init", root).join()
        self.seconds = self.rehearse()

    def start_run(self) -> Any:
        return start("run", "panel", "--project", self.root)

    def add_label(self) -> None:
        """So that the next run has something to publish."""
        path = self.root / "examples/data/simulated-panel-labels.csv"
        header, first = (line.split(",") for line in path.read_text().splitlines()[:2])
        first[header.index("item_id")] = f"added-{next(self.items)}"
        with path.open("a") as file:
            file.write(",".join(first) + "\n")

    def signs(self) -> dict[str, Callable[[], bool]]:
        """For each aim, what shows from outside that a run has come that far. In order."""
        panel, records = self.current.parent, self.root / "records"
        n_runs = len(list(panel.glob("panel-*/*")))
        return {
            "anywhere": lambda: True,
            "creating the instance": (self.root / ".dagster").exists,
            "computing": (self.root / ".dagster" / "dagster.yaml").exists,
            "writing the run": lambda: any(panel.glob(".*.partial")),
            "recording it": lambda: any(records.glob(".*.partial")) or len(list(panel.glob("panel-*/*"))) > n_runs,
            "swapping the link": lambda: len(list(panel.glob("panel-*/*"))) > n_runs,
        }

    def rehearse(self) -> dict[str, float]:
        """How long each stage of a whole first run takes."""
        signs, process, times = self.signs(), self.start_run(), []
        for sign in signs.values():
            wait_for(sign, process)
            times.append(time.perf_counter())
        wait_for((self.root / "warehouse" / "index.html").exists, process)
        times.append(time.perf_counter())
        process.join()
        seconds = {aim: after - before for aim, before, after in zip(signs, times, times[1:], strict=False)}
        return seconds | {"anywhere": times[-1] - times[0]}

    def kill(self, aim: str) -> str:
        """Kills one run, checks what it left and the run after it, and says how far it had come."""
        self.add_label()
        if aim == "creating the instance":
            shutil.rmtree(self.root / ".dagster")
        earlier, before = self.records(), self.current.resolve()
        sign, process = self.signs()[aim], self.start_run()
        wait_for(sign, process)
        time.sleep(self.random.uniform(0, self.seconds[aim]))
        process.kill()
        process.join()
        if process.exitcode != -signal.SIGKILL:
            return "too late"
        outcome = "published" if self.current.resolve() != before else "half written" if self.leftovers() else "clean"

        records = self.records()
        self.expect(earlier.items() <= records.items(), f"{aim}: a record was changed or lost")
        for text in records.values():
            json.loads(text)
        after = self.start_run()
        after.join()
        self.expect(after.exitcode == 0, f"{aim}: the next run failed")
        self.expect(self.current.resolve() != before, f"{aim}: the new label was never published")
        self.expect(not self.leftovers(), f"{aim}: the next run left {self.leftovers()}")
        index = (self.root / "warehouse" / "index.html").read_text()
        self.expect(self.current.resolve().name in index, f"{aim}: the index does not list the current run")
        return outcome

    def records(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in (self.root / "records").rglob("*.json")}

    def leftovers(self) -> list[str]:
        return [path.name for folder in ("warehouse", "records") for path in (self.root / folder).rglob("*.partial")]

    def expect(self, holds: bool, fault: str) -> None:
        self.faults += [] if holds else [fault]


def wait_for(sign: Callable[[], bool], process: Any) -> None:
    while not sign() and process.is_alive():
        time.sleep(0.001)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial, stop, results = Trial(Path(folder, "project").resolve(), options.seed), FORKS.Event(), FORKS.Queue()
        reader = FORKS.Process(target=read_for_ever, args=(trial.current, stop, results), daemon=True)
        reader.start()
        outcomes: Counter[tuple[str, str]] = Counter()
        for aim in islice(cycle(AIMS), options.kills):
            while (outcome := trial.kill(aim)) == "too late":
                trial.seconds[aim] /= 2
            outcomes[aim, outcome] += 1
        stop.set()
        n_reads, longest, read_faults = results.get()
        reader.join()
    for (aim, outcome), n in sorted(outcomes.items()):
        print(f"{n:3} aimed at {aim + ':':<23} {outcome}")
    faults = [*trial.faults, *read_faults]
    print(f"{outcomes.total()} kills, {n_reads:,} reads, the longest {longest:.2f} s, {len(faults)} faults")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
