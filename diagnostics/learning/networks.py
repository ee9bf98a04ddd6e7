"""One small network for each node, all of them trained at once.

Every node has one network for each fold of the rows. Together they are its ensemble, and each one stops early on,
and is judged by, the fold that it never saw.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch

from diagnostics.arrays import Array, Mask, Rows

HIDDEN = 8
BATCH = 256
STEPS = 240
CHECKS = 8
LEARNING_RATE = 0.02
WEIGHT_DECAY = 0.3
MOST_CHECKED_ROWS = 4000


@dataclass(frozen=True)
class Task:
    """What to learn. Rows are in time order, and all values are standardised."""

    inputs: Array  # [row, input], with nothing missing
    targets: Array  # [row, target], NaN wherever there is nothing to learn from
    node: Rows  # [target]: the node whose network predicts it
    reads: Mask  # [node, input]: what each node's network may see
    fold: Rows  # [row]: the ensemble member that must not train on it

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1


class NodeModels(Protocol):
    """Fitted ensembles. Both methods take [row, input] and give [member, row, target]."""

    def predict(self, inputs: Array) -> Array:
        """For rows in time order."""

    def settled(self, inputs: Array) -> Array:
        """For each row as if it had held for a long time."""


Learner = Callable[[Task, int], NodeModels]  # the int is a seed


class Perceptrons(torch.nn.Module):
    """One tanh layer for each member and node, stored side by side so that two products run them all."""

    def __init__(self, task: Task, generator: torch.Generator) -> None:
        super().__init__()
        self.reads = torch.from_numpy(task.reads.T.repeat(HIDDEN, axis=1)).float()
        self.feeds = torch.from_numpy(np.arange(len(task.reads)).repeat(HIDDEN)[:, None] == task.node).float()
        fan_in = self.reads.sum(0).clamp(min=1)
        self.first = torch.nn.Parameter(torch.randn(task.folds, *self.reads.shape, generator=generator) / fan_in.sqrt())
        self.shift = torch.nn.Parameter(torch.randn(task.folds, 1, len(self.feeds), generator=generator))
        # A zero last layer means that an untrained network changes nothing.
        self.last = torch.nn.Parameter(torch.zeros(task.folds, *self.feeds.shape))
        self.offset = torch.nn.Parameter(torch.zeros(task.folds, 1, len(task.node)))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = torch.baddbmm(self.shift, inputs.expand(len(self.first), -1, -1), self.first * self.reads).tanh_()
        return torch.baddbmm(self.offset, hidden, self.last * self.feeds)

    @torch.no_grad()
    def predict(self, inputs: Array) -> Array:
        parts = torch.tensor(inputs, dtype=torch.float32).split(2048)
        return torch.cat([self(part) for part in parts], dim=1).double().numpy()

    settled = predict


def fit_perceptrons(task: Task, seed: int) -> Perceptrons:
    """Train with Adam, and keep each network as it was at its least error on its own fold."""
    generator = torch.Generator().manual_seed(seed)
    networks, best = Perceptrons(task, generator), Perceptrons(task, generator)
    rows = np.isfinite(task.targets).any(axis=1)
    inputs, targets = (torch.tensor(values[rows], dtype=torch.float32) for values in (task.inputs, task.targets))
    known, targets = targets.isfinite().float(), targets.nan_to_num()
    held_out = torch.from_numpy(task.fold[rows] == np.arange(task.folds)[:, None]).float()[..., None]
    checked = torch.randperm(len(inputs), generator=generator)[:MOST_CHECKED_ROWS]
    node = torch.from_numpy(task.node)
    least = torch.full((task.folds, len(task.reads)), torch.inf)
    adam = _Adam(list(networks.parameters()))

    def errors(batch: torch.Tensor) -> torch.Tensor:
        return ((networks(inputs[batch]) - targets[batch]) * known[batch]).square()

    for step in range(STEPS + 1):
        if step % (STEPS // CHECKS) == 0:
            with torch.no_grad():
                by_target = (errors(checked) * held_out[:, checked]).sum(1)
                error = torch.zeros_like(least).index_add_(1, node, by_target)
                better, least = error < least, torch.minimum(error, least)
                units = better.repeat_interleave(HIDDEN, dim=1)
                masks = units[:, None], units[:, None], units[..., None], better[:, None, node]
                for kept, new, mask in zip(best.parameters(), networks.parameters(), masks, strict=True):
                    kept.copy_(torch.where(mask, new, kept))
        batch = torch.randint(len(inputs), (BATCH,), generator=generator)
        loss = (errors(batch) * (1 - held_out[:, batch])).sum() / BATCH
        adam.step(loss, LEARNING_RATE * min(1.0, 2.1 - 2 * step / STEPS))
    return best


class _Adam:
    """AdamW in place of torch.optim's, whose first use imports the compiler: that takes longer than the training."""

    def __init__(self, parameters: list[torch.nn.Parameter]) -> None:
        self.parameters = parameters
        self.moments = [(torch.zeros_like(p), torch.zeros_like(p)) for p in parameters]
        self.steps = 0

    def step(self, loss: torch.Tensor, rate: float) -> None:
        self.steps += 1
        gradients = torch.autograd.grad(loss, self.parameters)
        size = rate * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for parameter, gradient, (mean, square) in zip(self.parameters, gradients, self.moments, strict=True):
            mean.lerp_(gradient, 0.1)
            square.lerp_(gradient.square(), 0.01)
            parameter.data.mul_(1 - rate * WEIGHT_DECAY).addcdiv_(mean, square.sqrt().add_(1e-8), value=-size)
