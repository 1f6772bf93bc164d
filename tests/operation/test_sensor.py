"""What the sensors and the schedule ask for, tick by tick, with no daemon."""

import json
from pathlib import Path

import dagster as dg
import pytest
from projects import dimension, gate
from rubric_pipeline.assets import killed_runs
from rubric_pipeline.assets.changed_files import check_settings
from rubric_pipeline.assets.definitions import definitions
from rubric_pipeline.assets.instance import open_instance

from rubric_pipeline.config.project import Project
from rubric_pipeline.warehouse.publish import exclusively
from rubric_pipeline.warehouse.watch import Watch

pytestmark = pytest.mark.filterwarnings("ignore:Parameter `owners`")


class Ticks:
    def __init__(self, project, instance):
        self.project, self.instance, self.cursors = Project.at(project.root), instance, {}
        self.repository = definitions(self.project).get_repository_def()

    def once(self, sensor="changed_files"):
        """The partitions, or else the jobs, that one tick asks to run."""
        context = dg.build_sensor_context(
            self.instance,
            self.cursors.get(sensor),
            repository_def=self.repository,
            instance_ref=self.instance.get_ref(),
        )
        result = self.repository.get_sensor_def(sensor).evaluate_tick(context)
        self.cursors[sensor], self.said = result.cursor, result.skip_message
        for request in result.dynamic_partitions_requests or ():
            for key in request.partition_keys:
                if isinstance(request, dg.AddDynamicPartitionsRequest):
                    self.instance.add_dynamic_partitions("configuration", [key])
                else:
                    self.instance.delete_dynamic_partition("configuration", key)
        return [run.partition_key or run.job_name for run in result.run_requests]

    def settle(self):
        """All that several ticks ask for."""
        return [asked for _ in range(4) for asked in self.once()]

    @property
    def partitions(self):
        return self.instance.get_dynamic_partitions("configuration")


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    with open_instance(Project.at(tmp_path_factory.mktemp("ticks"))) as opened:
        yield opened


@pytest.fixture
def ticks(project, instance, monkeypatch):
    project.released()
    project.write("rubric-pipeline.yaml", "sensor: {still_seconds: 0}")
    monkeypatch.setenv("RUBRIC_PIPELINE_PROJECT", str(project.root))
    for key in instance.get_dynamic_partitions("configuration"):
        instance.delete_dynamic_partition("configuration", key)
    return Ticks(project, instance)


def add_label(project, item="new"):
    with (project.root / "labels.csv").open("a") as file:
        file.write(f"{item},a,truth,4\n")


def test_inputs_and_policy_are_run_once_and_a_rewording_waits(project, ticks):
    first = project.key()
    project.run()
    assert ticks.settle() == []
    assert (ticks.partitions, ticks.said) == ([first], "panel: up to date.")

    project.write("rubrics/rubric.yaml", "# a comment\n" + (project.root / "rubrics/rubric.yaml").read_text())
    assert ticks.settle() == []
    add_label(project)
    assert ticks.settle() == [first]
    project.rubric(gates=[gate("truth")])
    assert ticks.settle() == [project.key()] != [first]

    project.rubric(dimension("truth") | {"question": "Is it so?"}, "style")
    assert ticks.settle() == []
    add_label(project, "newer")
    assert ticks.settle() == []
    assert project.key() in ticks.partitions
    assert "waits for a person or the night" in ticks.said


def test_a_changed_prompt_waits(project, ticks):
    project.write("prompt.txt", "Grade it.")
    project.evaluator(gold="gold.csv", models={"a": {"prompt": "prompt.txt"}})
    project.run()
    ticks.settle()
    project.write("prompt.txt", "Grade it strictly.")
    assert ticks.settle() == []
    assert ticks.partitions[1:] == [project.key()]


def test_a_new_file_under_a_glob_is_noticed(project, ticks):
    project.evaluator(labels="labels*.csv")
    ticks.settle()
    project.labels([("new", "a", "truth", 4)], name="labels-2.csv")
    assert ticks.settle() == [project.key()]


def test_files_that_keep_changing_are_left_alone_until_still(project):
    project.released()
    seen = {}

    def look(now):
        watch = Watch(Project.at(project.root), json.loads(json.dumps(seen)), now, still_seconds=10)
        found = [change.name for change in watch.changes()]
        seen.update(watch.seen)
        return found

    for now in (0, 20, 40):
        add_label(project, f"at-{now}")
        assert look(now) == []
    assert [look(49), look(50), look(60)] == [[], ["panel"], []]


def test_it_lets_a_run_from_the_command_line_finish_and_does_not_repeat_it(project, ticks):
    with exclusively(ticks.project, "panel"):
        assert ticks.settle() == []
    project.run()
    assert ticks.settle() == []


def test_an_idle_tick_opens_no_input(project, ticks, monkeypatch):
    ticks.settle()
    opened, really_open = [], Path.open
    monkeypatch.setattr(Path, "open", lambda path, *a, **k: opened.append(path.name) or really_open(path, *a, **k))
    ticks.once()
    assert set(opened) == {"rubric-pipeline.yaml", "panel.yaml"}


def test_a_broken_evaluator_fails_once_in_a_partition_that_goes_when_it_is_mended(project, ticks):
    project.evaluator("other", rubric="rubrics/missing.yaml")
    assert ticks.settle() == ["other-unreadable", project.key()]
    assert ticks.settle() == []
    project.write("rubrics/missing.yaml", (project.root / "rubrics/rubric.yaml").read_text())
    assert ticks.settle() == [project.key("other")]
    assert ticks.partitions == [project.key(), project.key("other")]


def test_a_missing_input_fails_once_and_runs_when_it_arrives(project, ticks):
    key = project.key()
    away = (project.root / "gold.csv").rename(project.root / "away.csv")
    assert ticks.settle() == [key]
    away.rename(project.root / "gold.csv")
    assert ticks.settle() == [key]


def test_the_schedule_is_on_at_the_time_and_zone_that_are_set(project):
    schedule = definitions(Project.at(project.root)).schedules[0]
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 2 * * *", "UTC")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    project.write("rubric-pipeline.yaml", "nightly:\n  at: 23:05\n  time_zone: Europe/Berlin\n")
    schedule = definitions(Project.at(project.root)).schedules[0]
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("5 23 * * *", "Europe/Berlin")


@pytest.mark.parametrize(
    ("line", "message"),
    [("at: 24:00", "such as 02:30"), ("time_zone: Berlin", "Europe/Berlin"), ("timezone: UTC", "`time_zone`?")],
)
def test_broken_settings_stop_ui_and_are_a_failed_run_under_a_daemon(project, ticks, line, message):
    project.write("rubric-pipeline.yaml", f"nightly:\n  {line}\n")
    refused = project.cli("ui", status=1).stderr
    assert "rubric-pipeline.yaml, line 2" in refused
    assert message in refused

    schedule = definitions(ticks.project).schedules[0]
    assert (schedule.cron_schedule, message in schedule.description) == ("0 2 * * *", True)
    assert ticks.once() == []
    seen = json.loads(ticks.cursors["changed_files"])
    seen["rubric-pipeline.yaml"]["since"] -= 60
    ticks.cursors["changed_files"] = json.dumps(seen)
    assert ticks.settle().count("check_settings") == 1
    with pytest.raises(dg.Failure) as failure:
        check_settings.execute_in_process()
    assert message in failure.value.description


def test_only_a_run_whose_lock_is_free_is_taken_for_killed(project, ticks, monkeypatch):
    monkeypatch.setattr(killed_runs, "_STARTING_SECONDS", 0)
    ticks.settle()
    runs = [
        ticks.instance.create_run_for_job(
            check_settings, status=dg.DagsterRunStatus.STARTED, tags={"dagster/partition": key}
        )
        for key in (project.key(), "of-another-code-location")
    ]

    def statuses_after_a_tick():
        ticks.once("killed_runs")
        return [ticks.instance.get_run_by_id(run.run_id).status.name for run in runs]

    with exclusively(ticks.project, "panel"):
        assert statuses_after_a_tick() == statuses_after_a_tick() == ["STARTED", "STARTED"]
    assert statuses_after_a_tick() == ["STARTED", "STARTED"]
    assert statuses_after_a_tick() == ["FAILURE", "STARTED"]
