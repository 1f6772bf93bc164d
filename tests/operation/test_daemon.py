"""`rubric-pipeline ui` on the example project. One daemon serves all of these, in order."""

import os
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from operation.processes import (
    PATIENCE,
    answers,
    eventually,
    half_written,
    program,
    published,
    running,
    served,
    set_night,
    stalled_publishing,
)
from playwright.sync_api import expect, sync_playwright
from projects import COMMAND, Folder, cli, cli_process

pytestmark = pytest.mark.xdist_group("daemon")

PICTURE = os.environ.get("RUBRIC_PIPELINE_SCREENSHOT")
OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """Both evaluators have run. Then the panel got a label, and as many runs of it as the queue allows were killed."""
    project = Folder(tmp_path_factory.mktemp("daemon") / "project")
    cli("init", project.root)
    project.run()
    project.first_keys = {name: project.key(name) for name in ("panel", "judge")}
    labels = project.root / "examples/data/simulated-panel-labels.csv"
    append(labels, "new-item," + labels.read_text().splitlines()[1].partition(",")[2] + "\n")
    for _ in range(2):
        command = [*COMMAND, "run", "panel", "--project", project.root]
        with (
            stalled_publishing(project, "panel") as wait,
            running(command, project.root.with_name("killed.log"), stop=signal.SIGKILL),
        ):
            wait()
    set_night(project, [720])
    # A project may hold modules of its own, under any name.
    project.write("yaml.py", "raise SystemExit('the project folder is on the import path')")
    return project


@pytest.fixture(scope="module")
def ui(example):
    with served(example) as server:
        yield server


@pytest.fixture(scope="module")
def sensed(ui):
    return ui.finished(sensor_name="changed_files")[0]


@pytest.fixture(scope="module")
def tonight(example, ui, sensed):
    """The judge's prompt changes, an evaluator breaks, and the night is moved to the coming minutes."""
    append(example.root / "examples/prompts/judge.txt", "Be strict.\n")
    example.write("evaluators/broken.yaml", "rubric: rubrics/support-replies.yaml\nlabel: labels.csv\n")
    set_night(example, range(20))
    ui.reload_definitions()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        flags = [*OFFLINE.split(), "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=flags, timeout=PATIENCE * 1000)
        # Tall, because the graph draws only the nodes that are in view.
        tab = browser.new_page(viewport={"width": 1400, "height": 2000}, device_scale_factor=2 if PICTURE else 1)
        tab.route("**/*", lambda r: r.continue_() if urlsplit(r.request.url).hostname == "127.0.0.1" else r.abort())
        tab.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield tab


def test_a_browser_finds_the_graph_a_partition_and_a_failed_check(page, example, ui, request):
    """With RUBRIC_PIPELINE_SCREENSHOT=docs/images/lineage.png, it takes the manual's picture."""
    page.goto(f"{ui.address}/assets/release_checks?view=checks&checkDetail=max_false_acceptance")
    expect(page.get_by_text("Failed", exact=True).first).to_be_visible()
    page.get_by_role("tab", name="Execution history").click()
    expect(page.get_by_role("row").filter(has_text=example.first_keys["judge"]).first).to_contain_text("Failed")

    page.goto(f"{ui.address}/assets/calibration?view=partitions&partition={example.first_keys['panel']}")
    expect(page.get_by_text("generous: sim-generous; noise: sim-guesser")).to_be_visible()

    if PICTURE:
        request.getfixturevalue("sensed")
    groups = ("configuration", "ingestion", "diagnoses", "scoring", "release", "publishing")
    expanded = ",".join(f"global@global:{group}" for group in groups)
    page.goto(f"{ui.address}/asset-groups?expanded={expanded}")
    for node in (*groups, "label_files", "labels", "calibration", "release_checks", "gated_scores"):
        expect(page.locator("foreignObject").get_by_text(node, exact=True).first).to_be_attached()
    if PICTURE:
        page.set_viewport_size({"width": 1600, "height": 1250})
        page.reload()
        page.wait_for_timeout(10_000)
        page.screenshot(path=PICTURE, clip={"x": 541, "y": 52, "width": 1059, "height": 1120})


def test_the_sensor_publishes_new_labels_though_killed_runs_filled_the_queue(example, ui, sensed):
    assert (sensed["status"], sensed["partition"]) == ("SUCCESS", example.first_keys["panel"])
    assert example.one("SELECT count(*) FROM labels WHERE item_id = 'new-item'") == 1
    assert not half_written(example, "panel")
    from_commands = ui.finished(4)
    assert [run["status"] for run in from_commands] == ["SUCCESS", "SUCCESS", "FAILURE", "FAILURE"]
    assert "process is gone" in ui.failure(from_commands[-1])
    assert not ui.runs(sensor_name="changed_files", partition=example.first_keys["judge"])


@pytest.mark.usefixtures("tonight")
def test_one_asset_or_an_old_partition_is_refused_clearly(example, ui):
    before = published(example, "panel")
    alone = ui.materialize(example.first_keys["panel"], "gated_scores")
    assert alone["status"] == "FAILURE"
    assert "needs `report` from the same run" in ui.failure(alone)
    assert published(example, "panel") == before

    old = ui.materialize(example.first_keys["judge"])
    assert old["status"] == "FAILURE"
    assert f"Materialize {example.key('judge')}, or undo the edit" in ui.failure(old)
    assert [run.parent.name for run in published(example, "judge")].count(example.first_keys["judge"]) == 1


def test_a_second_ui_in_the_project_is_refused(example, ui):
    second = cli_process("ui", "--port", ui.port, "--project", example.root, timeout=PATIENCE)
    assert (second.returncode, "already running here" in second.stderr) == (1, True)


@pytest.mark.usefixtures("tonight")
def test_the_schedule_runs_every_evaluator_and_a_broken_one_fails_alone(example, ui):
    runs = {run["partition"]: run for run in ui.finished(3, schedule_name="nightly")}
    judge = example.key("judge")
    assert {key: run["status"] for key, run in runs.items()} == {
        example.first_keys["panel"]: "SUCCESS",
        judge: "SUCCESS",
        "broken-unreadable": "FAILURE",
    }
    assert "evaluators/broken.yaml, line 2: `label` is not a known field. Did you mean `labels`?" in ui.failure(
        runs["broken-unreadable"]
    )
    assert example.current("judge").parent.name == judge != example.first_keys["judge"]
    assert not ui.runs(sensor_name="changed_files", partition=judge)
    assert len(published(example, "panel")) == 2


def test_sigterm_ends_every_process(ui):
    def living():
        listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
        rows = map(str.split, listed.stdout.splitlines())
        return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}

    family, parents = {ui.process.pid}, living()
    while children := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= children
    assert len(family) >= 5
    ui.process.terminate()
    assert ui.process.wait(PATIENCE) == 0
    eventually(lambda: not family & set(living()), "its processes to end")
    assert not answers(ui.port)


def test_the_repository_and_the_package_load_the_same_workspace():
    root = Path(__file__).parents[2]
    assert (root / "workspace.yaml").read_text() == (root / "assets" / "workspace.yaml").read_text()
