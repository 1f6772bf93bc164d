import json
import subprocess
import sys

import numpy as np
import pytest
from projects import dimension

from rubric_pipeline.stats.differences import difference
from rubric_pipeline.stats.intervals import Estimate, wilson


def compared(project, a, b):
    found = json.loads(project.cli("compare", a, b, "--json").stdout)
    return {(row["measure"], row["dimension"] or row["slice"]): row for row in found["differences"]}


def test_it_says_whether_rewriting_two_anchors_helped(project):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, 400)

    def a_round(name, version, confused):
        project.rubric(dimension("truth", question=f"Is it true? ({version})"), version=version)
        scores = (truth[:, None] + rng.choice([-1, 0, 1], (400, 4), p=[0.05, 0.9, 0.05])).clip(1, 5)
        scores = np.where(np.isin(scores, confused), rng.integers(3, 5, scores.shape), scores)
        rows = [(item, grader, "truth", score, version) for (item, grader), score in np.ndenumerate(scores)]
        project.labels(rows, "rubric_version", name=name)
        project.evaluator(labels="round-*.csv")
        project.run()
        return project.key(), project.one("SELECT alpha FROM agreement")

    (old, old_alpha), (new, new_alpha) = a_round("round-1.csv", "1", [3, 4]), a_round("round-2.csv", "2", [])
    rows = compared(project, old, "panel")
    assert {subject: row["reading"] for subject, row in rows.items()} == {
        (measure, "truth"): "better" for measure in ("swap_rate", "step", "alpha", "exact")
    }
    assert rows["swap_rate", "truth"]["anchors"] == [3, 4]
    assert rows["alpha", "truth"]["difference"]["value"] == pytest.approx(new_alpha - old_alpha)
    assert {row["reading"] for row in compared(project, new, old).values()} == {"worse"}
    assert "swap rate truth, 3 and 4" in " ".join(project.cli("compare", old, new).stdout.split())


def test_shared_labels_are_not_taken_for_a_second_sample(nights, project):
    nights.run(300, change=lambda grader, score: score + 1, slips=0.3)
    first = project.one("SELECT run_id FROM run")
    for row in compared(project, first, "panel").values():
        assert row["reading"] == "no difference shown"
    nights.run(10, change=lambda grader, score: score + 1, slips=0.3)
    rows = compared(project, first, "panel")
    for subject in [("alpha", "truth"), ("exact", "style"), ("kappa", "truth"), ("false_acceptance", None)]:
        a, found = rows[subject]["a"], rows[subject]["difference"]
        assert 0 < found["high"] - found["low"] < (a["high"] - a["low"]) / 2
    published = project.sql("SELECT estimate, low, high FROM release_checks WHERE rule = 'max_false_acceptance'")
    assert published == [pytest.approx([*rows["false_acceptance", None]["b"].values()][:3])]


def test_two_judges_are_compared_on_evidence_without_dagster(project):
    for name, n_fooled in (("old", 40), ("new", 30)):
        rows = [(item, item >= 100, "accept" if item < n_fooled or item >= 100 else "reject") for item in range(200)]
        project.table(f"{name}.csv", rows, ("item_id", "generator_correct", "evaluator_verdict"))
        project.evaluator(name, rubric=None, labels=None, held_out={"evidence": f"{name}.csv"})
    project.run()
    # 30 of 100 against 40 of 100 shows nothing in two samples. Ten items mended and none broken does.
    assert compared(project, "old", "new")["false_acceptance_given_generator_error", "(all)"]["reading"] == "better"
    script = "import sys; from rubric_pipeline.commands.main import main; main(standalone_mode=False)"
    command = [sys.executable, "-c", f"{script}; sys.exit('dagster' in sys.modules)", "compare", "old", "new"]
    assert subprocess.run(command, cwd=project.root, capture_output=True).returncode == 0
    assert "nowhere" in project.cli("compare", "old", "nowhere", status=1).stderr


def test_a_difference_of_proportions_has_newcombe_s_interval():
    # Newcombe (1998), the first example: 56 of 70 against 48 of 80.
    first, second = (Estimate(some / n, *wilson(some, n)) for some, n in ((48, 80), (56, 70)))
    found = difference(first, second)
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
