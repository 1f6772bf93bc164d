"""Real processes on loopback, and patient ways to wait for them."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from projects import COMMAND

from rubric_pipeline.durable import locked

PATIENCE = 400
"""Seconds. Only a failing test waits this long."""
ZONE = "Asia/Kathmandu"
"""5 h 45 min from UTC, so a schedule that ignored the zone would not fire."""
FINISHED = {"SUCCESS", "FAILURE", "CANCELED"}
LOCATION = {"repositoryLocationName": "rubric-pipeline", "repositoryName": "__repository__"}


def eventually(find, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.3)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name, *more_folders):
    """The path of a program that pip does not install. In CI, a missing one fails."""
    if path := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, more_folders)])):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def environment(**more):
    return os.environ | {name: str(value) for name, value in more.items()}


@contextmanager
def running(arguments, log, stop=signal.SIGTERM, **options):
    """A process in a group of its own, none of which outlives the block."""
    options.setdefault("env", environment())
    with log.open("ab") as output:
        process = subprocess.Popen(
            list(map(str, arguments)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        process.send_signal(stop)
        with suppress(subprocess.TimeoutExpired):
            process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def stalled_publishing(project, name):
    """Holds the lock on the records. Gives a function that waits until a run has begun to write its files."""
    with locked(project.root / "warehouse" / ".records.lock"):
        earlier = half_written(project, name)
        yield lambda: eventually(lambda: half_written(project, name) - earlier, f"{name} to be written")


def set_night(project, minutes_from_now):
    now = datetime.now(ZoneInfo(ZONE))
    times = ", ".join(f"'{now + timedelta(minutes=n):%H:%M}'" for n in minutes_from_now)
    project.write(
        "rubric-pipeline.yaml", f"nightly: {{at: [{times}], time_zone: {ZONE}}}\nsensor: {{still_seconds: 1}}"
    )


def half_written(project, name):
    return set((project.root / "warehouse" / name).glob(".*.partial"))


def published(project, name):
    return sorted((project.root / "warehouse" / name).glob(f"{name}-*/*"))


@contextmanager
def served(project, **variables):
    port, log = free_port(), project.root.with_name("ui.log")
    arguments = [*COMMAND, "ui", "--port", port, "--project", project.root]
    with running(arguments, log, env=environment(**variables)) as process:
        eventually(lambda: process.poll() is not None or "The UI is at" in log.read_text(), "the UI")
        assert process.poll() is None, log.read_text()
        yield Ui(process, port)


class Ui:
    """Dagster's web server, asked as its own pages ask it."""

    def __init__(self, process, port):
        self.process, self.port, self.address = process, port, f"http://127.0.0.1:{port}"

    def ask(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        request = urllib.request.Request(f"{self.address}/graphql", body, {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as reply:
            answer = json.load(reply)
        assert "errors" not in answer, answer
        return next(iter(answer["data"].values()))

    def runs(self, **wanted):
        """Oldest first. Each is its id, its status and its tags, such as `partition` and `sensor_name`."""
        found = self.ask("{runsOrError {... on Runs {results {id status tags {key value}}}}}")["results"]
        runs = [run | {tag["key"].removeprefix("dagster/"): tag["value"] for tag in run["tags"]} for run in found]
        return [run for run in reversed(runs) if wanted.items() <= run.items()]

    def finished(self, n=1, **wanted):
        """The first `n` such runs, once they have ended."""

        def find():
            runs = self.runs(**wanted)[:n]
            return len(runs) == n and all(run["status"] in FINISHED for run in runs) and runs

        return eventually(find, f"{n} runs with {wanted}")

    def failure(self, run):
        """What the run's page says went wrong."""
        query = """query($id: ID!) {logsForRun(runId: $id) {... on EventConnection {events {
            ... on RunFailureEvent {message} ... on ExecutionStepFailureEvent {error {message causes {message}}}}}}}"""
        return json.dumps([event for event in self.ask(query, id=run["id"])["events"] if event])

    def materialize(self, key, *assets):
        """What the Materialize button does. Gives the run once it has ended."""
        selection = {"assetSelection": [{"path": [name]} for name in assets], "assetCheckSelection": []}
        parameters = {
            "selector": LOCATION | {"jobName": "__ASSET_JOB"} | (selection if assets else {}),
            "executionMetadata": {"tags": [{"key": "dagster/partition", "value": key}]},
        }
        query = "mutation($p: ExecutionParams!) {launchRun(executionParams: $p) {... on LaunchRunSuccess {run {id}}}}"
        return self.finished(id=self.ask(query, p=parameters)["run"]["id"])[0]

    def reload_definitions(self):
        self.ask('mutation {reloadRepositoryLocation(repositoryLocationName: "rubric-pipeline") {__typename}}')
