from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from diagnostics.learning.shapley import attribute, shapley_values

PLAYERS = 6
tables = arrays(float, 2**PLAYERS, elements=st.floats(-100, 100))
budgets = st.sampled_from([2, 1000])  # sampled, exact


def game(table):
    return lambda coalitions: table[coalitions @ (1 << np.arange(coalitions.shape[1]))]


def network(inputs, outputs=(), seed=0):
    rng = np.random.default_rng(seed)
    first, last = rng.normal(size=(inputs, 12)) / np.sqrt(inputs), rng.normal(size=(12, *outputs))
    return lambda rows: np.tanh(rows @ first + 0.3) @ last


def test_the_glove_game_has_its_textbook_values():
    result = shapley_values(lambda has: 1.0 * ((has[:, 0] | has[:, 1]) & has[:, 2]), 3)
    assert result.exact
    assert result.values == pytest.approx([1 / 6, 1 / 6, 2 / 3])
    assert "player 2: 0.6667" in str(result)


def test_exact_values_are_the_mean_gain_over_all_orders():
    table = np.random.default_rng(0).normal(size=(2**5, 3))
    gains = np.zeros((5, 3))
    for order in permutations(range(5)):
        joined = 0
        for player in order:
            gains[player] += table[joined | 1 << player] - table[joined]
            joined |= 1 << player
    assert shapley_values(game(table), 5).values == pytest.approx(gains / 120)


@settings(deadline=None, max_examples=40)
@given(tables, tables, st.floats(-5, 5), budgets)
def test_efficiency_linearity_and_the_null_player(first, second, factor, pairs):
    def solve(worth):
        return shapley_values(lambda has: worth(has[:, :PLAYERS]), PLAYERS + 1, pairs=pairs)

    result = solve(game(first))
    assert result.exact == (pairs == 1000)
    assert result.base + result.values.sum() == pytest.approx(first[-1], abs=1e-9)
    assert result.values[PLAYERS] == pytest.approx(0, abs=1e-9)
    both = result.values + factor * solve(game(second)).values
    assert solve(game(first + factor * second)).values == pytest.approx(both, abs=1e-9)


@settings(deadline=None, max_examples=40)
@given(tables)
def test_symmetry(table):
    swap = [1, 0, *range(2, PLAYERS)]
    result = shapley_values(lambda has: game(table)(has) + game(table)(has[:, swap]), PLAYERS)
    assert result.values[0] == pytest.approx(result.values[1], abs=1e-9)


@pytest.mark.parametrize("players", [3, 4, 5, 8, 9, 16, 24, 32, 63])
def test_interactions_of_two_players_need_no_luck(players):
    links = np.random.default_rng(4).normal(size=(players, players))
    result = shapley_values(lambda has: ((has @ links) * has).sum(axis=1) + 7, players, pairs=2)
    assert result.values == pytest.approx((links.sum(axis=0) + links.sum(axis=1)) / 2)
    assert result.base == 7


def test_two_pairs_are_unbiased_on_an_arbitrary_game():
    worth = game(np.random.default_rng(5).normal(size=2**PLAYERS))
    runs = np.array([shapley_values(worth, PLAYERS, pairs=2, seed=seed).values for seed in range(3000)])
    assert np.all(abs(runs.mean(axis=0) - shapley_values(worth, PLAYERS).values) < 4 * runs.std(axis=0) / 3000**0.5)


def test_an_input_that_the_model_ignores_gets_exactly_zero():
    rows, background = np.split(np.random.default_rng(6).normal(size=(28, 24)), [8])
    values = attribute(lambda x: np.tanh(x[:, 1:].sum(axis=1)), rows, background, pairs=20).values
    assert not values[0].any()
    assert values[1:].all()


def test_sampling_is_seeded_and_spread_orders_err_less_than_independent_ones_would():
    weights = np.random.default_rng(1).uniform(size=12)

    def worth(has):
        return np.sin(has @ weights)

    truth = shapley_values(worth, 12, pairs=1000).values
    runs = [shapley_values(worth, 12, pairs=32, seed=seed) for seed in range(40)]
    assert 0.4 < np.std([(run.values - truth) / run.errors for run in runs]) < 0.9
    assert np.array_equal(runs[3].values, shapley_values(worth, 12, pairs=32, seed=3).values)


def test_attributions_match_the_shap_package():
    shap = pytest.importorskip("shap")
    rows, background = np.split(np.random.default_rng(2).normal(size=(24, 7)), [4])
    model = network(7)
    # With all 126 coalitions in its budget, the kernel explainer enumerates them.
    theirs = shap.KernelExplainer(model, background).shap_values(rows, nsamples=1000, l1_reg=False, silent=True).T
    exact = attribute(model, rows, background, pairs=1000)
    sampled = attribute(model, rows, background, pairs=50)
    assert exact.exact
    assert exact.values == pytest.approx(theirs, abs=1e-8)
    assert not sampled.exact
    assert sampled.base == pytest.approx(model(background).mean())
    assert np.all(np.abs(sampled.values - theirs) < 5 * sampled.errors)


@pytest.mark.parametrize("pairs", [4, 45, 10_000])
def test_groups_of_a_linear_model_with_several_outputs(pairs):
    rng = np.random.default_rng(3)
    rows, background, slopes = rng.normal(size=(5, 9)), rng.normal(size=(30, 9)), rng.normal(size=(9, 2))
    groups = [[0, 3], [1], [2, 4, 5], [6], [7]]  # column 8 stays as it is
    result = attribute(lambda x: x @ slopes, rows, background, groups, pairs=pairs)
    expected = [(rows - background.mean(axis=0))[:, group] @ slopes[group] for group in groups]
    assert result.values == pytest.approx(np.array(expected))
    assert result.base + result.values.sum(axis=0) == pytest.approx(rows @ slopes)


def test_overlapping_groups_are_refused():
    with pytest.raises(ValueError, match="more than one group"):
        attribute(network(3), np.ones((1, 3)), np.zeros((1, 3)), [[0, 1], [1, 2]])
