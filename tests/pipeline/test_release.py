"""When scores may be trained on."""

import duckdb
import numpy as np
import pytest
import yaml
from projects import dimension, graded, true_scores

from rubric_pipeline import HeldError, read_gated_scores

BY = ("--by", "lead", "--reason", "good enough for a pilot")
EVIDENCE = ("item_id", "slice", "generator_correct", "evaluator_verdict")


def verdicts(n, name="math", accepts_wrong=0, abstains_on_wrong=0, rejects_right=0, wrong_every=2):
    """Evidence in which the given shares of the wrong and right answers get the other verdict, or none."""
    rows = []
    for item in range(n):
        place, is_right = item / n, bool(item % wrong_every)
        on_wrong = "accept" if place < accepts_wrong else "abstain" if place >= 1 - abstains_on_wrong else "reject"
        on_right = "reject" if place < rejects_right else "accept"
        rows.append((f"{name}-{item}", name, int(is_right), on_right if is_right else on_wrong))
    return rows


def judge(project, rows, held_out=None, prompt="Judge.", **fields):
    project.table("evidence.csv", rows, EVIDENCE)
    project.write("prompt.txt", prompt)
    model = {"observed_model_snapshot": "m1", "prompt": "prompt.txt"}
    held_out = {"evidence": "evidence.csv"} | (held_out or {})
    project.evaluator(**{"rubric": None, "labels": None, "models": {"judge": model}, "held_out": held_out} | fields)
    project.run()
    return project.one("SELECT status FROM run")


def test_a_careful_panel_with_gold_is_released_without_its_held_out_items(project):
    truth = project.released()
    project.run()
    scores = read_gated_scores("panel", project.root)
    assert list(scores["item_id"]) == sorted({item for item, _, _ in truth[240:]})
    assert list(scores["status"] == "accepted") == [score >= 3 for _, _, score in truth[240::2]]
    assert set(zip(scores["config_key"], scores["run_id"], strict=True)) == {(project.key(), project.current().name)}
    project.cli("status")


@pytest.mark.parametrize(
    "sql",
    [
        "FROM gated_scores",
        "SELECT count(*) FROM gated_scores",
        "FROM gated_scores WHERE false",
        "FROM gated_scores LIMIT 0",
    ],
)
def test_every_query_of_a_held_run_raises_with_the_reasons(project, sql):
    project.released()
    project.evaluator()
    project.run()
    with pytest.raises(duckdb.Error, match="Agreement alone cannot release"):
        project.sql(sql)


def test_no_interface_gives_a_held_runs_scores(project):
    project.released(n_gold=12)
    project.run()
    with pytest.raises(HeldError, match="Add 18 more items"):
        read_gated_scores("panel", project.root)
    assert "is held" in project.cli("export", "panel", "--out", project.root / "out.csv", status=1).stderr
    assert not (project.root / "out.csv").exists()
    project.cli("status", status=3)


def test_the_estimate_of_more_items_is_enough(project):
    assert judge(project, verdicts(60, accepts_wrong=0.1)) == "held"
    more = project.one("SELECT more_items FROM release_checks WHERE NOT passed")
    assert judge(project, verdicts(60 + more + 20 - (60 + more) % 20, accepts_wrong=0.1)) == "released"
    assert more < 100


def test_graders_who_agree_with_each_other_and_not_with_gold_are_held(project):
    project.released()
    project.labels(graded(true_scores(200, seed=3)))
    project.run()
    assert project.one("SELECT min(alpha) FROM agreement") > 0.8
    assert {"min_kappa", "max_false_acceptance", "counted_graders"} <= project.failed_rules()


def test_a_guesser_is_not_counted(project):
    truth, rng = project.released(), np.random.default_rng(4)
    project.labels(graded(truth, "a", slips=0) + [(item, "z", key, rng.integers(1, 6)) for item, key, _ in truth])
    project.run()
    assert project.sql("SELECT item_id, dimension, score FROM consensus ORDER BY 1, 2 DESC") == truth
    assert project.one("SELECT bool_and(is_from_uncounted) FROM adjudication_queue")
    assert project.one("SELECT status FROM run") == "released"


def test_no_variation_is_not_a_pass(project):
    truth = [(item, key, 4) for item, key, _ in project.released()]
    project.labels(graded(truth, slips=0))
    project.gold(truth)
    project.evaluator(gold="gold.csv", release={"min_alpha": 0.4})
    project.run()
    assert project.failed_rules() == {"min_kappa", "min_alpha", "max_false_acceptance"}


def test_graders_whom_gold_never_checked_hold_the_run(project):
    truth = project.released()
    project.labels(graded(truth[:240]) + graded(truth[240:], "xyz"))
    project.run()
    assert project.failed_rules() == {"max_unchecked_share"}


def test_failed_grades_on_gold_items_hold_the_run(project):
    truth = project.released()
    project.labels([(item, "a", key, "error" if n < 40 else s) for n, (item, key, s) in enumerate(truth)])
    project.run()
    assert project.sql("SELECT rule, estimate FROM release_checks WHERE NOT passed") == [
        ("max_missing_share", 20 / 120)
    ]


def test_gold_is_checked_by_slice(project):
    truth = project.released(n_items=600, n_gold=600)
    project.table(
        "items.csv", [(item, "code" if item < "i00080" else "math") for item, _, _ in truth[::2]], ("item_id", "slice")
    )
    project.labels(graded([(item, key, 4 if item < "i00030" else score) for item, key, score in truth]))
    project.evaluator(gold="gold.csv", items="items.csv", release={"slices": ["code", "math"]})
    project.run()
    assert project.sql("SELECT rule, slice FROM release_checks WHERE NOT passed") == [("max_false_acceptance", "code")]


def test_rulings_do_not_flatter_the_figures_against_gold(project):
    truth = project.released()
    project.labels(graded([(item, key, 5) for item, key, _ in truth]))
    project.gold(truth, name="rulings.csv")
    project.evaluator(gold="gold.csv", decisions="rulings.csv")
    project.run()
    assert project.one("SELECT estimate FROM release_checks WHERE rule = 'max_false_acceptance'") == 1


@pytest.mark.parametrize(
    ("rows", "failed"),
    [
        (verdicts(200), set()),
        (verdicts(1000) + verdicts(60, "code", accepts_wrong=0.5), {("max_false_acceptance", "code")}),
        (
            verdicts(2000, abstains_on_wrong=0.7, wrong_every=10),
            {("max_missing_share", "(all)"), ("max_missing_share", "math")},
        ),
        (verdicts(200, rejects_right=1), {("max_false_rejection", "(all)"), ("max_false_rejection", "math")}),
    ],
    ids=["sound", "fails one slice", "abstains on wrong answers", "rejects everything"],
)
def test_judges_against_evidence(project, rows, failed):
    judge(project, rows, release={"slices": sorted({row[1] for row in rows})})
    assert set(project.sql("SELECT rule, slice FROM release_checks WHERE NOT passed")) == failed


def test_twelve_items_without_an_error_are_not_enough(project):
    assert judge(project, verdicts(12)) == "held"
    assert project.failed_rules() == {"min_items", "max_false_acceptance", "max_false_rejection"}


def test_blind_answers_can_hold_but_never_release(project):
    project.table(
        "answers.csv",
        [(n, "A", "AB"[n % 2], "A") for n in range(200)],
        ("item_id", "truth", "generator_answer", "evaluator_answer"),
    )
    assert judge(project, [], {"evidence": "answers.csv"}, release={"min_evaluator_accuracy": 0.9}) == "held"
    assert project.failed_rules() == {"ground_truth"}


def test_evidence_releases_its_own_judges_scores_alone(project):
    truth = true_scores(50)
    project.rubric()
    project.labels(graded([*truth, ("math-0", "truth", 5), ("math-0", "style", 5)], ["judge"]))
    scoring = {"rubric": "rubrics/rubric.yaml", "labels": "labels*.csv"}
    assert judge(project, verdicts(200), **scoring) == "released"
    assert len(read_gated_scores("panel", project.root)) == 50
    project.labels(graded(truth, "ab"), name="labels-2.csv")
    assert judge(project, verdicts(200), **scoring) == "held"


@pytest.mark.parametrize(
    "loosened",
    [
        {"release": {"slices": ["code"], "max_false_acceptance": 0.9}},
        {"release": {}},
        {"release": {"slices": ["code"]}, "held_out": {"development": "development.csv"}},
    ],
    ids=["threshold", "slices", "development"],
)
def test_loosening_after_a_hold_does_not_release(project, loosened):
    rows = verdicts(1000) + verdicts(200, "code", accepts_wrong=0.3)
    project.table("development.csv", [row[:1] for row in rows if row[2:] == (0, "accept")], ["item_id"])
    assert judge(project, rows, release={"slices": ["code"]}) == "held"
    assert judge(project, rows, **loosened) == "held"
    assert "first run on this ground truth" in (project.current() / "report.md").read_text()


def test_new_ground_truth_starts_its_rules_afresh(project):
    assert judge(project, verdicts(200, accepts_wrong=0.3)) == "held"
    fresh = verdicts(200, "code", accepts_wrong=0.3)
    project.table("fresh.csv", fresh, EVIDENCE)
    judge(project, [], {"evidence": "fresh.csv"}, release={"max_false_acceptance": 0.5})
    assert project.failed_rules() == {"lost_rows"}


def test_development_items_are_left_out_of_gold(project):
    truth = project.released()
    project.table("development.csv", [row[:1] for row in truth[:40:2]], ["item_id"])
    project.evaluator(gold="gold.csv", held_out={"development": "development.csv"})
    project.run()
    assert project.one("SELECT n_gold_items FROM run") == 100
    assert project.one("SELECT n FROM exclusions WHERE reason = 'development'") == 40


def test_a_sign_off_releases_until_the_prompt_changes(project):
    rows = verdicts(200, accepts_wrong=0.3)
    judge(project, rows)
    held = project.current()
    project.cli("sign-off", "panel", *BY)
    assert project.sql("SELECT status, is_signed_off, previous_run_id FROM run") == [("released", True, held.name)]
    assert yaml.safe_load((project.current() / "evidence.yaml").read_text())["status"] == "signed_off"
    assert judge(project, rows + verdicts(20, "code")) == "released"

    assert judge(project, rows + verdicts(20, "code"), prompt="Judge kindly.") == "held"
    assert "another configuration" in project.one("SELECT lapsed_because FROM sign_offs")
    assert project.one("SELECT coalesce(sum(denominator), 0) FROM evidence_metrics") == 0


@pytest.mark.parametrize(
    ("more", "fields", "why"),
    [
        (verdicts(200, "code", accepts_wrong=1), {}, "fallen beyond"),
        (verdicts(200, "code", rejects_right=1), {}, "new reason"),
        ([], {"release": {"min_items": 40}}, "rules have changed"),
    ],
    ids=["worse", "new reason", "rules"],
)
def test_a_sign_off_lapses(project, more, fields, why):
    rows = verdicts(200, accepts_wrong=0.3)
    judge(project, rows)
    project.cli("sign-off", "panel", *BY)
    assert judge(project, rows + more, **fields) == "held"
    assert why in project.one("SELECT lapsed_because FROM sign_offs")


def test_a_sign_off_needs_a_held_run_of_the_present_key(project):
    project.released()
    project.run()
    assert "nothing to sign" in project.cli("sign-off", "panel", *BY, status=1).stderr
    project.rubric("truth", dimension("style", weight=2))
    assert "would lapse" in project.cli("sign-off", "panel", *BY, status=1).stderr


def test_lost_gold_holds_until_restored_and_a_correction_is_no_loss(project):
    truth = project.released()
    project.run()
    project.gold(truth[1:260])
    project.run()
    assert project.failed_rules() == {"lost_rows"}
    project.gold([(*truth[0][:2], 3), *truth[1:260]])
    project.run()
    assert project.failed_rules() == set()


def test_two_temperatures_share_no_count(project):
    for name, temperature, rows in (("cold", 0, verdicts(200)), ("warm", 1, verdicts(60, accepts_wrong=0.5))):
        project.table(f"{name}.csv", rows, EVIDENCE)
        models = {"judge": {"decoding_settings": {"temperature": temperature}}}
        project.evaluator(name, rubric=None, labels=None, models=models, held_out={"evidence": f"{name}.csv"})
    project.run()
    sql = "SELECT numerator, denominator FROM evidence_metrics WHERE slice = '(all)' AND metric LIKE 'false_acc%'"
    assert [project.sql(sql, name) for name in ("cold", "warm")] == [[(0, 100)], [(15, 30)]]


def test_a_first_answer_that_is_written_over_is_a_lost_row(project):
    for answer in "BA":
        rows = [(*row, "A", answer if n < 20 else "A") for n, row in enumerate(verdicts(200))]
        project.table("answers.csv", rows, (*EVIDENCE, "truth", "evaluator_answer"))
        judge(project, [], {"evidence": "answers.csv"})
    assert project.sql("SELECT rule, estimate FROM release_checks WHERE NOT passed") == [("lost_rows", 20)]


def test_blanking_a_judges_mistakes_does_not_release_it(project):
    rows = verdicts(2000, accepts_wrong=0.19)
    assert judge(project, rows) == "held"
    judge(project, [(*row[:3], "") if n < 100 else row for n, row in enumerate(rows)])
    assert project.failed_rules() == {"lost_rows"}


def test_contradicting_gold_loses_it_and_naming_its_grader_does_not(project):
    truth = project.released()
    project.run()
    project.labels([(item, "lead", key, score) for item, key, score in truth[:240]], name="gold.csv")
    project.run()
    assert project.failed_rules() == set()
    project.gold([*truth[:240], (*truth[0][:2], 3)])
    project.run()
    assert project.failed_rules() == {"lost_rows"}


def test_items_that_only_an_earlier_judge_was_given_are_not_missing(project):
    everything = {"evidence": "evidence*.csv"}
    judge(project, verdicts(200, accepts_wrong=0.5), everything)
    (project.root / "evidence.csv").rename(project.root / "evidence-old.csv")
    judge(project, [], everything, prompt="Judge better.")
    assert judge(project, verdicts(200, "code"), everything, prompt="Judge better.") == "released"


def test_renaming_an_evaluator_does_not_loosen_its_rules(project):
    project.released(n_gold=12)
    project.run()
    (project.root / "evaluators/panel.yaml").unlink()
    loose = {"min_items": 5, "max_false_acceptance": 0.9, "max_false_rejection": 0.9}
    project.evaluator("renamed", labels={"path": "labels.csv", "encoding": "utf-8"}, gold="gold.csv", release=loose)
    project.run()
    assert "min_items" in project.failed_rules("renamed")


def test_gold_on_one_dimension_does_not_check_a_grader_on_another(project):
    truth = project.released()
    project.labels(
        graded(truth, "ab") + graded([r for n, r in enumerate(truth) if r[1] == "truth" or n >= 240], "wxyz")
    )
    project.evaluator(gold="gold.csv", release={"max_unchecked_share": 0.1})
    project.run()
    assert project.failed_rules() == {"max_unchecked_share"}
