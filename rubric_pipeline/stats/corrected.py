"""A judge's acceptance rate, corrected for the errors that it makes on items with ground truth.

Both methods take `checked`, a 2 x 2 table of counts by truth and then by verdict (0 rejected, 1 accepted), and
`unchecked`, the counts of the two verdicts on the other items.
"""

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.stats.intervals import Z_95, Estimate, wilson

_TRUTH, _VERDICT = np.indices((2, 2))
_FEW = 8
_STEPS = 1000


def prediction_powered(checked: Ints, unchecked: Ints) -> Estimate:
    """PPI++ (Angelopoulos, Duchi and Zrnic, 2023), for ground truth on a random sample.

    It needs items of both kinds. The published interval has no width where the judge was never wrong, so wherever
    errors or either truth were seen under eight times, it is widened to cover the same interval after adding
    Agresti and Coull's pseudo-items, one in each cell.
    """
    value, low, high = _powered(checked, unchecked)
    if min(checked[0, 1] + checked[1, 0], *checked.sum(axis=1)) < _FEW:
        _, smooth_low, smooth_high = _powered(checked + 1, unchecked + 2)
        low, high = min(low, smooth_low), max(high, smooth_high)
    value, low, high = np.clip([value, low, high], 0, 1).tolist()
    return Estimate(value, low, high)


def _powered(checked: Ints, unchecked: Ints) -> tuple[float, float, float]:
    n, n_unchecked = checked.sum(), unchecked.sum()
    share, observed = checked / n, unchecked[1] / n_unchecked
    pooled = (checked[:, 1].sum() + unchecked[1]) / (n + n_unchecked)
    pooled_variance = pooled * (1 - pooled) * (n + n_unchecked) / (n + n_unchecked - 1)
    covariance = share[1, 1] - share[1].sum() * share[:, 1].sum()
    trust = np.clip(covariance / ((1 + n / n_unchecked) * pooled_variance), 0, 1) if pooled_variance else 0.0
    residual = _TRUTH - trust * _VERDICT
    correction = (share * residual).sum()
    variance = trust**2 * observed * (1 - observed) / n_unchecked + (share * (residual - correction) ** 2).sum() / n
    value, margin = trust * observed + correction, Z_95 * np.sqrt(variance)
    return value, value - margin, value + margin


def rogan_gladen(checked: Ints, unchecked: Ints) -> Estimate:
    """Rogan and Gladen's correction (1978), for ground truth chosen by class, kept within 0 and 1.

    The interval holds each true rate that, with the sampling error of sensitivity, specificity and the observed rate,
    could have given what was observed. Undefined without both truths, where the judge does not accept good items more
    often than bad ones, or where no true rate could have.
    """
    if not checked.sum(axis=1).all():
        return Estimate(reason="ground truth needs both items that it accepts and items that it rejects")
    counts = np.vstack([checked, unchecked])
    accepted, n = counts[:, 1], counts.sum(axis=1)
    of_bad, of_good, observed = share = accepted / n
    if of_good <= of_bad:
        return Estimate(reason="the judge accepts good items no more often than bad ones")
    value = float(np.clip((observed - of_bad) / (of_good - of_bad), 0, 1))
    rates = np.append(np.linspace(0, 1, _STEPS + 1), value)
    possible = rates[_could_give(rates, share, *wilson(accepted, n))]
    if not len(possible):
        return Estimate(
            reason="no true rate gives the observed one, so the items with ground truth are unlike the rest"
        )
    # One step outward, so that the grid never narrows the interval.
    low, high = np.clip([possible.min() - 1 / _STEPS, possible.max() + 1 / _STEPS], 0, 1).tolist()
    return Estimate(value, low, high)


def _could_give(rates: Floats, share: Floats, low: Floats, high: Floats) -> Flags:
    """Whether the interval of (acceptance expected - acceptance observed) holds 0, by Zou and Donner's MOVER (2008)."""
    weights = np.column_stack([1 - rates, rates, -np.ones(len(rates))])
    gap = weights @ share
    toward_zero = np.where(weights * gap[:, None] > 0, share - low, high - share)
    return gap**2 <= ((weights * toward_zero) ** 2).sum(axis=1) + 1e-18
