from dataclasses import replace

import numpy as np
import pytest

from diagnostics.learning.networks import Task, fit_perceptrons

ROWS = 1200


def truth(x):
    """No straight line explains any of the first two."""
    return np.c_[x[:, 0] ** 2 - 1, x[:, 1] * x[:, 2], x[:, 0]]


def inputs(seed):
    return np.random.default_rng(seed).uniform(-(3**0.5), 3**0.5, (ROWS, 3))


@pytest.fixture(scope="module")
def task():
    """Three nodes with a target each. The last may not read the input that its target follows."""
    reads = np.array([[1, 0, 0], [0, 1, 1], [0, 1, 1]], dtype=bool)
    targets = truth(inputs(0)) + np.random.default_rng(1).normal(0, 0.1, (ROWS, 3))
    targets[::5, 0] = np.nan
    return Task(inputs(0), targets, np.arange(3), reads, np.arange(ROWS) % 4)


@pytest.fixture(scope="module")
def networks(task):
    return fit_perceptrons(task, seed=0)


def test_it_learns_nonlinear_functions_on_unseen_rows(networks):
    unseen = inputs(2)
    unexplained = ((networks.predict(unseen).mean(axis=0) - truth(unseen)) ** 2).mean(axis=0) / truth(unseen).var(
        axis=0
    )
    assert unexplained[:2].max() < 0.05
    assert unexplained[2] == pytest.approx(1, abs=0.05)


def test_a_node_reads_only_its_own_inputs(networks):
    unseen = inputs(2)
    for column, readers in enumerate([[True, False, False], [False, True], [False, True]]):
        moved = networks.predict(unseen + np.eye(3)[column]) != networks.predict(unseen)
        assert moved.any(axis=(0, 1))[: len(readers)].tolist() == readers


def test_a_member_does_not_train_on_its_own_fold(task):
    spoilt = replace(task, targets=task.targets + 2 * (task.fold[:, None] == 0))
    unseen = inputs(2)
    offsets = (fit_perceptrons(spoilt, seed=0).predict(unseen) - truth(unseen))[..., 0].mean(axis=1)
    assert abs(offsets[0]) < 0.15 < offsets[1:].min()


def test_the_seed_decides_the_weights(task, networks):
    unseen = inputs(2)
    assert np.array_equal(fit_perceptrons(task, seed=0).predict(unseen), networks.predict(unseen))
    assert not np.array_equal(fit_perceptrons(task, seed=1).predict(unseen), networks.predict(unseen))
