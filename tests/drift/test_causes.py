from itertools import product

import numpy as np
import pytest
from projects import dimension, true_scores


def test_a_steady_panel_changes_nothing_and_builds_a_trend(nights, project):
    nights.run(200)
    assert "first run" in project.one("SELECT finding FROM changes")
    assert project.one("SELECT count(*) FROM arrivals") == 0
    first = project.sql("SELECT run_id, alpha FROM run, agreement WHERE dimension = 'truth'")
    nights.run(50)
    assert nights.changes() == []
    assert project.one("SELECT passed FROM release_checks WHERE rule = 'newest_labels'")
    assert project.sql("SELECT count(*), count(grader_id) FROM arrivals") == [(50, 0)]
    second = project.sql("SELECT run_id, alpha FROM run, agreement WHERE dimension = 'truth'")
    assert project.sql("SELECT run_id, alpha FROM trend WHERE dimension = 'truth'") == first + second
    kappas = "SELECT subject, estimate FROM release_checks WHERE rule = 'min_kappa'"
    assert project.sql("SELECT dimension, kappa FROM trend SEMI JOIN run USING (run_id)") == project.sql(kappas)


def test_the_trend_keeps_only_the_last_runs(nights, project, monkeypatch):
    monkeypatch.setattr("rubric_pipeline.drift.trend.RUNS_IN_TREND", 2)
    for _ in range(3):
        nights.run(10)
    assert project.sql("SELECT n_labels FROM trend WHERE dimension = 'truth'") == [(60,), (90,)]


@pytest.mark.parametrize("has_gold", [True, False])
def test_a_grader_who_turns_harsh_is_named_alone(nights, has_gold):
    nights.run(200, "abcd", has_gold=has_gold)
    nights.run(60, "abcd", lambda grader, score: score - (grader == "b"), has_gold=has_gold)
    ((name, finding),) = [row[1:] for row in nights.changes("kind, subject, finding") if row[0] == "grader"]
    assert name == "b"
    assert "harsher on truth and style" in finding
    assert ("rest of the panel" in finding) != has_gold


def test_the_figures_of_a_drift_are_the_grader_s_mean_errors(nights, project):
    nights.run(200)
    nights.run(60, change=lambda grader, score: score + (grader == "a"))
    errors = "SELECT avg(l.score - g.score) FROM labels l JOIN gold g USING (item_id, dimension) WHERE grader_id = 'a'"
    expected = [project.one(f"{errors} AND item_id {side} 'i00200'") for side in ("<", ">=")]
    assert project.sql("SELECT earlier, newest FROM changes WHERE kind = 'grader'") == [pytest.approx(expected)]


def test_a_harsh_newcomer_is_a_change_of_panel_and_nobody_s_drift(nights, project):
    nights.run(200, "abcd", has_gold=False)
    nights.run(100, "abcz", lambda grader, score: score - (grader == "z"), has_gold=False)
    assert [row for row in nights.changes() if row[0] != "figure"] == [("panel", "z"), ("panel", "d")]


def test_worse_items_are_a_change_of_mix_and_nobody_s_drift(nights, project):
    project.evaluator(gold="gold.csv", items="items.csv")
    worse = [(f"new-{item}", key, 1) for item, key, _ in true_scores(100)]
    slices = {item: "chat" for item, _, _ in nights.add(300, slips=0.4)} | {item: "code" for item, _, _ in worse}
    project.table("items.csv", slices.items(), ("item_id", "slice"))
    project.run()
    nights.gold += worse
    nights.run(100, truth=worse, slips=0.4)
    assert {kind for kind, _ in nights.changes()} == {"mix", "figure"}
    assert project.sql("SELECT earlier, newest FROM changes WHERE subject = 'code'") == [(0, 1)]
    assert "the mix of items changed" in project.one("SELECT finding FROM changes WHERE measure = 'share accepted'")
    assert project.failed_rules() == set()


def test_a_round_written_over_the_old_is_compared_label_by_label(nights, project):
    truth = nights.add(100)
    project.run()
    nights.rows.clear()
    nights.run(100, truth=truth, change=lambda grader, score: score + (grader == "c"))
    assert nights.changes() == [("grader", "c")]
    assert project.one("SELECT count(*) FROM arrivals") == 0


def test_a_rewording_starts_that_dimension_afresh(nights, project):
    nights.run(100)
    nights.run(50)
    project.rubric("truth", dimension("style", question="Is it well written?"))
    project.run()
    assert dict(project.sql("SELECT dimension, count(*) FROM trend GROUP BY 1")) == {"truth": 3, "style": 1}
    assert project.one("SELECT count(*) FROM arrivals") == 50


def test_late_labels_on_old_items_are_remembered_in_the_compact_layout(nights, project, monkeypatch):
    monkeypatch.setattr("rubric_pipeline.warehouse.write._COMPACT_FROM", 10)
    truth = nights.add(50)
    project.run()
    nights.run(20, "z", truth=truth[:40])
    late = project.sql("FROM arrivals ORDER BY ALL")
    assert {row[1:4] for row in late} == {(item, "z", key) for item, key, _ in truth[:40]}
    nights.run(5)
    assert project.sql("FROM arrivals WHERE grader_id NOT NULL ORDER BY ALL") == late


def test_every_kind_of_scale_is_followed_in_its_own_units(project):
    rng = np.random.default_rng(0)
    project.rubric(dimension("mark", {"min": 0, "max": 100}), dimension("topic", (1, 2, 3), metric="nominal"), "unused")
    project.evaluator(gold="gold.csv")
    gold = [row for item in range(160) for row in ((item, "mark", rng.uniform(20, 70)), (item, "topic", item % 3 + 1))]
    rows = []
    for (item, key, score), grader in product(gold, "abc"):
        is_late = item >= 120
        if key == "mark":
            given = score + rng.normal(0, 3) + 20 * (is_late and grader == "a")
        else:
            given = rng.integers(1, 4) if is_late and grader == "b" else score
        rows.append((item, grader, key, given, f"2026-03-0{1 + is_late}T{item % 24:02d}:00" if item else ""))
    project.gold(gold)
    project.labels(rows, "time")
    project.run()
    found = project.sql("SELECT subject, dimension, newest FROM changes WHERE kind = 'grader' ORDER BY 1")
    assert found == [("a", "mark", pytest.approx(20, abs=2)), ("b", "topic", pytest.approx(2 / 3, abs=0.25))]
    assert "kappa against gold  topic" in project.cli("compare", "panel", "panel").stdout
