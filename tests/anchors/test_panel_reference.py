import numpy as np
import pytest

from rubric_pipeline.simulation.grid import draw_case
from rubric_pipeline.stats.panel import panel_of
from rubric_pipeline.stats.sampling import sample_of_items


def test_a_reference_is_the_other_kept_graders_weighted_mean():
    rng = np.random.default_rng(1)
    ratings, _ = draw_case(rng, 200, panel="sparse").plant(0, guess_rate=1).plant(1, bias=0.8).draw(rng)
    found = panel_of(ratings)
    assert found.is_kept.tolist() == [False] + [True] * 7
    for label, (item, grader) in enumerate(zip(ratings.item, ratings.grader, strict=True)):
        others = ratings.where((ratings.item == item) & (ratings.grader != grader) & (ratings.grader != 0))
        scores, weights = others.score - found.offset[others.grader], found.weight[others.grader]
        expected = np.average(scores, weights=weights) if len(others) else np.nan
        assert found.reference(ratings)[label] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("shifts", "offsets"), [((0, 0, 1), (0, 0, 1)), ((0, 1), (-0.5, 0.5))])
def test_offsets_are_from_the_median_grader(panel, shifts, offsets):
    truth = np.random.default_rng(2).integers(1, 5, 500)
    ratings = panel({name: truth + shift for name, shift in zip("abc", shifts, strict=False)}).ratings["d"]
    assert panel_of(ratings).offset == pytest.approx(offsets, abs=0.01)


@pytest.mark.parametrize("trait", [{"is_reversed": True}, {"is_constant": True}, {"guess_rate": 0.7}])
def test_a_grader_who_does_not_follow_two_others_is_left_out(trait):
    rng = np.random.default_rng(3)
    for _ in range(10):
        ratings, _ = draw_case(rng, 300, shape="bell", panel="clean", n_graders=3).plant(1, **trait).draw(rng)
        found = panel_of(ratings)
        assert found.is_kept.tolist() == [True, False, True] and not found.is_weak


def test_graders_with_no_item_in_common_have_no_reference(panel):
    ratings = panel({"a": [1, None], "b": [None, 2]}).ratings["d"]
    found = panel_of(ratings)
    assert np.isnan(found.reference(ratings)).all() and found.is_weak and not found.is_kept.any()


def test_the_sample_keeps_whole_items_and_all_of_a_small_grader():
    rng = np.random.default_rng(4)
    ratings, _ = draw_case(rng, 20_000, panel="clean").draw(rng)
    ratings = ratings.where((ratings.grader > 0) | (ratings.item % 500 == 7))
    sample = sample_of_items(ratings, 3000, 50)
    assert 2700 < len(sample) < 3500
    assert (sample.grader == 0).sum() == 40
    assert np.isin(ratings.item, sample.item).sum() == len(sample)
