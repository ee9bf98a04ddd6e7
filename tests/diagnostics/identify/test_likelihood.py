"""The marginal likelihood against SciPy's Gaussian density, with every covariance written out in full."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from diagnostics.compare.courses import Course
from diagnostics.compare.deviations import Deviations
from diagnostics.compare.variation import Variation
from diagnostics.identify.candidates import Candidate
from diagnostics.identify.fits import SIZES
from diagnostics.identify.likelihood import FREEDOM, SIZE_PRIOR, TEMPER, Beside

CELLS, TAGS = 7, 3


def columns(candidate, course, loading):
    effect = course.shape[:, None] * candidate.signature
    return (effect[..., None] * loading).reshape(CELLS * TAGS, -1)


@pytest.mark.parametrize("beside_another", [False, True])
def test_the_evidence_is_the_ratio_of_two_densities(beside_another):
    rng = np.random.default_rng(0)
    variation = Variation(*(np.cov(rng.normal(size=(size, 30))) for size in (CELLS, TAGS)))
    old, new = (
        Candidate("change", at, None, rng.normal(size=(CELLS, TAGS)), np.ones(TAGS), 0.2 * np.eye(TAGS), typical=1.5)
        for at in "ab"
    )
    always, late = Course(np.ones(CELLS)), Course(np.array([0, 0, 0, 0.5, 1, 1, 1]))
    values = rng.normal(size=(CELLS, TAGS)) + old.signature + 2 * late.shape[:, None] * new.signature
    deviations = Deviations(list("xyz"), values, np.arange(CELLS), variation)
    accepted = [Beside(deviations, []).fit(old, always, 0)] * beside_another

    covariance = np.kron(variation.cells, variation.tags)
    for fit in accepted:
        free = columns(old, always, fit.size * np.c_[FREEDOM * old.pattern, old.doubt])
        covariance += free @ free.T
    mean, doubt = columns(new, late, new.pattern[:, None])[:, 0], columns(new, late, new.doubt)
    densities = [
        multivariate_normal.logpdf(values.ravel(), size * mean, covariance + size**2 * doubt @ doubt.T)
        for size in [0, *(SIZES * new.typical)]
    ]
    expected = logsumexp(TEMPER * (np.array(densities[1:]) - densities[0]), b=SIZE_PRIOR / 2)
    assert Beside(deviations, accepted).fit(new, late, 0).evidence == pytest.approx(expected)
