"""A run started from the UI, and the sensor's ticks, on a real daemon. It is driven as the tests drive it."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from options import SEED
from timing import COMMAND, add_a_label, cost, load, row

sys.path.append(str(Path(__file__).parent.with_name("tests")))
from operation.processes import LOCATION, Ui, served
from projects import Folder

TICKS = """query($s: SensorSelector!) {sensorOrError(sensorSelector: $s) {... on Sensor {sensorState {
    ticks(limit: 100) {timestamp endTimestamp runIds}}}}}"""


def launched(ui: Ui, project: Folder, key: str) -> float:
    """From the request that the Materialize button sends, to the run's end."""
    add_a_label(project.root)
    started = time.perf_counter()
    assert ui.materialize(key)["status"] == "SUCCESS"
    return time.perf_counter() - started


def measure(folder: Path, n_labels: int) -> list[str]:
    project = Folder(load(folder / "project", n_labels, seed=SEED))
    cost(*COMMAND, "run", "--project", project.root)
    project.write("rubric-pipeline.yaml", "sensor: {still_seconds: 3600}")
    with served(project) as ui:
        runs = [launched(ui, project, project.current("load").parent.name) for _ in range(3)]
        project.write("rubric-pipeline.yaml", "sensor: {still_seconds: 1}")
        add_a_label(project.root)
        ui.finished(sensor_name="changed_files")
        ticks = ui.ask(TICKS, s=LOCATION | {"sensorName": "changed_files"})["sensorState"]["ticks"]
    seconds = [
        (bool(tick["runIds"]), tick["endTimestamp"] - tick["timestamp"]) for tick in ticks if tick["endTimestamp"]
    ]
    idle, busy = ([taken for has_run, taken in seconds if has_run == wanted] for wanted in (False, True))
    return [f"{statistics.median(each):.2f} s" for each in (runs, idle, busy)]


if __name__ == "__main__":
    print(f"Seed {SEED}\n\n| interface | 2,000 labels | a million labels |\n| --- | --- | --- |")
    columns = [["a run from the UI", "a sensor's tick, with nothing to do", "a tick that requests a run"]]
    for size in (2000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(measure(Path(scratch), size))
    for cells in zip(*columns, strict=True):
        row(*cells)
