"""Shapley values of 24-input networks: CPU time against shap's PermutationExplainer, at equal error.

    python benchmarks/shapley_speed.py

shap runs at its default budget, on its largest default background, after a warm-up that compiles it. Ours
then takes the fewest pairs, in steps of 10, that give no larger an error. Errors are measured against a long
run, which a long run of shap must agree with.
"""

import time
from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import shap
import torch

from diagnostics.learning.shapley import Model, attribute

INPUTS, ROWS, BACKGROUND, REPEATS = 24, 24, 100, 3


def make_inputs(shared: float, rng: np.random.Generator) -> np.ndarray:
    """Standard normal columns, with the share of their variance that follows one load."""
    load, own = rng.normal(size=(4000, 1)), rng.normal(size=(4000, INPUTS))
    return (np.sqrt(shared) * load + np.sqrt(1 - shared) * own).astype(np.float32)


def make_network(activation: type[torch.nn.Module], inputs: np.ndarray, epochs: int) -> Model:
    torch.manual_seed(0)
    linear = torch.nn.Linear
    net = torch.nn.Sequential(linear(INPUTS, 24), activation(), linear(24, 24), activation(), linear(24, 1))
    x = torch.from_numpy(inputs)
    y = torch.tanh(x[:, 0] * x[:, 1]) + x[:, 2] ** 2 / 2 + torch.sin(x[:, 3] + x[:, 4]) + x[:, 5:10].sum(dim=1) / 3
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01)
    for _ in range(epochs):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(net(x)[:, 0], y).backward()
        optimiser.step()
    net.requires_grad_(False)
    return lambda rows: net(torch.as_tensor(rows, dtype=torch.float32))[:, 0].numpy()


def measure(run: Callable[..., np.ndarray], truth: np.ndarray) -> tuple[float, float]:
    """Median CPU seconds and root-mean-square error over a few seeds."""
    seconds, errors = [], []
    for seed in range(1, REPEATS + 1):
        start = time.process_time()
        errors.append(run(seed=seed) - truth)
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), float(np.sqrt(np.mean(np.square(errors))))


def compare(model: Model, rows: np.ndarray, background: np.ndarray) -> dict[str, float]:
    def ours(**settings: object) -> np.ndarray:
        return attribute(model, rows, background, **settings).values

    def theirs(seed: int, budget: int = 500) -> np.ndarray:
        explainer = shap.PermutationExplainer(model, shap.maskers.Independent(background), seed=seed)
        return explainer(rows, max_evals=budget, silent=True).values.T

    truth = ours(pairs=96 * BACKGROUND)
    long_error = np.sqrt(np.mean((theirs(0, budget=4000) - truth) ** 2))
    shap_seconds, shap_error = measure(theirs, truth)
    assert long_error < 0.6 * shap_error, "shap does not converge to the reference"
    for pairs in count(20, 10):
        seconds, error = measure(partial(ours, pairs=pairs), truth)
        if error <= shap_error:
            break
    ratio = shap_seconds / seconds
    return {
        "shap s": shap_seconds,
        "shap error": shap_error,
        "pairs": pairs,
        "s": seconds,
        "error": error,
        "ratio": ratio,
    }


def main() -> None:
    torch.set_num_threads(1)
    results = {}
    for name, activation, shared, epochs in [
        ("trained tanh, inputs follow load", torch.nn.Tanh, 0.8, 300),
        ("trained tanh, independent inputs", torch.nn.Tanh, 0.0, 300),
        ("random tanh, independent inputs", torch.nn.Tanh, 0.0, 0),
        ("random ReLU, independent inputs", torch.nn.ReLU, 0.0, 0),
    ]:
        inputs = make_inputs(shared, np.random.default_rng(0))
        results[name] = compare(make_network(activation, inputs, epochs), inputs[:ROWS], inputs[-BACKGROUND:])
    print(pd.DataFrame(results).T.to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
