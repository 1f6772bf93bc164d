import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import chi2_contingency, mannwhitneyu, rankdata

from rubric_pipeline.stats.scan import scan, share_z, window_starts


def z_of(value, band, item=None, stratum=None):
    zeros = np.zeros(len(value), int)
    item, stratum = np.arange(len(value)) if item is None else item, zeros if stratum is None else stratum
    return scan(np.asarray(value, float), zeros, item, stratum, band.astype(int), (1, 1)).z[0, 0]


def test_on_ranks_it_is_the_rank_sum_test():
    rng, band = np.random.default_rng(0), np.arange(90) >= 60
    value = rng.normal(size=90) + band
    chance = mannwhitneyu(value[band], value[~band], use_continuity=False, method="asymptotic").pvalue
    assert z_of(rankdata(value), band) == pytest.approx(-ndtri(chance / 2), rel=1e-4)


def test_copies_within_an_item_are_no_more_evidence():
    rng, band = np.random.default_rng(1), np.arange(300) >= 200
    value = rng.normal(size=300) + band / 2
    copied = z_of(value.repeat(4), band.repeat(4), np.arange(300).repeat(4))
    assert copied == pytest.approx(z_of(value, band), rel=0.01)


def test_a_new_mix_of_strata_is_no_change():
    rng, band = np.random.default_rng(2), np.arange(1000) >= 800
    stratum = (rng.random(1000) < np.where(band, 0.8, 0.2)).astype(int)
    value = stratum + rng.normal(0, 0.3, 1000)
    assert z_of(value, band) > 10
    assert abs(z_of(value, band, stratum=stratum)) < 3


@pytest.mark.parametrize("table", [[[30, 20], [100, 400]], [[0, 40], [35, 165]]])
def test_shares_are_compared_by_the_g_test(table):
    (a, b), (c, d) = table
    assert share_z(a, a + b, c, c + d) ** 2 == pytest.approx(chi2_contingency(table, lambda_="log-likelihood")[0])


def test_every_start_of_a_change_has_a_window_that_is_mostly_after_it():
    rng = np.random.default_rng(3)
    for _ in range(50):
        sizes = rng.choice([1, 20, 500, 10_000], rng.integers(2, 40))
        after, starts = np.cumsum(sizes[::-1])[::-1], window_starts(sizes)
        assert starts.min() > 0
        for start in (each for each in range(1, len(sizes)) if after[each] >= 16):
            assert (np.minimum(after[starts] / after[start], after[start] / after[starts]) >= 0.5).any()
