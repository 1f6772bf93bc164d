from itertools import combinations

import numpy as np
import pytest

from rubric_pipeline.diagnoses.anchors import diagnose_anchors
from rubric_pipeline.simulation.grid import draw_case
from rubric_pipeline.stats.swaps import swap_rates


def test_swap_rates_equal_a_count_of_every_pair(panel):
    rng = np.random.default_rng(1)
    scores = np.where(rng.random((6, 50)) < 0.3, np.nan, rng.choice([1, 2, 3, 5], (6, 50)))
    every_pair = [set(pair) for item in scores.T for pair in combinations(item[~np.isnan(item)], 2)]
    for row in diagnose_anchors(panel(dict(zip("abcdef", scores, strict=True))))["anchor_pairs"].itertuples():
        points = {row.low, row.high}
        assert row.swaps == every_pair.count(points)
        assert row.n_pairs == sum(bool(pair & points) for pair in every_pair)
        assert row.swap_rate_low <= row.swap_rate == row.swaps / row.n_pairs <= row.swap_rate_high


@pytest.mark.parametrize(("n_graders", "n_items"), [(2, 40), (4, 200), (20, 40)])
def test_intervals_cover_the_truth_though_pairs_share_labels(n_graders, n_items):
    rng = np.random.default_rng(2)
    case = draw_case(rng, 20_000, shape="bell", noise_model="rounded", panel="clean", n_graders=n_graders)
    population, _ = case.draw(rng)
    truth, covered = swap_rates(population).rate.diagonal(1), []
    for batch in range(100):
        swaps = swap_rates(population.where(population.item // n_items == batch))
        covered += list((swaps.low.diagonal(1) <= truth) & (truth <= swaps.high.diagonal(1)))
    assert 0.92 <= np.mean(covered) < 0.995


def test_a_very_long_scale_lists_only_neighbours_and_points_that_were_swapped(panel):
    pairs = diagnose_anchors(panel({"a": [10, 500], "b": [900, 501]}, scale=range(1001)))["anchor_pairs"]
    assert len(pairs) == 1001
    assert pairs.loc[pairs["swaps"] > 0, ["low", "high"]].to_numpy().tolist() == [[10, 900], [500, 501]]


def test_a_continuous_scale_is_counted_in_bins_and_has_no_pairs(panel):
    tables = diagnose_anchors(panel({"a": [0, 0.3, 0.299], "b": [1, 0.7, 0.95]}, scale={"min": 0, "max": 1}))
    assert tables["score_counts"]["n"].tolist() == [1, 0, 1, 1, 0, 0, 0, 1, 0, 2]
    assert tables["score_counts"].iloc[3][["score", "score_to"]].tolist() == [0.3, 0.4]
    assert tables["anchor_pairs"].empty
