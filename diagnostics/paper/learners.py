"""The paper's networks as the per-node model of a diagnosis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from diagnostics.learning.networks import Array, Learner, Task
from diagnostics.paper.networks import Network, train
from diagnostics.paper.settings import LstmSettings, NetworkSettings, TimeDelaySettings


@dataclass(frozen=True)
class Ensembles:
    task: Task
    networks: dict[tuple[int, int], Network]  # by member and node; a node with nothing to learn has none

    def predict(self, inputs: Array) -> Array:
        return self._each(Network.predict, inputs)

    def settled(self, inputs: Array) -> Array:
        return self._each(Network.settled, inputs)

    def _each(self, run: Callable[[Network, Array], np.ndarray], inputs: Array) -> Array:
        outputs = np.zeros((self.task.folds, len(inputs), len(self.task.node)))
        for (member, node), network in self.networks.items():
            outputs[member][:, self.task.node == node] = run(network, inputs[:, self.task.reads[node]])
        return outputs


def fit_ensembles(settings: NetworkSettings, task: Task, seed: int) -> Ensembles:
    """One network for each node and fold, which stops early on that fold."""
    networks = {}
    rng = np.random.default_rng(seed)
    for node, reads in enumerate(task.reads):
        inputs, targets = task.inputs[:, reads], task.targets[:, task.node == node]
        for member in range(task.folds):
            held_out = (task.fold == member)[:, None]
            training, validation = np.where(held_out, np.nan, targets), np.where(held_out, targets, np.nan)
            if reads.any() and np.isfinite(training).any() and np.isfinite(validation).any():
                networks[member, node] = train(settings, inputs, training, validation, int(rng.integers(2**32))).network
    return Ensembles(task, networks)


# A diagnosis has a few thousand block means where the paper has a million minutes, hence fewer epochs and short
# sections: one minibatch of the paper's would hold the whole record.
LEARNERS: dict[str, Learner] = {
    "tdnn": partial(fit_ensembles, TimeDelaySettings(epochs=100)),
    "lstm": partial(fit_ensembles, LstmSettings(epochs=40, section=32, learning_rate=0.01, patience=5)),
}
