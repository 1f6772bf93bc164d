"""What the report says of known situations, in both of its forms."""

import re

import numpy as np
from projects import cli, dimension, graded, true_scores


def simulated(project, *options):
    cli("simulate", "--outdir", project.root, *options)


def test_with_nothing_wrong_it_says_so(project, report_on):
    project.released()
    report = report_on(project.root)
    assert (report.summary["status"], report.summary["actions"]) == ("released", [])
    assert report.says("Nothing needs doing.")
    ((n,),) = report.sql("SELECT n FROM release_checks WHERE rule = 'max_false_acceptance'")
    assert report.summary["why"][0].endswith(f"of {n} bad items.")
    assert report.says("80 scored items may be used for training.")


def test_the_example_names_its_planted_graders(example, report_in):
    report = report_in(example.current())
    titles = " ".join(report.summary["action_titles"])
    assert "Stop counting sim-guesser." in titles
    assert "sim-generous, who is generous" in titles
    assert "Retrain sim-blurred on anchors 3 and 4" in titles
    assert "careful" not in titles
    assert report.says("bias is an artefact")
    assert report.says("Percent agreement flatters")
    assert all(report.says(text) for (text,) in example.sql("SELECT text FROM anchors"))
    for alpha, low, high in example.sql("SELECT alpha, alpha_low, alpha_high FROM agreement"):
        assert report.says(f"{alpha:.2f} ({low:.2f} to {high:.2f})")


def test_every_sentence_of_the_markdown_is_on_the_page(example, report_in):
    for name in ("panel", "judge"):
        report = report_in(example.current(name))
        sentences = re.findall(r"[A-Z][a-z]+(?: [\w,'%()-]+){5,}\.", "\n".join(report.markdown.lines))
        assert len(sentences) > 20
        assert [each for each in sentences if each not in report.html.text] == []


def test_a_judge_that_fails_one_slice_is_told_which(example, report_in):
    report = report_in(example.current("judge"))
    ((name, n),) = example.sql("SELECT slice, n FROM release_checks WHERE NOT passed", "judge")
    (reason,) = report.summary["why"]
    assert f"In {name}, " in reason
    assert f"of {n} bad items" in reason
    assert report.says("It shares the generator's errors.")
    assert not report.says("independent")


def test_a_confusion_of_the_panel_comes_with_both_texts_before_any_figure(project, report_on):
    simulated(project, "--confuse", "clarity:3", "--unused", "tone:1")
    report = report_on(project.root)
    assert report.summary["action_titles"][0] == "Rewrite anchors 3 and 4 of clarity."
    opening = report.html.text.partition("Do graders agree?")[0]
    texts = report.sql("SELECT text FROM anchors WHERE dimension = 'clarity' AND score IN (3, 4)")
    assert [text in opening for (text,) in texts] == [True, True]
    assert report.says("Nobody gave 1.")


def test_findings_without_gold_are_relative_and_a_copy_accuses_nobody(project, report_on):
    simulated(project, "--items", 300, "--gold", 0, "--graders", 6, "--guesser", "g3", "--copy", "g2=g1")
    report = report_on(project.root)
    assert report.says("Relative to the panel, their scores are close to guesses")
    assert not report.says("Stop counting")
    assert report.says("Find out why the labels of g1 and g2 match so closely")
    assert not re.search("cheat|copied|plagiar", report.html.text)


def test_groups_with_no_item_in_common_are_named(project, report_on):
    simulated(project, "--items", 60, "--graders", 6, "--groups", 2)
    report = report_on(project.root)
    groups = report.sql('SELECT list(grader_id ORDER BY grader_id) FROM grader_groups GROUP BY dimension, "group"')
    assert len(groups) == 8
    assert all(report.says("{}, {} and {}".format(*graders)) for (graders,) in groups)


def test_many_holds_of_one_rule_are_one_reason(project, report_on):
    keys = [f"d{each}" for each in range(12)]
    project.rubric(*keys)
    project.labels(graded(true_scores(60, seed=1, dimensions=keys)))
    project.gold(true_scores(60, seed=2, dimensions=keys))
    report = report_on(project.root)
    summary = report.summary
    rules = report.sql("SELECT DISTINCT rule FROM release_checks WHERE NOT passed")
    assert len(summary["hold_reasons"]) >= 12 + len(rules) - 1
    assert len(summary["why"]) == len(rules)


def test_a_hold_for_want_of_gold_asks_for_enough_and_blames_nobody(project, report_on):
    project.released(n_gold=24)
    report = report_on(project.root)
    summary = report.summary
    ((needed,),) = report.sql("SELECT max(more_items) FROM release_checks")
    assert summary["actions"][0].startswith(f"Collect about {needed} more gold items.")
    assert "would lift the hold" in summary["actions"][0]
    assert not any(reason.startswith("Too many") for reason in summary["why"])


def test_a_sign_off_is_shown_with_what_it_accepts_and_links_back(project, run):
    project.released(n_gold=24)
    held = run()
    project.cli("sign-off", "panel", "--by", "the owner", "--reason", "a pilot")
    report = run()
    assert report.says("Signed off by the owner")
    assert report.says("a pilot")
    assert report.summary["why"] == held.summary["why"]
    for page in (report.html, report.markdown):
        (link,) = (each for each in page.links if each.endswith("report.html"))
        assert (report.folder / link).resolve() == held.folder / "report.html"


def test_labels_set_aside_come_first_with_their_command(project, run, report_in):
    project.released()
    project.run()
    project.rubric(dimension("truth", question="Is it so?"), dimension("style", question="Is it neat?"))
    said = project.run().stdout
    report = report_in(project.current())
    notice = report.summary["notices"][0]
    assert notice["kind"] == "set_aside"
    assert said.splitlines()[:2] == [notice["message"], f"  {notice['command']}"]
    assert report.html.text.index(notice["command"]) < report.html.text.index("Held")
    assert report.says("Awaiting labels on truth and style")
    project.cli("carry-over", "panel", "--by", "the owner", "--reason", "only a typo")
    assert run().says("only a typo")


def test_a_low_alpha_from_skew_is_not_blamed_on_graders(project, report_on):
    project.rubric("truth")
    project.labels(
        [(item, grader, "truth", 1 if (item, grader) == (0, "a") else 3) for item in range(11) for grader in "ab"]
    )
    report = report_on(project.root)
    assert report.says("95% of scores on truth are 3")
    assert not report.says("graders disagree")


def test_a_lone_judge_has_its_failure_rate_and_no_alpha(project, run):
    truth = true_scores(50)
    project.rubric()
    rows = graded(truth, graders=["judge"])
    project.labels(rows[20:])
    lines = [
        f'{{"item_id": "{item}", "grader_id": "judge", "dimension": "{key}", "score": "refused"}}'
        for item, _, key, _ in rows[:20]
    ]
    project.write("failed.jsonl", "\n".join(lines))
    project.evaluator(labels=["labels.csv", "failed.jsonl"])
    report = run()
    assert report.says("20% (13% to 29%) 20 of 100")
    assert report.says("there is only one grader")


def test_every_kind_of_scale_is_reported(project, report_on):
    scales = {"free": {"min": 0, "max": 100}, "two": [0, 1], "eleven": list(range(11)), "gaps": [-5, 0, 20]}
    project.rubric(
        *(dimension(key, scale) for key, scale in scales.items()), dimension("kind", metric="nominal", weight=0)
    )
    points = scales | {"free": np.arange(0, 100, 0.5), "kind": [1, 2, 3, 4, 5]}
    rng = np.random.default_rng(0)
    project.labels([(i, g, key, rng.choice(each)) for i in range(40) for g in "abc" for key, each in points.items()])
    report = report_on(project.root)
    assert [key for key in points if report.says(f"Swaps on {key}")] == ["two", "eleven", "gaps", "kind"]
    assert not re.search(r"\b(nan|None|inf)\b", report.html.text)


def test_hundreds_of_graders_give_a_small_page_that_says_where_the_rest_are(shared, report_on):
    report = report_on(shared / "data/adult-content")
    assert (report.folder / "report.html").stat().st_size < 2_000_000
    assert report.says("such graders are shown. The table calibration has them all.")
    uncounted = report.sql("SELECT grader_id FROM calibration WHERE NOT is_counted")
    assert uncounted
    assert all(report.says(grader) for (grader,) in uncounted)


def test_a_grader_who_drifts_is_named_with_the_trend(project, run):
    truth = true_scores(400)
    early, late = graded(truth[:400]), graded(truth[400:], seed=1)
    project.rubric()
    project.gold(truth)
    project.labels(early)
    project.evaluator(gold="gold.csv")
    assert not run().says("What has changed?")
    project.labels(early + [(item, who, key, min(5, score + (who == "b"))) for item, who, key, score in late])
    report = run()
    assert report.summary["action_titles"][0] == "Find out what changed for b."
    assert all(report.says(finding) for (finding,) in report.sql("SELECT finding FROM changes"))
    assert report.says("Alpha over runs")


def test_related_models_and_their_shared_errors_are_named(project, run):
    def model(name, family):
        return {
            "observed_model_snapshot": name,
            "observed_vendor": family,
            "observed_family": family,
            "prompt_hash": "ab",
        }

    # Of 40 items, the generator is wrong on the first 10, `kin` on the first 8 and `other` on items 4 to 9.
    wrong = {"kin": range(8), "other": range(4, 10)}
    rows = [(i, "A", "AB"[i < 10], name, "AB"[i in items]) for i in range(40) for name, items in wrong.items()]
    project.table("evidence.csv", rows, ("item_id", "truth", "generator_answer", "model", "evaluator_answer"))
    project.evaluator(
        rubric=None,
        labels=None,
        models={"kin": model("kin", "x"), "other": model("other", "y")},
        generator=model("writer", "x"),
        held_out={"evidence": "evidence.csv", "evaluator": "kin"},
    )
    report = run()
    assert report.says("kin is of the generator's family")
    assert report.says("wrong on 80% (49% to 94%) of the 10 items that the generator got wrong, against 20%")
    assert report.says("8 and 6 4 (1 if unrelated)")
    assert report.says("Blinding is not verified.")
    assert not report.says("independent")
