"""Scores, gates and the queue, against the rules worked item by item."""

import json
import random
from fractions import Fraction

import pytest
from projects import cli, dimension, gate


def run(project, sheets, gates, **fields):
    """`sheets` gives each grader's scores on x, y and z for one item."""
    project.rubric("x", "y", "z", gates=gates)
    rows = [("i", n, key, s) for n, sheet in enumerate(sheets) for key, s in zip("xyz", sheet, strict=True) if s]
    project.labels(rows)
    project.evaluator(**fields)
    project.run()
    return project.sql("SELECT overall, gates, status FROM item_scores")[0]


def test_two_who_both_trip_a_gate_do_not_flip_it(project):
    assert run(project, [(5, 2, 5), (1, 2, 1)], [gate("y")]) == (2, ["y"], "rejected")
    assert project.sql("SELECT is_gate_flip, max_gap FROM adjudication_queue") == [(False, 4)]


def test_graders_who_trip_different_gates_cap_the_item_together(project):
    sheets = [(2, 5, 5), (2, 5, 5), (5, 2, 5), (5, 2, 5), (5, 5, 5)]
    assert run(project, sheets, [gate("x"), gate("y")]) == (2, ["x", "y"], "disputed")


def test_no_score_on_a_gated_dimension_is_incomplete(project):
    assert run(project, [(5, None, 5)], [gate("y")]) == (None, [], "incomplete")


def test_too_few_graders_is_incomplete(project):
    assert run(project, [(5, 5, 5), (5, 5, None)], [], min_graders=2)[2] == "incomplete"


@pytest.mark.parametrize(("gates", "allowed", "overall"), [([], False, 5), (["y"], False, None), (["y"], True, 5)])
def test_not_applicable_leaves_the_mean_unless_a_gate_forbids(project, gates, allowed, overall):
    project.rubric("x", dimension("y", allow_not_applicable=allowed), gates=[gate(key) for key in gates])
    project.labels([("i", "a", "x", 5), ("i", "a", "y", "N/A")])
    project.evaluator()
    project.run()
    assert project.one("SELECT overall FROM item_scores") == overall


def test_score_prints_one_graders_scores_with_a_half_going_up(project):
    rubric = project.rubric("x", dimension("y", scale=[0, 1]))
    labels = project.labels([("i", "a", "x", 4), ("i", "a", "y", 0), ("i", "b", "x", 1), ("i", "b", "y", 1)])
    result = cli("score", "--rubric", rubric, "--labels", labels, "--grader", "a")
    assert json.loads(result.stdout) == {"item_id": "i", "raw": 2.5, "overall": 3, "gates": [], "status": "accepted"}
    assert "No release was checked" in result.stderr


WEIGHTS = {"x": Fraction(3, 2), "y": Fraction(1), "z": Fraction(0)}
GATES = [("x", 2, 2), ("x", 1, 1), ("y", 1, 2), ("z", 1, 1)]


def lowest_cap(scores):
    return min((cap for key, limit, cap in GATES if scores.get(key, 9) <= limit), default=9)


def overall_of(scores, cap):
    raw = sum(WEIGHTS[key] * Fraction(scores[key]).limit_denominator(10**9) for key in "xy") / sum(WEIGHTS.values())
    return min(int(raw + Fraction(1, 2)), cap)


def by_the_rules(sheets, consensus, decisions):
    """One item's overall, status and place in the queue, in plain loops and exact fractions."""
    sheets = [sheet | decisions for sheet in sheets]
    applied, is_flip, is_split = [], False, False
    for key, limit, cap in GATES:
        voters = [sheet for sheet in sheets if key in sheet]
        n_low, is_tripped = sum(lowest_cap(s) <= cap for s in voters), any(s[key] <= limit for s in voters)
        if is_tripped and 2 * n_low >= len(voters):
            applied.append((key, cap))
        if is_tripped and n_low < len(voters):
            is_flip = True
            is_split |= 10 * min(n_low, len(voters) - n_low) >= len(voters)
    columns = [[sheet[key] for sheet in sheets if key in sheet] for key in "xyz"]
    is_queued = is_flip or any(max(each) - min(each) >= 2 for each in columns if each)
    if not all(columns):
        return None, "incomplete", is_flip if is_queued else None
    overall = overall_of(consensus, min((cap for _, cap in applied), default=9))
    caps = [min([lowest_cap(sheet)] + [cap for key, cap in applied if key not in sheet]) for sheet in sheets]
    n_accepting = sum(overall_of(consensus | sheet, cap) >= 3 for sheet, cap in zip(sheets, caps, strict=True))
    is_split |= 4 * min(n_accepting, len(sheets) - n_accepting) >= len(sheets)
    status = "disputed" if is_queued and is_split else "accepted" if overall >= 3 else "rejected"
    return overall, status, is_flip if is_queued else None


@pytest.mark.parametrize("seed", [11, 12, 13])
def test_random_ragged_panels_follow_the_rules(project, seed):
    rng, items, decisions = random.Random(seed), {}, {}
    for item in map(str, range(400)):
        level = rng.uniform(1, 5.5)
        sheets = {
            grader: {
                key: min(5, max(1, round(rng.gauss(level, 0.7)))) for key in rng.sample("xyz", rng.choice([1, 3, 3, 3]))
            }
            for grader in rng.sample(range(14), rng.choice([1, 2, 3, 4, 5, 12]))
        }
        items[item], decisions[item] = sheets, {key: rng.randint(1, 5) for key in "xyz" if rng.random() < 0.1}
    project.rubric(*(dimension(key, weight=float(w)) for key, w in WEIGHTS.items()), gates=[gate(*g) for g in GATES])
    project.labels([(i, g, key, s) for i in items for g, sheet in items[i].items() for key, s in sheet.items()])
    project.gold([(i, key, s) for i in decisions for key, s in decisions[i].items()], name="decisions.csv")
    project.evaluator(decisions="decisions.csv")
    project.run()

    consensus = {item: {} for item in items}
    for item, key, score, basis in project.sql("SELECT item_id, dimension, score, basis FROM consensus"):
        given = [decisions[item][key]] if key in decisions[item] else [s[key] for s in items[item].values() if key in s]
        assert min(given) <= score <= max(given)
        assert (basis == "decision") == (key in decisions[item])
        consensus[item][key] = score
    sql = "SELECT item_id, overall, status, is_gate_flip FROM item_scores LEFT JOIN adjudication_queue USING (item_id)"
    found = {item: tuple(rest) for item, *rest in project.sql(sql)}
    assert found == {item: by_the_rules(items[item].values(), consensus[item], decisions[item]) for item in items}
    assert len({status for _, status, _ in found.values()}) == 4

    order = project.sql("SELECT NOT is_disputed, NOT is_gate_flip FROM adjudication_queue ORDER BY rank")
    assert order == sorted(order)
    for item, grader, overall in project.sql("SELECT item_id, grader_id, overall FROM grader_scores"):
        sheet = items[item][int(grader)]
        assert overall == (overall_of(sheet, lowest_cap(sheet)) if len(sheet) == 3 else None)
