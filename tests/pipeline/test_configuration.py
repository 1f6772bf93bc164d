"""Rubric and evaluator files, and the key."""

import re

import pytest
import yaml
from projects import cli, dimension, gate, rubric

FAULTY = """\
name: faulty
version: 1.10
overall_scale: [1, 2, 3]
dimensions:
  - key: truth
    question: Is it true?
    scale: [1, 2, 3]
    wieght: 2
    anchors:
      1: No
      3: Yes
      3: Wholly
      7: Too far
  - key: truth
    question: Again?
    scale: [1, 2]
    weight: -1
    anchors: {1: a, 2: b}
gates:
  - {dimension: trth, at_or_below: 1, caps_overall_at: 1}
  - {dimension: truth, at_or_below: 9, caps_overall_at: 1}
  - {dimension: truth, at_or_below: 1, caps_overall_at: 5}
"""


def problems(project, text):
    path = project.write("rubric.yaml", text)
    output = cli("validate", "--rubric", path, status=1).stderr
    return [(int(line), rest) for line, rest in re.findall(r"rubric.yaml, line (\d+): (.*)", output)]


def test_every_problem_is_listed_with_its_line(project):
    expected = [
        (8, "Did you mean `weight`?"),
        (9, "point 2 of `truth` has no anchor text"),
        (12, "`3` is given twice, first on line 11"),
        (13, "anchor 7 is off the scale"),
        (14, "two dimensions have the key"),
        (17, "greater than or equal to 0"),
        (20, "Did you mean `truth`?"),
        (21, "threshold 9 is off the scale"),
        (22, "cap 5 is off"),
    ]
    found = problems(project, FAULTY)
    assert [line for line, _ in found] == [line for line, _ in expected]
    assert all(words in text for (_, text), (_, words) in zip(found, expected, strict=True))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (rubric(dimension("a", weight=0)), "every weight is 0"),
        (rubric(dimension("a", scale=[3, 2, 1])), "ascending"),
        (rubric("a", dimension("b", metric="nominal", weight=1)), "cannot be averaged"),
        (rubric("a", dimension("b", metric="nominal"), gates=[gate("b")]), "is nominal"),
        (rubric(dimension("a", scale={"min": 0, "max": 9}, anchors={0: "low"})), "point 9"),
        (rubric(dimension("a", weight="nan")), "finite"),
    ],
)
def test_a_rubric_that_cannot_score_is_refused(project, written, words):
    assert words in problems(project, yaml.safe_dump(written))[0][1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name: " + "[" * 100_000, "nest"),
        (
            "a: &a [x, x]\n"
            + "".join(f"{'a' * (n + 1)}: &{'a' * (n + 1)} [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 40)),
            "aliases",
        ),
        ("name: &loop [*loop]", "aliases"),
        ("name: x\n\tversion: 1", "not tabs"),
        ("- a list", "holds no fields"),
    ],
    ids=["deep", "aliases", "loop", "tab", "list"],
)
def test_yaml_past_a_limit_or_broken_is_refused(project, text, words):
    assert words in problems(project, text)[0][1]


def test_yaml_guesses_no_types(project):
    project.write("rubrics/rubric.yaml", FAULTY.split("    wieght")[0] + "    anchors: {1: no, 2: 1.50, 3: yes}\n")
    project.labels([("i", "007", "truth", 1), ("i", "7", "truth", 2)])
    project.write(
        "evaluators/panel.yaml", "rubric: rubrics/rubric.yaml\nlabels: labels.csv\ngraders: {007: {exclude: true}}"
    )
    project.run()
    assert project.one("SELECT rubric_version FROM run") == "1.10"
    assert project.sql("SELECT text FROM anchors ORDER BY score") == [("no",), ("1.50",), ("yes",)]
    assert project.sql("SELECT grader_id FROM labels") == [("7",)]


def test_validate_lists_the_problems_of_every_file_and_writes_nothing(project):
    project.released()
    project.evaluator("typo", release={"min_kapa": 0.5})
    project.evaluator("lost", labels="nowhere/*.csv")
    project.labels([("i", "a", "truth", 9)] + [(f"j{n}", "a", "truth", 3) for n in range(99)], name="odd.csv")
    project.evaluator("odd", labels="odd.csv")
    before = sorted(project.root.rglob("*"))
    result = project.cli("validate", status=1)
    assert "Did you mean `min_kappa`?" in result.stderr
    assert "nowhere/*.csv" in result.stderr
    assert "odd.csv, line 2: off_scale" in result.stderr
    assert "100 rows: 99 kept, 1 off_scale" in result.stdout
    assert sorted(project.root.rglob("*")) == before


def test_the_key_ignores_form(project):
    project.released()
    project.write("prompt.txt", "Grade it.\nTwice.\n")
    project.rubric("truth", "style", gates=[gate("truth"), gate("style")])
    project.evaluator(models={"a": {"prompt": "prompt.txt", "decoding_settings": {"temperature": 0}}})
    key = project.key()

    project.write("moved.txt", "").write_bytes(b"Grade it.\r\nTwice.\r\n")
    spelt_out = rubric(dimension("style", weight=1.0, metric="ordinal"), "truth", gates=[gate("style"), gate("truth")])
    project.write("other.yaml", "# A comment.\n" + yaml.safe_dump(spelt_out, sort_keys=True))
    model = {"prompt": "moved.txt", "decoding_settings": {"temperature": 0.0}, "observed_vendor": "unknown"}
    project.evaluator(rubric="other.yaml", models={"a": model}, acceptance_threshold=3, release={"min_items": 5})
    assert project.key() == key


def test_the_key_follows_substance(project):
    project.released()
    keys = [project.key()]
    for fields in (
        {"acceptance_threshold": 4},
        {"generator": {"observed_model_snapshot": "g"}},
        {"models": {"a": {"decoding_settings": {"temperature": 0}}}},
        {"models": {"a": {"decoding_settings": {"temperature": 0.2}}}},
        {"models": {"a": {"decoding_settings": {"temperature": 0.2}, "prompt_hash": "abc"}}},
    ):
        project.evaluator(**fields)
        keys.append(project.key())
    project.rubric("truth", dimension("style", weight=2))
    keys.append(project.key())
    assert len(set(keys)) == len(keys)
    assert all(re.fullmatch("panel-[0-9a-f]{12}", key) for key in keys)


def test_an_option_left_empty_means_none_but_a_number_does_not(project):
    project.released()
    key = project.key()
    project.rubric(gates=None)
    project.write(
        "evaluators/panel.yaml", "rubric: rubrics/rubric.yaml\nlabels: labels.csv\ngold:\nrelease:\nmodels:\n"
    )
    assert project.key() == key
    assert "is empty" in problems(project, yaml.safe_dump(rubric(dimension("a", weight=None))))[0][1]
