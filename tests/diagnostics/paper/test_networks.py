import numpy as np
import pytest
import torch

from diagnostics.learning.networks import Task
from diagnostics.paper.conjugate_gradient import descend
from diagnostics.paper.learners import LEARNERS
from diagnostics.paper.networks import build, train
from diagnostics.paper.settings import preset
from sensors.errors import InputError


def halves(targets):
    first = (np.arange(len(targets)) < 0.7 * len(targets))[:, None]
    return np.where(first, targets, np.nan), np.where(first, np.nan, targets)


def test_conjugate_gradient_solves_a_quadratic_in_about_as_many_steps_as_it_has_unknowns():
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.normal(size=(8, 8)))[0]
    matrix, right = torch.tensor(basis * np.geomspace(1, 1000, 8) @ basis.T), torch.tensor(rng.normal(size=8))
    steps = descend(lambda w: (float(w @ matrix @ w / 2 - right @ w), matrix @ w - right), torch.zeros_like(right))
    reached = [weights for weights, _ in zip(steps, range(16), strict=False)][-1]
    assert reached.numpy() == pytest.approx(np.linalg.solve(matrix, right), abs=1e-4)


def test_conjugate_gradient_finds_the_floor_of_rosenbrocks_valley_and_stops():
    def valley(w):
        w = w.detach().requires_grad_()
        height = (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2
        return height.item(), torch.autograd.grad(height, w)[0]

    *_, last = descend(valley, torch.tensor([-1.2, 1.0]))
    assert last.numpy() == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("network", "changes", "learns"),
    [
        ("tdnn", {"epochs": 40}, True),
        ("tdnn", {"epochs": 40, "delay": 1}, False),
        ("lstm", {"epochs": 40, "section": 32, "batch": 8, "learning_rate": 0.03}, True),
    ],
)
def test_a_delay_of_two_samples_is_learnt_only_with_memory_for_it(network, changes, learns):
    inputs = np.random.default_rng(1).normal(size=(1500, 2))
    targets = np.tanh(np.roll(inputs[:, :1], 2, axis=0))
    trained = train(preset(network, changes), inputs, *halves(targets))
    error = np.mean((trained.network.predict(inputs) - targets)[1050:] ** 2) / targets.var()
    assert error < 0.15 if learns else error > 0.9


def test_training_stops_ten_epochs_after_its_best_and_keeps_the_best():
    rng = np.random.default_rng(2)
    inputs = rng.normal(size=(200, 5))
    training, validation = halves(inputs[:, :1] + rng.normal(size=(200, 1)))
    trained = train(preset("tdnn"), inputs, training, validation)
    assert len(trained.losses) - 1 == np.argmin(trained.losses) + 10
    assert np.nanmean((trained.network.predict(inputs) - validation) ** 2) == pytest.approx(min(trained.losses))


@pytest.mark.parametrize("solver", ["adam", "sgdm", "rmsprop"])
def test_training_is_seeded_and_leaves_the_global_generator_alone(solver):
    inputs = np.random.default_rng(3).normal(size=(100, 2))
    settings, state = preset("lstm", {"epochs": 3, "section": 10, "solver": solver}), torch.get_rng_state()
    first, again, other = (train(settings, inputs, *halves(inputs), seed).losses for seed in (1, 1, 2))
    assert first == again != other
    assert first[-1] < first[0]
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("name", ["tdnn", "lstm"])
def test_settled_is_the_prediction_for_a_row_that_holds(name):
    torch.manual_seed(0)
    network, row = build(preset(name), 3, 2), np.array([[0.5, -1.0, 2.0]])
    torch.nn.init.normal_(network.last.weight)
    assert network.settled(row)[0] == pytest.approx(network.predict(row.repeat(300, axis=0))[-1], abs=0.01)


@pytest.mark.parametrize("name", LEARNERS)
def test_as_a_per_node_model_each_node_learns_from_its_own_inputs_only(name):
    rng = np.random.default_rng(4)
    inputs = rng.normal(size=(1200, 3))
    targets = np.column_stack([np.tanh(inputs[:, 0]), inputs[:, 2], np.full(1200, np.nan)])
    reads = np.array([[True, False, False], [True, True, False], [True, True, True]])
    models = LEARNERS[name](Task(inputs, targets, np.arange(3), reads, np.arange(1200) // 600), 0)
    errors = np.mean((models.predict(inputs) - targets) ** 2, axis=(0, 1))
    assert errors[0] < 0.05
    assert errors[1] > 0.9
    assert models.settled(inputs[:7]).shape == (2, 7, 3)
    assert not models.settled(inputs[:7])[..., 2].any()


@pytest.mark.parametrize(
    ("network", "changes", "message"),
    [
        ("lsmt", {}, "Did you mean 'lstm'"),
        ("tdnn", {"unit": 3}, "Did you mean 'units'"),
        ("tdnn", {"units": "0"}, "units=0"),
        ("lstm", {"learning_rate": "nan"}, "learning_rate=nan"),
    ],
)
def test_bad_settings_are_named(network, changes, message):
    with pytest.raises(InputError, match=message):
        preset(network, changes)
