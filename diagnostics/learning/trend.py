"""A ridge regression for each target and fold: the smooth term under the networks, which extrapolates sanely."""

import numpy as np

from sensors.arrays import Array, Rows

STRENGTHS = np.logspace(-6, 0, 7)


def fit_ridge(features: Array, targets: Array, fold: Rows, penalty: Array) -> Array:
    """Coefficients [fold, feature, target], each set fitted without its fold. NaN targets are skipped.

    `penalty` [target, feature] is relative. Each target takes the overall strength that best predicts unseen folds.
    """
    known, filled = np.isfinite(targets), np.nan_to_num(targets)
    parts = [fold == k for k in range(fold.max() + 1)]
    whole = np.array([_gram(features[part]) for part in parts])
    moments = np.array([features[part].T @ filled[part] for part in parts])
    coefficients = np.empty_like(moments)
    for t in range(targets.shape[1]):
        grams = whole - np.array([_gram(features[part & ~known[:, t]]) for part in parts])
        moment = moments[:, :, t, None]
        ridge = STRENGTHS[:, None, None, None] * np.diag(penalty[t] * max(1, known[:, t].sum()))
        tried = np.linalg.solve(grams.sum(0) - grams + ridge, moment.sum(0) - moment)
        unseen_error = (tried * (grams @ tried - 2 * moment)).sum(axis=(1, 2, 3))
        coefficients[:, :, t] = tried[unseen_error.argmin(), ..., 0]
    return coefficients


def _gram(features: Array) -> Array:
    return features.T @ features
